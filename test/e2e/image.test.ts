import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, chownSync, cpSync, mkdirSync, readFileSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { POLICY, settings } from '../flux/fixtures.ts';
import { eventually, freePort } from '../support/cluster.ts';
import { startFlux, writeFiles } from '../support/flux.ts';
import { chart } from '../support/helm.ts';
import { copySources, demandingApp, node24Prefix, scratchFolder, sh } from '../support/installed.ts';
import { platformConfig } from '../support/objects.ts';
import { projectRoot, repo } from '../support/repo.ts';

const PLUGIN_YAML = '/home/argocd/cmp-server/config/plugin.yaml';
let scratch: string;
let container: string;

const storage = () => [
  '--root',
  join(scratch, 'storage'),
  '--runroot',
  join(scratch, 'run'),
  '--storage-driver',
  'vfs',
];
const buildah = (...args) => sh('buildah', [...storage(), ...args]);
const runArguments = (command, options) => ['run', '--isolation', 'chroot', ...options, container, '--', ...command];
const inImage = (command, options = []) => buildah(...runArguments(command, options));
const controllerContainer = () =>
  parse(readFileSync(join(projectRoot, 'flux/deployment.yaml'), 'utf8')).spec.template.spec.containers[0];

/** Stands in for the Dockerfile's bases without pulling one: the same Debian release, with Node 24. Returns the build's volumes. */
function assembleBase() {
  const release = /^ARG BASE_IMAGE=node:24-(\w+)-slim$/m.exec(readFileSync(join(projectRoot, 'Dockerfile'), 'utf8'))[1];
  const base = buildah('from', 'scratch').trim();
  const root = buildah('mount', base).trim();
  sh('debootstrap', ['--variant=minbase', release, root]);
  for (const cache of ['var/cache/apt', 'var/lib/apt/lists', 'usr/share/locale', 'usr/share/doc']) {
    rmSync(join(root, cache), { recursive: true });
    mkdirSync(join(root, cache));
  }
  sh('cp', ['-a', realpathSync(node24Prefix), join(root, 'opt/node')]);
  for (const program of ['node', 'npm']) symlinkSync(`/opt/node/bin/${program}`, join(root, 'usr/local/bin', program));

  // npm must reach its registry as it does outside.
  appendFileSync(join(root, 'root/.npmrc'), `registry=${sh('npm', ['config', 'get', 'registry'])}`);
  if (process.env.NODE_EXTRA_CA_CERTS) {
    cpSync(process.env.NODE_EXTRA_CA_CERTS, join(root, 'etc/extra-ca.pem'), { dereference: true });
    appendFileSync(join(root, 'root/.npmrc'), 'cafile=/etc/extra-ca.pem\n');
  }
  buildah('config', '--env', 'PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin', base);
  buildah('commit', '--quiet', base, 'localhost/base');

  // With this machine's Go and its caches, it stands in for the Go image too.
  const go = JSON.parse(sh('go', ['env', '-json', 'GOROOT', 'GOCACHE', 'GOMODCACHE', 'GOPROXY', 'GOSUMDB']));
  cpSync('/etc/ssl/certs/ca-certificates.crt', join(root, 'etc/ssl/certs/ca-certificates.crt'), { dereference: true });
  symlinkSync(realpathSync(sh('which', ['go']).trim()), join(root, 'usr/local/bin/go'));
  buildah('config', ...Object.entries(go).flatMap((pair) => ['--env', pair.join('=')]), base);
  buildah('commit', '--quiet', '--rm', base, 'localhost/go');
  return [go.GOROOT, go.GOCACHE, go.GOMODCACHE].flatMap((folder) => {
    mkdirSync(folder, { recursive: true });
    return ['--volume', `${folder}:${folder}`];
  });
}

beforeAll(() => {
  scratch = scratchFolder('image');
  const volumes = assembleBase();
  const context = join(scratch, 'context');
  copySources(context);
  buildah(
    'build',
    '--isolation',
    'chroot',
    '--pull-never',
    '--build-arg',
    'BASE_IMAGE=localhost/base',
    ...['--build-arg', 'GO_IMAGE=localhost/go', ...volumes],
    '--tag',
    'localhost/presync',
    context,
  );
  container = buildah('from', '--pull-never', 'localhost/presync').trim();
}, 1_800_000);

