import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, openSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { networkInterfaces, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { writeFiles } from '../support/flux.ts';
import { openCrd } from '../support/open-crd.ts';
import { gitRoutes } from '../support/servers.ts';

/** Every Application has one. */
export const SERVICE_MONITORS = openCrd('monitoring.coreos.com', 'v1', 'ServiceMonitor', 'servicemonitors');

/** The path of one of the hosts' own programs. */
export function hostProgram(name) {
  const folder = process.env.PRESYNC_HOSTS;
  if (!folder || !existsSync(join(folder, name))) {
    throw new Error(
      `Set PRESYNC_HOSTS to a folder that holds argocd, kustomize-controller and source-controller: ${folder ? `${folder} has no ${name}` : 'it is not set'}.`,
    );
  }
  // Argo CD's controller serves its metrics on every interface, and has no option against that.
  if (Object.keys(networkInterfaces()).join() !== 'lo') {
    throw new Error('Run these tests with `npm run test:hosts`, which gives them a network of their own.');
  }
  return resolve(folder, name);
}

/** Programs, and a server with one Git repository. Their logs are in `folder`, which PRESYNC_DEBUG keeps. */
export async function startSite() {
  const folder = mkdtempSync(join(tmpdir(), 'presync-hosts-'));
  const work = join(folder, 'shop.git');
  const git = (...args) =>
    execFileSync('git', ['-C', work, '-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], {
      encoding: 'utf8',
    });
  mkdirSync(work);
  git('init', '--initial-branch=main');
  const files = {};
  const backend = gitRoutes(folder)['*'];
  const server = createServer((request, response) =>
    request.url in files ? response.end(files[request.url]) : backend(request, response),
  ).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  const running = [];

  return {
    folder,
    url,
    /** What the server has besides the repository, by path. */
    files,
    repository: `${url}/shop.git`,
    /** Adds or replaces files, given as text or objects, and returns the commit. */
    commit(changes) {
      const texts = Object.entries(changes).map(([path, it]) => [
        path,
        typeof it === 'string' ? it : JSON.stringify(it, null, 2),
      ]);
      writeFiles(work, Object.fromEntries(texts));
      git('add', '--all');
      git('commit', '--message=Change');
      return git('rev-parse', 'HEAD').trim();
    },
    start(name, [program, ...args], env = {}) {
      const home = join(folder, name);
      mkdirSync(home, { recursive: true });
      const log = openSync(`${home}.log`, 'a');
      const options = {
        cwd: home,
        env: { PATH: process.env.PATH, HOME: home, TMPDIR: home, ...env },
        stdio: ['ignore', log, log],
      };
      const child = spawn(program, args, options);
      const exited = once(child, 'exit');
      const stop = async () => {
        child.kill('SIGTERM');
        const timer = setTimeout(() => child.kill('SIGKILL'), 20_000);
        const [code] = await exited;
        clearTimeout(timer);
        return code;
      };
      running.push(stop);
      return { stop };
    },
    async stop() {
      await Promise.all(running.map((stop) => stop()));
      server.close().closeAllConnections();
      if (!process.env.PRESYNC_DEBUG) rmSync(folder, { recursive: true, force: true });
    },
  };
}
