import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { eventually, freePort } from './cluster.ts';
import { cli } from './repo.ts';

export const client = join(dirname(cli), 'plugin-generate');

export function childrenOf(pid) {
  return readdirSync(`/proc/${pid}/task`).flatMap((task) =>
    (readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? []).map(Number),
  );
}

/** Updates the folder `../policy` as the kubelet updates a ConfigMap's volume: a new version, then one rename. */
export function mountPolicy(r, version, files) {
  const folder = r.path('../policy');
  r.write(Object.fromEntries(Object.entries(files).map(([name, it]) => [`../policy/..${version}/${name}`, it])));
  symlinkSync(`..${version}`, join(folder, '..data_tmp'));
  renameSync(join(folder, '..data_tmp'), join(folder, '..data'));
  const linked = readdirSync(folder);
  for (const name of Object.keys(files)) if (!linked.includes(name)) symlinkSync(`..data/${name}`, join(folder, name));
}

/** The sidecar of a repository `r`, whose policy is in `../policy`. */
export function sidecarOf(r, settings = {}) {
  const env = {
    PATH: process.env.PATH,
    TMPDIR: r.path('../tmp'),
    PRESYNC_SOCKET: r.path('../presync.sock'),
    PRESYNC_POLICY: r.path('../policy'),
    PRESYNC_CACHE: r.path('../cache'),
    ...settings,
  };
  mkdirSync(env.TMPDIR, { recursive: true });

  async function call([program, ...args], path, more) {
    const app = { ARGOCD_APP_NAME: basename(path), ARGOCD_APP_NAMESPACE: 'shop', ARGOCD_APP_SOURCE_PATH: path };
    const child = spawn(program, args, { cwd: r.path(path), env: { ...env, ...app, ...more } });
    const [stdout, stderr, [status]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ]);
    return { status, stdout, stderr };
  }

  /** `under` is a command that runs the server, such as `unshare`. */
  async function serve(args = [], under = []) {
    const address = `127.0.0.1:${await freePort()}`;
    const [program, ...rest] = [...under, process.execPath, cli, 'argocd', 'serve', '--metrics-addr', address, ...args];
    const child = spawn(program, rest, { env, stdio: ['ignore', 'ignore', 'pipe'] });
    const server = {
      pid: child.pid,
      logs: [],
      exited: once(child, 'exit').then(([code]) => code),
      kill: (signal) => child.kill(signal),
      get: async (path) => (await fetch(`http://${address}${path}`)).text(),
    };
    createInterface({ input: child.stderr }).on('line', (line) => server.logs.push(line));
    onTestFinished(async () => {
      child.kill('SIGKILL');
      await server.exited;
    });
    await eventually(() => server.logs.some((line) => /"started"|^plugin:/.test(line)), { what: 'the sidecar' });
    return server;
  }

  return {
    env,
    serve,
    ask: (path, more) => call([client], path, more),
    cold: (path, more) => call([process.execPath, cli, 'argocd', 'generate'], path, more),
  };
}
