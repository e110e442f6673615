import { execFileSync, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { create } from 'tar';
import { parseAllDocuments } from 'yaml';
import { eventually, freePort, startCluster } from './cluster.ts';

export const PROJECT = join(import.meta.dirname, '..', '..');
export const CLI = join(PROJECT, 'dist', 'plugin.cjs');

const APIS = {
  kustomizations: 'apis/kustomize.toolkit.fluxcd.io/v1',
  renders: 'apis/presync.dev/v1',
  configmaps: 'api/v1',
  secrets: 'api/v1',
  events: 'api/v1',
};
const MERGE = 'application/merge-patch+json';

export const sha256 = (bytes) => `sha256:${createHash('sha256').update(bytes).digest('hex')}`;
export const readyOf = (object) => object.status?.conditions?.find(({ type }) => type === 'Ready');
export const parseStream = (text) => parseAllDocuments(text).flatMap((document) => document.toJS() ?? []);
export const run = (program, ...args) => execFileSync(program, args, { encoding: 'utf8', maxBuffer: 2 ** 30 });

export function writeFiles(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

/** Plays source-controller's file server, and notification-controller, which answers with `statuses` first. */
async function startPeers() {
  const peers = { tarballs: new Map(), downloads: [], notifications: [], statuses: [] };
  const server = createServer(async (request, response) => {
    if (request.method === 'POST') {
      const [event, status] = [await json(request), peers.statuses.shift() ?? 202];
      if (status === 202) peers.notifications.push(event);
      response.writeHead(status).end();
      return;
    }
    peers.downloads.push(request.url);
    response.writeHead(peers.tarballs.has(request.url) ? 200 : 404).end(peers.tarballs.get(request.url));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { ...peers, server, url: `http://127.0.0.1:${server.address().port}` };
}

/** The Deployment's own arguments, with its addresses and folders replaced by local ones. */
async function defineController({ manifests, kubeconfig, peers, folder, policy }, extraArgs, extraEnv) {
  const [container] = manifests.find(({ kind }) => kind === 'Deployment').spec.template.spec.containers;
  const [artifacts, monitoring] = [`127.0.0.1:${await freePort()}`, `127.0.0.1:${await freePort()}`];
  const home = mkdtempSync(join(folder, 'controller-'));
  const storage = join(home, 'data');
  const local = { 'storage-path': storage, 'storage-addr': artifacts, 'storage-adv-addr': artifacts };
  const flags = Object.entries({ ...local, 'metrics-addr': monitoring, 'events-addr': peers.url });
  const args = [CLI, ...container.args, ...flags.map(([flag, value]) => `--${flag}=${value}`), ...extraArgs];
  const env = {
    PATH: process.env.PATH,
    KUBECONFIG: kubeconfig,
    PRESYNC_POLICY: policy,
    TMPDIR: home,
    PRESYNC_CACHE: join(home, 'cache'),
    ...extraEnv,
  };

  const controller = {
    home,
    storage,
    url: `http://${artifacts}`,
    logs: [],
    monitor: (path) => fetch(`http://${monitoring}${path}`),
    metrics: async () => (await controller.monitor('/metrics')).text(),
    launch() {
      controller.process = spawn(process.execPath, args, { env, stdio: ['ignore', 'inherit', 'pipe'] });
      controller.exited = once(controller.process, 'close');
      createInterface({ input: controller.process.stderr }).on('line', (line) => controller.logs.push(line));
    },
    async start() {
      controller.launch();
      const gone = () => controller.process.exitCode !== null;
      await eventually(async () => gone() || (await controller.monitor('/readyz')).ok, { what: 'the controller' });
      if (gone()) throw new Error(`the controller exited: ${controller.logs.join('\n')}`);
      return controller;
    },
    /** Resolves to the exit code. */
    async stop(signal = 'SIGTERM') {
      controller.process?.kill(signal);
      return (await controller.exited)?.[0];
    },
  };
  return controller;
}

/** An API server with Flux's CRDs and flux/ installed. No Flux controller runs: `commit` does source-controller's part. */
export async function startFlux({ policyFiles, controllers = [] }) {
  const cluster = await startCluster({ controllers });
  const folder = mkdtempSync(join(tmpdir(), 'presync-e2e-'));
  const policy = writeFiles(join(folder, 'policy'), policyFiles);
  const peers = await startPeers();
  const fluxObjects = parseStream(run('flux', 'install', '--export'));
  cluster.apply(fluxObjects.filter(({ kind }) => kind === 'Namespace' || kind === 'CustomResourceDefinition'));
  const manifests = parseStream(run('kustomize', 'build', join(PROJECT, 'flux')));
  cluster.apply(manifests);
  cluster.kubectl(['wait', '--for=condition=Established', '--timeout=120s', 'crd', '--all']);
  await cluster.createNamespace('shop');
  const kubeconfig = cluster.kubeconfigFor('flux-system', 'presync-controller');
  const defined = [];
  const killAll = () => {
    for (const controller of defined) controller.process?.kill('SIGKILL');
  };
  process.once('exit', killAll);

  /** `name` is `name` in the namespace shop, or `namespace/name`. */
  const pathOf = (plural, name) => {
    const [namespace, ...own] = name.includes('/') ? name.split('/') : ['shop', name];
    return `/${APIS[plural] ?? 'apis/source.toolkit.fluxcd.io/v1'}/namespaces/${namespace}/${plural}/${own.join('/')}`;
  };
  const call = async (method, path, ...rest) => {
    const { status, body } = await cluster.api(method, path, ...rest);
    if (status === 404 && method === 'GET') return undefined;
    if (status >= 300) throw new Error(`${method} ${path}: ${body.message}`);
    return body;
  };
  const get = (plural, name) => call('GET', pathOf(plural, name));
  const put = (plural, name, object) => {
    const apiVersion = (APIS[plural] ?? 'apis/source.toolkit.fluxcd.io/v1').replace(/^apis?\//, '');
    const path = `${pathOf(plural, name)}?fieldManager=test&force=true`;
    const metadata = { name: name.split('/').at(-1), ...object.metadata };
    return call('PATCH', path, { apiVersion, ...object, metadata }, 'application/apply-patch+yaml');
  };

  return {
    cluster,
    folder,
    policy,
    peers,
    fluxObjects,
    get,
    put,
    patch: (plural, name, patch) => call('PATCH', pathOf(plural, name), patch, MERGE),
    remove: (plural, name) => call('DELETE', pathOf(plural, name)),
    putRender: (name, spec = {}, metadata = {}) =>
      put('renders', name, {
        kind: 'Render',
        metadata,
        spec: { sourceRef: { kind: 'GitRepository', name }, ...spec },
      }),
    putKustomization: (name, spec = {}) =>
      put('kustomizations', name, {
        kind: 'Kustomization',
        spec: { interval: '10m', prune: true, sourceRef: { kind: 'ExternalArtifact', name }, ...spec },
      }),

    /** Publishes files as a source's artifact. Returns that artifact, and the folder that holds the files. */
    async commit(name, files, { kind = 'GitRepository', spec: more, ...overrides } = {}) {
      const root = writeFiles(mkdtempSync(join(folder, 'commit-')), files);
      const tarball = create(
        { cwd: root, gzip: true, sync: true },
        kind === 'HelmChart' ? readdirSync(root) : ['.'],
      ).read();
      const commit = createHash('sha1').update(JSON.stringify(files)).digest('hex');
      const path = `/${name}/${commit}.tar.gz`;
      peers.tarballs.set(path, tarball);
      const [plural, spec] = {
        GitRepository: ['gitrepositories', { url: 'https://git.example.com/shop' }],
        OCIRepository: ['ocirepositories', { url: 'oci://registry.example.com/shop' }],
        HelmChart: ['helmcharts', {}],
        ExternalArtifact: ['externalartifacts', { interval: undefined }],
        Bucket: ['buckets', { bucketName: 'shop', endpoint: 's3.example.com' }],
      }[kind];
      await put(plural, name, { kind, spec: { interval: '1m', ...spec, ...more } });
      const stated = { digest: sha256(tarball), revision: `main@sha1:${commit}`, ...overrides };
      const artifact = { url: peers.url + path, path, lastUpdateTime: new Date().toISOString(), ...stated };
      await call('PATCH', `${pathOf(plural, name)}/status`, { status: { artifact } }, MERGE);
      return { ...artifact, root };
    },

    /** Waits until the Render's current spec has this outcome, and `also` holds of its status. */
    settled: (name, reason = 'Succeeded', also = (_status) => true) =>
      eventually(
        async () => {
          const render = await get('renders', name);
          const current = render.status.observedGeneration === render.metadata.generation;
          if (current && readyOf(render).reason === reason && also(render.status)) return render;
          throw new Error(JSON.stringify(render.status));
        },
        { what: `${name} to be ${reason}`, timeout: 60_000 },
      ),

    /** Fetches, verifies and builds an ExternalArtifact as kustomize-controller would, and returns the objects. */
    async build(name, { path = '.', ...spec } = {}) {
      const { artifact } = (await get('externalartifacts', name)).status;
      const tarball = Buffer.from(await (await fetch(artifact.url)).arrayBuffer());
      if (sha256(tarball) !== artifact.digest) throw new Error(`${artifact.url} does not match its digest`);
      const work = writeFiles(mkdtempSync(join(folder, 'build-')), {
        'sync.yaml': JSON.stringify({
          apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
          kind: 'Kustomization',
          metadata: { name: 'app', namespace: 'shop' },
          spec: { interval: '1m', prune: true, sourceRef: { kind: 'ExternalArtifact', name: 'app' }, ...spec },
        }),
      });
      mkdirSync(join(work, 'files'));
      execFileSync('tar', ['-xzf', '-', '-C', join(work, 'files')], { input: tarball });
      const paths = [`--path=${join(work, 'files', path)}`, `--kustomization-file=${join(work, 'sync.yaml')}`];
      const objects = parseStream(run('flux', 'build', 'kustomization', 'app', '-n', 'shop', '--dry-run', ...paths));
      for (const { metadata } of objects) {
        delete metadata.labels['kustomize.toolkit.fluxcd.io/name'];
        delete metadata.labels['kustomize.toolkit.fluxcd.io/namespace'];
        if (Object.keys(metadata.labels).length === 0) delete metadata.labels;
      }
      return objects;
    },

    /** The objects of flux/ under a kustomization with these further fields. Paths start at `flux/`. */
    overlay(fields, files = {}) {
      const kustomization = JSON.stringify({ resources: ['flux'], ...fields });
      const work = writeFiles(mkdtempSync(join(folder, 'overlay-')), { ...files, 'kustomization.yaml': kustomization });
      for (const shipped of ['flux', 'argocd'])
        cpSync(join(PROJECT, shipped), join(work, shipped), { recursive: true });
      return parseStream(run('kustomize', 'build', work));
    },

    /** A controller with the shipped ServiceAccount's rights, not yet started. */
    async controller(args = [], env = {}) {
      defined.push(await defineController({ manifests, kubeconfig, peers, folder, policy }, args, env));
      return defined.at(-1);
    },

    async stop() {
      for (const controller of defined) await controller.stop();
      process.off('exit', killAll);
      peers.server.close().closeAllConnections();
      await cluster.stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