afterAll(() => rmSync(scratch, { recursive: true, force: true }), 120_000);

describe('the image', () => {
  it('runs `plugin` as uid 999 on Node 24, and cannot change itself', () => {
    const { config } = JSON.parse(buildah('inspect', '--type', 'image', 'localhost/presync')).OCIv1;
    expect(config).toMatchObject({ User: '999:999', Entrypoint: ['plugin'] });
    const facts = inImage(['sh', '-c', 'id -u; node --version; find /opt/presync /home/argocd -writable ! -type l']);
    expect(facts).toMatch(/^999\nv24\.[\d.]+\n$/);
  });

  it('holds a code cache for its own Node, and no build tools', () => {
    const v8 = inImage(['node', '-p', 'process.versions.v8']).trim();
    expect(inImage(['ls', '/opt/presync/dist'])).toContain(`cli.cjs.${v8}`);
    expect(inImage(['ls', '/opt/presync/node_modules']).split('\n')).not.toContain('typescript');
  });

  it("has Argo CD's versions of the three tools, and git", () => {
    const printed = inImage(['sh', '-ec', 'helm version --short; kustomize version; jsonnet --version; git --version']);
    expect(printed).toMatch(/^v4\.2\.1.*\nv5\.8\.1\n.*Go implementation.* v0\.22\.0\ngit version/);
  });

  it('renders a chart in the resident process, which as the first process reaps orphans', () => {
    const r = repo(chart('app'));
    const child = `(sleep 0.1 &); plugin-generate; sleep 0.5; cat /proc/1/comm; grep -ls '^State:.Z' /proc/[0-9]*/status
      curl -s --unix-socket $PRESYNC_SOCKET localhost/metrics | grep 'result="passed"'`;
    const asFirstProcess = [
      'unshare',
      '--pid',
      '--fork',
      '--mount-proc',
      'setpriv',
      '--reuid=999',
      '--regid=999',
      '--clear-groups',
    ];
    const rendered = inImage(
      [...asFirstProcess, 'plugin', 'argocd', 'serve', '--', 'sh', '-c', child],
      [
        ...['--user', '0', '--cap-add', 'CAP_SYS_ADMIN', '--volume', `${r.root}:/repo:ro`, '--workingdir', '/repo/app'],
        ...['--env', 'PRESYNC_SOCKET=/tmp/presync.sock', '--env', 'ARGOCD_APP_SOURCE_PATH=app'],
      ],
    );
    expect(rendered).toBe(`${r.plugin(['render', 'app']).stdout}tini\npresync_renders_total{result="passed"} 1\n`);
  });

  it('answers Argo CD by its own plugin.yaml, with jsonnet and kustomize, as the checkout does', () => {
    const r = repo({ ...demandingApp, '../policy/config.yaml': platformConfig() });
    const { generate } = parse(inImage(['cat', PLUGIN_YAML])).spec;
    const [program, ...args] = [...generate.command, ...(generate.args ?? [])];
    const env = { ARGOCD_APP_NAME: 'orders', ARGOCD_APP_NAMESPACE: 'shop', ARGOCD_APP_SOURCE_PATH: 'app' };
    const checkout = '/tmp/_cmp_server/checkout';
    const rendered = inImage(
      [program, ...args],
      [
        ...['--volume', `${r.root}:${checkout}:ro`, '--volume', `${r.path('../policy')}:/etc/presync/policy:ro`],
        ...['--workingdir', `${checkout}/app`],
        ...Object.entries({ ...env, PRESYNC_POLICY: '/etc/presync/policy' }).flatMap((pair) => [
          '--env',
          pair.join('='),
        ]),
      ],
    );
    for (const sign of ['eu-orders', 'settings', 'custom.short']) expect(rendered).toContain(sign);
    expect(rendered).toBe(r.plugin(['render', 'app', '-n', 'shop', '--policy', '../policy']).stdout);
  });

  it("has what the Flux controller's command needs", () => {
    const { command, args } = controllerContainer();
    expect(inImage([...command, ...args, '--help'])).toContain('--storage-path');
    const calls = inImage(['sh', '-c', `grep -aohP 'require\\("\\K[@a-z][^":]+(?="\\))' /opt/presync/dist/*.cjs`]);
    const modules = [...new Set(calls.trim().split('\n'))];
    expect(modules).toContain('@kubernetes/client-node');
    const loadAll = `console.log(${JSON.stringify(modules)}.map(require).length)`;
    expect(Number(inImage(['node', '-e', loadAll], ['--workingdir', '/opt/presync']))).toBe(modules.length);
  });
});

