import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { quota } from '../quota/objects.ts';
import { chart, helmRelease } from '../support/helm.ts';
import { configMap, object } from '../support/objects.ts';
import { cli, repo } from '../support/repo.ts';
import { startPlugin } from '../support/running.ts';
import { basic, behindLogin, gitRoutes, serve, sha256 } from '../support/servers.ts';

const [USER, PASSWORD] = ['ci', 'hunter2'];
const HTPASSWD = 'ci:$2a$10$wdECeFlEfoLvGA34vUZ2Gu3zumY/TgoV4QLRsqb9ko3KZF1By3NZe';
const LOGIN = ['--username', USER, '--password', PASSWORD];

/** A user's machine, with the example chart packaged by Helm. */
async function machine() {
  const scratch = repo({ ...chart('../web'), '../home/.keep': '' });
  const env = { PATH: process.env.PATH, HOME: scratch.path('../home'), PRESYNC_CACHE: scratch.path('../cache') };
  const run = (program, ...args) => promisify(execFile)(program, args, { cwd: scratch.path('..'), env });
  await run('helm', 'package', 'web', '-d', 'published');
  async function check(...args) {
    const running = startPlugin(['check', 'app', '--root', '.', '--format', 'json', ...args], {
      cwd: scratch.root,
      env,
    });
    const status = await running.exited;
    expect(running.stdout + running.stderr).not.toContain(PASSWORD);
    return { status, stderr: running.stderr, ...(running.stdout && JSON.parse(running.stdout)) };
  }
  return { ...scratch, env, run, check };
}

const umbrella = (repository, version = '1.0.0') => ({
  'app/Chart.yaml': {
    apiVersion: 'v2',
    name: 'app',
    version: '1.0.0',
    dependencies: [{ name: 'web', version, repository }],
  },
});

const messages = ({ findings, notChecked }) => JSON.stringify([findings, notChecked]);

async function chartRepository({ run, path }, guarded, tls) {
  await run('helm', 'repo', 'index', 'published');
  const routes = Object.fromEntries(
    readdirSync(path('../published')).map((name) => [`/${name}`, readFileSync(path(`../published/${name}`))]),
  );
  return serve(guarded ? behindLogin(routes, basic(USER, PASSWORD)) : routes, tls);
}

async function registry({ write, path, run }, guarded) {
  const auth = guarded ? { htpasswd: { realm: 'test', path: path('../htpasswd') } } : undefined;
  const storage = { filesystem: { rootdirectory: path('../registry') } };
  write({
    '../htpasswd': `${HTPASSWD}\n`,
    '../registry.yaml': { version: '0.1', storage, auth, http: { addr: '127.0.0.1:0' } },
  });
  const child = spawn('docker-registry', ['serve', path('../registry.yaml')], { stdio: ['ignore', 'ignore', 'pipe'] });
  onTestFinished(() => child.kill('SIGKILL'));
  const host = await new Promise((resolve, reject) => {
    createInterface(child.stderr).on(
      'line',
      (line) => /listening on/.test(line) && resolve(/127\.0\.0\.1:\d+/.exec(line)[0]),
    );
    once(child, 'close').then(() => reject(new Error('docker-registry has ended')), reject);
  });
  const pushed = await run(
    'helm',
    'push',
    'published/web-1.0.0.tgz',
    `oci://${host}/charts`,
    '--plain-http',
    ...(guarded ? LOGIN : []),
  );
  return { host, url: `oci://${host}/charts`, digest: /sha256:\w+/.exec(pushed.stdout + pushed.stderr)[0] };
}

async function gitServer(guarded) {
  const origin = repo({
    ...chart('charts/web'),
    'base/kustomization.yaml': { resources: ['a.yaml'] },
    'base/a.yaml': configMap('base'),
  });
  for (const command of ['init -q', 'add .', 'commit -qm chart', 'tag v1']) origin.git(...command.split(' '));
  const routes = gitRoutes(origin.path('..'));
  const server = await serve(guarded ? behindLogin(routes, basic(USER, PASSWORD)) : routes);
  return { ...server, url: `${server.url}/repo`, digest: `sha1:${origin.git('rev-parse', 'HEAD').trim()}` };
}

function releaseFrom(name, kind, spec, chartSpec) {
  const release = helmRelease({ chart: { spec: { ...chartSpec, sourceRef: { kind, name } } } }, { name });
  return { [`app/${name}.yaml`]: [object('source.toolkit.fluxcd.io/v1', kind, name, { spec }), release] };
}

const releaseFromGit = (url) =>
  releaseFrom('git', 'GitRepository', { url, ref: { tag: 'v1' } }, { chart: './charts/web' });

