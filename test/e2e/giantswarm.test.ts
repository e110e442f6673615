import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startCluster } from '../support/cluster.ts';
import { corpus } from '../support/corpus.ts';
import {
  catalog,
  chartApp,
  checkApps,
  clusterObjects,
  entry,
  inClusterApp,
  organisationApp,
  SETTINGS,
} from '../support/giantswarm.ts';
import { config } from '../support/objects.ts';
import { openCrd } from '../support/open-crd.ts';
import { repo } from '../support/repo.ts';
import { startPlugin } from '../support/running.ts';

const GROUP = 'application.giantswarm.io';
const policy = corpus && join(corpus, 'policy');
let cluster;

beforeAll(async () => {
  cluster = await startCluster();
  const plurals = { App: 'apps', Catalog: 'catalogs', AppCatalogEntry: 'appcatalogentries' };
  if (policy) cluster.kubectl(['create', '-f', join(policy, 'crds')]);
  else cluster.apply(Object.entries(plurals).map(([kind, plural]) => openCrd(GROUP, 'v1alpha1', kind, plural)));
  cluster.kubectl(['wait', '--for=condition=Established', 'crd', '--all']);
  for (const name of ['demo1', 'demo2', 'giantswarm', 'org-acme', 'org-org-name']) await cluster.createNamespace(name);
  cluster.apply([catalog('public'), entry({ clusterSingleton: true }), ...clusterObjects('demo1', 'demo1')]);
});

afterAll(() => cluster?.stop());

const filesWith = (apps) => repo({ 'app/apps.yaml': apps, '.presync/config.yaml': config({ giantswarm: SETTINGS }) });
const dryRun = (yaml) => cluster.tryKubectl(['create', '--dry-run=server', '--validate=strict', '-f', '-'], yaml);

test("a snapshot of the App's namespace answers every rule, as --live does", () => {
  const env = { KUBECONFIG: cluster.kubeconfig };
  cluster.kubectl(
    ['apply', '-f', '-'],
    filesWith(chartApp('first')).plugin(['render', 'app', '--live'], { env }).stdout,
  );
  const files = filesWith([
    chartApp('first', { namespace: 'moved' }),
    chartApp('second'),
    inClusterApp('third', 'demo1'),
  ]);
  files.write({
    'state.yaml': files.plugin(['snapshot', '-n', 'demo1', '--kind', 'CustomResourceDefinition.apiextensions.k8s.io'], {
      env,
    }).stdout,
  });
  const [live, saved] = [['--live'], ['--state', 'state.yaml']].map((args) =>
    JSON.parse(files.plugin(['check', 'app', '--format', 'json', ...args], { env }).stdout),
  );
  expect([...new Set(live.findings.map(({ rule }) => rule))]).toEqual([
    'giantswarm.cluster-singleton',
    'giantswarm.invalid',
  ]);
  // No state shows the chart of an App in the management cluster.
  expect(live.notChecked).toMatchObject([{ rule: 'output.schema', object: { name: 'third' } }]);
  expect(saved).toEqual(live);
});

test("--wait outlasts a new cluster's missing kubeconfig and values, and gives up at its end", async () => {
  const options = {
    cwd: filesWith(chartApp('a', {}, { namespace: 'demo2' })).root,
    env: { KUBECONFIG: cluster.kubeconfig },
  };
  const [brief, patient] = ['2s', '2m'].map((time) =>
    startPlugin(['render', 'app', '--live', '--wait', time], options),
  );
  expect([await brief.exited, brief.stdout, brief.stderr]).toEqual([
    1,
    '',
    expect.stringContaining('demo2-kubeconfig'),
  ]);
  await sleep(1000);
  expect(patient.child.exitCode).toBeNull();
  cluster.apply(clusterObjects('demo2', 'demo2'));
  expect([await patient.exited, patient.stdout]).toEqual([0, expect.stringContaining('demo2-kubeconfig')]);
});

describe.skipIf(!corpus)("with Giant Swarm's and Dorgu's public files", () => {
  test.each(['config', 'extraConfigs'])(
    'the CRD accepts defaulted Apps, with cluster values in %s',
    async (clusterValues) => {
      const emptied = { config: { configMap: {} }, kubeConfig: { secret: null }, extraConfigs: null };
      const apps = [chartApp('a'), organisationApp('b', 'one'), inClusterApp('c', 'giantswarm')];
      if (clusterValues === 'config') apps.push(chartApp('d', emptied));
      const { errors, yaml } = await checkApps(apps, { settings: { ...SETTINGS, clusterValues } });
      expect(errors).toEqual([]);
      expect(dryRun(yaml)).toMatchObject({ status: 0, stderr: '' });
      expect(dryRun(JSON.stringify(chartApp('a'))).stderr).toContain('spec.kubeConfig: Required value');
    },
  );

  test.each([
    [{ userConfig: { configMap: {} } }],
    [{ userConfig: { secret: { namespace: 'demo1' } } }],
    [{ kubeConfig: { context: {} } }],
    [{ extraConfigs: Array(2).fill({ name: 'demo1-cluster-values', namespace: 'demo1' }) }],
    [{ extraConfigs: [{ name: 'a' }] }],
    [{ upgrade: { timeout: '1h' } }],
    [{ version: 1 }],
    [{ values: {} }],
  ])('an App with %j is refused by both', async (spec) => {
    const app = chartApp('a', { kubeConfig: { inCluster: false }, ...spec });
    expect([dryRun(JSON.stringify(app)).status, (await checkApps(app)).ok]).toEqual([1, false]);
  });

  const UNLABELLED = ['giantswarm.cluster-label'];
  /** The errors of the files that have any. A template is judged with its variables given. */
  const ERRORS = {
    'docs-catalog': ['giantswarm.invalid'],
    'rendered-cert-manager': UNLABELLED,
    'rendered-dev-apps': UNLABELLED,
    'rendered-prod-apps': UNLABELLED,
    'template-flux': UNLABELLED,
    'template-hello-world': UNLABELLED,
    'applicationpersona-scaffold-852a64b': ['input.invalid'],
    'applicationpersona-test-app-05f2777': ['input.invalid'],
    'clusterpersona-e2e-cluster-3f56d87': ['input.invalid'],
  };
  const values = { cluster_name: 'one', workload_cluster_name: 'one', organization: 'acme' };
  const inFolder = (folder) => readdirSync(join(policy, folder)).map((name) => [name.replace('.yaml', ''), folder]);
  const read = (name, folder) => readFileSync(join(policy, folder, `${name}.yaml`), 'utf8');

  test.each(policy ? ['app-cr', 'persona', 'crds'].flatMap(inFolder) : [])(
    '%s gets its verdict',
    async (name, folder) => {
      const files = filesWith(read(name, folder));
      const isTemplate = name.startsWith('template-');
      if (isTemplate) expect((await files.check()).errors).toEqual(['input.variable']);
      const { errors, yaml } = await files.check({
        namespace: 'demo1',
        allowEmpty: true,
        ...(isTemplate && { variables: { values } }),
      });
      expect(errors).toEqual(ERRORS[name] ?? []);
      if (folder === 'app-cr' && errors.length === 0) expect(dryRun(yaml)).toMatchObject({ status: 0, stderr: '' });
    },
  );

  test("the documentation's App does not find the documentation's Catalog", async () => {
    const { errors } = await checkApps(read('docs-app', 'app-cr'), { state: [catalog('my-playground-catalog')] });
    expect(errors).toContain('giantswarm.catalog-missing');
  });
});