describe("the image, with a pod's credentials and no kubeconfig", () => {
  let flux;
  beforeAll(async () => {
    flux = await startFlux({ policyFiles: POLICY });
  });
  afterAll(() => flux?.stop());

  /** The files and variables that the kubelet gives a pod of this ServiceAccount. */
  function asPodOf(namespace, serviceAccount) {
    const { clusters, users } = JSON.parse(readFileSync(flux.cluster.kubeconfigFor(namespace, serviceAccount), 'utf8'));
    const secrets = join(flux.folder, serviceAccount);
    writeFiles(join(secrets, 'kubernetes.io/serviceaccount'), {
      namespace,
      token: users[0].user.token,
      'ca.crt': readFileSync(clusters[0].cluster['certificate-authority']),
    });
    const { hostname, port } = new URL(flux.cluster.server);
    return [
      // /var/run is a link to /run, which buildah would follow on the host.
      ...['--volume', `${secrets}:/run/secrets:ro`],
      ...['--env', `KUBERNETES_SERVICE_HOST=${hostname}`, '--env', `KUBERNETES_SERVICE_PORT=${port}`],
    ];
  }

  it('reads live state with the rights of its ServiceAccount', async () => {
    const snapshot = () => inImage(['plugin', 'snapshot', '-n', 'shop'], asPodOf('shop', 'default'));
    expect(snapshot).toThrow(/denied every list/);
    flux.cluster.kubectl(['create', 'quota', 'budget', '-n', 'shop', '--hard=pods=3']);
    flux.cluster.kubectl(['apply', '-k', join(projectRoot, 'argocd/live/role')]);
    flux.cluster.kubectl([
      'create',
      'clusterrolebinding',
      'reader',
      '--clusterrole=presync-live',
      '--serviceaccount=shop:default',
    ]);
    expect(await eventually(snapshot, { what: 'the binding' })).toContain('name: budget');
  });

  it('publishes a Render as the Flux controller', async () => {
    const { command, args, env } = controllerContainer();
    const policy = env.find(({ name }) => name === 'PRESYNC_POLICY').value;
    const data = join(flux.folder, 'data');
    mkdirSync(data);
    chownSync(data, 999, 999);
    const artifacts = `127.0.0.1:${await freePort()}`;
    const local = [
      ...[`--storage-addr=${artifacts}`, `--storage-adv-addr=${artifacts}`],
      ...[`--metrics-addr=127.0.0.1:${await freePort()}`, `--events-addr=${flux.peers.url}`],
    ];
    const options = [
      ...asPodOf('flux-system', 'presync-controller'),
      ...['--volume', `${data}:/data`, '--volume', `${flux.policy}:${policy}:ro`, '--env', `PRESYNC_POLICY=${policy}`],
    ];
    const pod = spawn('buildah', [...storage(), ...runArguments([...command, ...args, ...local], options)], {
      stdio: ['ignore', 'ignore', 'inherit'],
    });
    const exited = once(pod, 'exit');
    onTestFinished(async () => {
      pod.kill();
      await exited;
    });

    await flux.commit('orders', settings('one'));
    await flux.putRender('orders');
    await flux.settled('orders');
    expect(await flux.build('orders')).toMatchObject([{ kind: 'ConfigMap', data: { value: 'one' } }]);
  });
});