test('a chart repository with its own certificate and a password, as "helm repo add" stored them', async () => {
  const user = await machine();
  const [key, cert] = ['../tls.key', '../tls.crt'].map(user.path);
  const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=charts -addext subjectAltName=IP:127.0.0.1'.split(' ');
  execFileSync('openssl', [...request, '-keyout', key, '-out', cert], { stdio: 'ignore' });
  const { url, stop } = await chartRepository(user, true, { key: readFileSync(key), cert: readFileSync(cert) });
  user.write(umbrella(url));
  expect(await user.check('--fetch')).toMatchObject({
    status: 3,
    stderr: expect.stringMatching(/self.signed certificate/),
  });

  user.env.NODE_EXTRA_CA_CERTS = cert;
  expect(messages(await user.check('--fetch'))).toContain('answers 401');
  user.env.NODE_EXTRA_CA_CERTS = undefined;
  await user.run('helm', 'repo', 'add', 'ours', url, '--ca-file', cert, ...LOGIN);
  const digest = `sha256:${sha256(readFileSync(user.path('../published/web-1.0.0.tgz')))}`;
  const fetched = { status: 0, sources: [{ type: 'chart', url, name: 'web', version: '1.0.0', digest }] };
  expect(await user.check('--fetch')).toMatchObject(fetched);

  stop();
  expect(await user.check('--fetch')).toMatchObject(fetched);
  user.write(umbrella(url, '1.x'));
  expect(await user.check('--fetch')).toMatchObject({ status: 3, stderr: expect.stringContaining('ECONNREFUSED') });
});

test('a registry, before and after "helm registry login"', async () => {
  const user = await machine();
  const { host, url, digest } = await registry(user, true);
  user.write(umbrella(url, '^1.0.0'));
  expect(messages(await user.check('--fetch'))).toContain(`helm registry login ${host}`);
  await user.run('helm', 'registry', 'login', host, '--plain-http', ...LOGIN);
  const findings = [{ rule: 'input.unpinned', severity: 'warning', source: { file: 'app/Chart.yaml' } }];
  expect(await user.check('--fetch')).toMatchObject({ status: 0, findings, sources: [{ version: '1.0.0', digest }] });
});

test("a Git server, without and with git's credential helper", async () => {
  const [user, { url, digest }] = await Promise.all([machine(), gitServer(true)]);
  const withLogin = url.replace('//', `//${USER}:${PASSWORD}@`);
  user.write({ ...releaseFromGit(withLogin), '.presync/c.yaml': quota('namespace', { hard: { pods: '9' } }) });
  const refused = await user.check('--fetch', '-n', 'shop');
  expect([refused.sources, messages(refused)]).toEqual([
    [],
    expect.stringContaining('the server wants other credentials'),
  ]);
  user.write({ '../home/.gitconfig': '[credential]\nhelper = store\n', '../home/.git-credentials': `${withLogin}\n` });
  const fetched = await user.check('--fetch', '-n', 'shop');
  expect(fetched).toMatchObject({
    status: 0,
    sources: [{ type: 'git', url, version: 'v1', digest }],
    usage: [{ requested: expect.stringMatching(/^[1-9]/) }],
  });
});

test("a kustomization's remote base and file", async () => {
  const [user, git, files] = [
    await machine(),
    await gitServer(),
    await serve({ '/all.yaml': JSON.stringify(configMap('file')) }),
  ];
  user.write({ 'app/kustomization.yaml': { resources: [`${git.url}//base?ref=v1`, `${files.url}/all.yaml`] } });
  expect(await user.check()).toMatchObject({
    status: 1,
    findings: [{ rule: 'input.unsupported' }, { rule: 'input.unsupported' }],
  });
  expect([...git.requests, ...files.requests]).toEqual([]);
  const sources = [{ type: 'file' }, { type: 'git', digest: git.digest }];
  expect(await user.check('--fetch')).toMatchObject({
    status: 0,
    sources,
    findings: [{ rule: 'input.unpinned' }],
    apps: [{ objects: 2 }],
  });
});

test('20 processes fill one cache from three open servers', async () => {
  const user = await machine();
  const [http, oci, git] = [await chartRepository(user), await registry(user), await gitServer()];
  const web = { chart: 'web', version: '1.0.0' };
  user.write({
    ...releaseFrom('http', 'HelmRepository', { url: http.url }, web),
    ...releaseFrom('oci', 'HelmRepository', { type: 'oci', url: oci.url }, web),
    ...releaseFromGit(git.url),
  });
  const reports = await Promise.all(Array.from({ length: 20 }, () => user.check('--fetch')));
  const offline = await user.check();
  expect(offline).toMatchObject({
    status: 0,
    sources: [{ url: http.url }, { digest: oci.digest }, { digest: git.digest }],
  });
  expect(reports).toEqual(reports.map(() => offline));
  // The two charts are one archive.
  expect(['content', 'tmp'].map((name) => readdirSync(user.path(`../cache/v1/${name}`)).length)).toEqual([2, 0]);
});

test('a terminal shows the download, and is left clean', async () => {
  const user = await machine();
  const { url } = await chartRepository(user);
  user.write(umbrella(url));
  const { stdout } = await user.run(
    'script',
    '-qec',
    `"${process.execPath}" "${cli}" check repo/app --fetch`,
    '/dev/null',
  );
  const [during, after] = [stdout, stdout.split('\r\u001b[K').at(-1)];
  expect(during).toContain(`Fetching the chart web 1.0.0 of ${url}`);
  expect(after).toMatch(/^(?!.*Fetching).*Passed/s);
});
