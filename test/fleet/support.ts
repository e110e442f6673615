import { judgeFleet } from '../../src/fleet/judge.ts';
import { selectAll } from '../../src/fleet/select.ts';
import { object } from '../support/objects.ts';
import { repo } from '../support/repo.ts';

export const URL = 'https://git.example.com/shop.git';

/** `source` adds to a source that names the plugin and the folder `apps/NAME`. */
export function argoApp(name, { source, metadata, status, ...spec } = {}) {
  return object('argoproj.io/v1alpha1', 'Application', name, {
    metadata: { namespace: 'argocd', ...metadata },
    status,
    spec: {
      project: 'retail',
      destination: { name: 'in-cluster', namespace: 'shop' },
      source: { repoURL: URL, path: `apps/${name}`, plugin: { name: 'presync' }, ...source },
      ...spec,
    },
  });
}

export function fluxRender(name, spec = {}) {
  return object('presync.dev/v1', 'Render', name, {
    spec: { sourceRef: { kind: 'GitRepository', name: 'main' }, path: `./apps/${name}`, ...spec },
  });
}

export function gitRepository(url) {
  return object('source.toolkit.fluxcd.io/v1', 'GitRepository', 'main', { spec: { url } });
}

/** A ConfigMap that takes the destination's namespace. */
export function settings(name, data = { key: 'value' }) {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data };
}

/** A Git repository whose remote is `URL`. */
export function gitRepo(files) {
  const scratch = repo(files);
  scratch.git('init', '-q', '-b', 'main');
  scratch.git('remote', 'add', 'origin', URL);
  const json = (args, options) => {
    const { status, stdout, stderr } = scratch.plugin(args, options);
    if (stdout === '') throw new Error(`exit code ${status}: ${stderr}`);
    return { status, stdout, ...JSON.parse(stdout) };
  };
  return {
    ...scratch,
    commit() {
      scratch.git('add', '--all');
      scratch.git('commit', '-q', '--allow-empty', '-m', 'change');
    },
    report: (args, options) => json(['check', ...args, '--format', 'json'], options),
    /** `check --fleet`, in this process. `apps` is by name, with `@cluster` where there are several. */
    async fleet(paths = ['.'], options = {}) {
      const run = { remotes: { checkouts: options.checkouts } };
      const fleet = await selectAll('every', { root: scratch.root, paths, ...options }, { run })(scratch.root);
      const { report, apps } = await judgeFleet(fleet, run);
      const key = ({ name, cluster }) => [name, cluster].filter(Boolean).join('@');
      const objectsOf = (name) => apps.filter(({ app }) => app.name === name).flatMap(({ objects }) => objects);
      return {
        ...report,
        apps: Object.fromEntries(report.apps.map((app) => [key(app), app])),
        names: report.apps.map(key).sort(),
        loud: outline(report.findings),
        objectsOf,
        namesIn: (name) => objectsOf(name).map(({ metadata }) => metadata.name),
      };
    },
    diff: (...args) => json(['diff', ...args, '--format', 'json']),
    render: (...args) => json(['render', ...args, '--output', 'json']).items,
  };
}

/** `rule app`, for every finding that is no info. */
export function outline(findings) {
  return findings.filter(({ severity }) => severity !== 'info').map(({ rule, app }) => [rule, app].join(' ').trim());
}

/** An Application that does not use presync. */
export function nativeApp(name, source = {}, spec = {}) {
  return argoApp(name, { source: { plugin: undefined, ...source }, ...spec });
}

export function fluxKustomization(name, spec = {}) {
  return object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', name, {
    metadata: { namespace: 'flux-system' },
    spec: {
      interval: '1h',
      prune: true,
      sourceRef: { kind: 'GitRepository', name: 'flux-system' },
      path: `./apps/${name}`,
      ...spec,
    },
  });
}
