import { expect, test } from 'vitest';
import { gitRepo, nativeApp, URL } from '../fleet/support.ts';
import { quota } from '../quota/objects.ts';
import { clusterPersona } from '../support/admission.ts';
import { CHARTS, chart, helmRelease, helmRepository } from '../support/helm.ts';
import { config, object } from '../support/objects.ts';
import { plugin } from '../support/repo.ts';

const MIRROR = ['--repo', `${CHARTS}=../mirror`];
const source = (kind, name, spec) => object('source.toolkit.fluxcd.io/v1', kind, name, { spec });
const holder = (name, data) => object('v1', 'ConfigMap', name, { data });
const echo =
  'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: echo}\ndata: {seen: {{ toJson .Values.seen | quote }}}\n';

function released(objects, { files, templates } = {}) {
  const scratch = gitRepo({ ...chart('../mirror/web', templates), 'app/all.yaml': objects, ...files });
  return {
    ...scratch,
    check: (...args) => scratch.report(['app', '-n', 'shop', ...MIRROR, ...args]),
    explain: (target) => scratch.plugin(['explain', target, 'app', '-n', 'shop', ...MIRROR]).stdout,
  };
}

const pods = { '.presync/quota.yaml': quota('app', { hard: { pods: '5' } }) };
const podsOf = (report) => report.usage.map(({ total, complete }) => [total, complete]);

test('the example passes, and is emitted as written', () => {
  const args = ['examples/helm/apps/storefront', '-n', 'shop', '--repo', `${CHARTS}=examples/helm/apps`];
  expect(JSON.parse(plugin(['check', ...args, '--format', 'json']).stdout).usage).toMatchObject([{ total: '750m' }]);
  expect(plugin(['render', ...args]).stdout.match(/^kind: .*/gm)).toEqual([
    'kind: HelmRelease',
    'kind: HelmRepository',
  ]);
});

test("a finding points at the HelmRelease's value, or at where it would go", () => {
  const text = (values) =>
    `${JSON.stringify(helmRepository)}\n---\n${JSON.stringify(helmRelease(), null, 1).replace('"interval"', `"values": ${values},\n"interval"`)}`;
  const set = released(text('{\n"replicas": 6}'), { files: pods })
    .check()
    .findings.find(({ rule }) => rule === 'quota.app');
  expect(set).toMatchObject({
    object: { kind: 'Deployment' },
    remedy: expect.stringContaining('spec.values.replicas'),
  });
  expect(text('{\n"replicas": 6}').split('\n')[set.source.line - 1]).toContain('"replicas": 6');

  const files = {
    '.presync/p.yaml': clusterPersona({ policies: { security: { allowedRegistries: ['example.org'] } } }),
  };
  const unset = released(text('{}'), { files })
    .check()
    .findings.find(({ rule }) => rule === 'cluster.registry');
  expect(unset).toMatchObject({
    source: { file: 'app/all.yaml' },
    remedy: expect.stringContaining('spec.values.image'),
  });
});

test.each([
  [
    'later references win, and spec.values over them',
    [{ name: 'a' }, { name: 'b' }],
    { seen: { z: 0 } },
    { x: 1, y: 2, z: 0 },
  ],
  [
    'an optional one may be absent',
    [
      { name: 'absent', optional: true },
      { name: 'a', valuesKey: 'no', optional: true },
    ],
    { seen: 1 },
    1,
  ],
  [
    'a targetPath is read as --set',
    [{ name: 'c', valuesKey: 'n', targetPath: 'seen.list[1]' }],
    {},
    { list: [null, 7] },
  ],
  ['a quoted one is text', [{ name: 'c', valuesKey: 'quoted', targetPath: 'seen' }], {}, '7'],
  [
    'it wins below the top of spec.values',
    [{ name: 'c', valuesKey: 'n', targetPath: 'seen.x' }],
    { seen: { x: 0 } },
    { x: 7 },
  ],
  ['but not at the top', [{ name: 'c', valuesKey: 'n', targetPath: 'seen' }], { seen: 0 }, 0],
])('values: %s', (_, references, values, seen) => {
  const objects = [
    helmRepository,
    holder('a', { 'values.yaml': 'seen: {x: 1, y: 1, z: 1}' }),
    holder('b', { 'values.yaml': 'seen: {y: 2, z: 2}' }),
    holder('c', { n: '7', quoted: '"7"' }),
    helmRelease({ values, valuesFrom: references.map((it) => ({ kind: 'ConfigMap', ...it })) }),
  ];
  const shown = released(objects, { templates: { 'templates/echo.yaml': echo } }).explain('ConfigMap/echo');
  expect(
    JSON.parse(
      /seen: (.*?) +#/
        .exec(shown)[1]
        .replace(/^(['"])(.*)\1$/, '$2')
        .replaceAll('\\"', '"'),
    ),
  ).toEqual(seen);
});

test("the release has Flux's name, namespace and labels, after its post-renderers", () => {
  const spec = {
    targetNamespace: 'bank',
    commonMetadata: { labels: { team: 'pay' } },
    postRenderers: [{ kustomize: { images: [{ name: 'registry.example.com/shop/web', newTag: '9' }] } }],
  };
  const shown = released([helmRepository, helmRelease(spec)]).explain('Deployment/bank-web');
  for (const line of ['namespace: bank', 'team: pay', 'helm.toolkit.fluxcd.io/name: web', 'shop/web:9'])
    expect(shown).toContain(line);
  const long = helmRelease({}, { name: 'a'.repeat(54) });
  expect(released([helmRepository, long]).explain(`Deployment/${'a'.repeat(40)}-a3f01b693925`)).toContain(
    'replicas: 1',
  );
});

test('hooks are charged unless they are off, and tests only if they are on', () => {
  const pod = (type) =>
    `apiVersion: v1\nkind: Pod\nmetadata: {name: ${type}, annotations: {helm.sh/hook: ${type}}}\nspec: {containers: [{name: a, image: example.com/a:1}]}\n`;
  const templates = { 'templates/hook.yaml': pod('pre-install'), 'templates/test.yaml': pod('test') };
  const total = (spec) =>
    released([helmRepository, helmRelease(spec)], { files: pods, templates }).check().usage[0].total;
  const off = { disableHooks: true };
  expect([total({}), total({ test: { enable: true } }), total({ install: off, upgrade: off })]).toEqual([
    '2',
    '3',
    '1',
  ]);
});

const fromGit = {
  chart: './charts/web',
  sourceRef: { kind: 'GitRepository', name: 'own' },
  valuesFiles: ['charts/web/values.yaml', 'three.yaml'],
};

test.each([
  ['an OCIRepository', { chart: undefined, chartRef: { kind: 'OCIRepository', name: 'web' } }, '1'],
  ['a HelmChart', { chart: undefined, chartRef: { kind: 'HelmChart', name: 'web' } }, '1'],
  ['a path in this repository, with its valuesFiles', { chart: { spec: fromGit } }, '3'],
])('the chart comes from %s, whose object may be in another file', (_, spec, total) => {
  const sources = [
    helmRepository,
    source('OCIRepository', 'web', { url: 'oci://registry.example.com/charts/web', ref: { tag: '1.0.0' } }),
    source('HelmChart', 'web', helmRelease().spec.chart.spec),
    source('GitRepository', 'own', { url: URL }),
  ];
  const files = { ...pods, ...chart('charts/web'), 'three.yaml': 'replicas: 3', 'sources/all.yaml': sources };
  const report = released(helmRelease(spec), { files }).check('--repo', 'oci://registry.example.com/charts=../mirror');
  expect(podsOf(report)).toEqual([[total, true]]);
});

test('a chart that does not render is an error that policy can waive, and then no pass', () => {
  const scratch = released([helmRepository, helmRelease({ values: { image: null } })], { files: pods });
  expect(scratch.check().findings).toMatchObject([
    { rule: 'output.helm-release', source: { file: 'app/all.yaml' }, related: { line: 17 } },
  ]);
  scratch.write({
    '.presync/config.yaml': config({ waivers: [{ rule: 'output.helm-release', expires: '2999-01-01' }] }),
  });
  const waived = scratch.check();
  expect([waived.ok, podsOf(waived)]).toEqual([true, [['0', false]]]);
});

test('a failure that may come of lookup is not checked', () => {
  const templates = {
    'templates/a.yaml': '{{ if not (lookup "v1" "Secret" "shop" "a") }}{{ fail "no Secret" }}{{ end }}',
  };
  const report = released([helmRepository, helmRelease()], { files: pods, templates }).check();
  expect([report.findings, podsOf(report)]).toEqual([[], [['0', false]]]);
});

test('values from a Secret are in no report', () => {
  const secret = object('v1', 'Secret', 'values', {
    stringData: { 'values.yaml': 'image: hunter2.example.net/web:1' },
  });
  const files = {
    '.presync/p.yaml': clusterPersona({ policies: { security: { allowedRegistries: ['example.org'] } } }),
  };
  const scratch = released(
    [helmRepository, secret, helmRelease({ valuesFrom: [{ kind: 'Secret', name: 'values' }] })],
    { files },
  );
  const shown = scratch.check().stdout + scratch.explain('Deployment/web');
  expect(shown).toContain('cluster.registry');
  expect(shown).not.toContain('hunter2');
});

test('a failure that may come of a variable is not checked', () => {
  const templates = { 'values.schema.json': '{"properties": {"replicas": {"type": "integer"}}}' };
  const check = (replicas) =>
    released([helmRepository, helmRelease({ values: { replicas } })], { templates }).check().ok;
  expect([check('${replicas}'), check('many')]).toEqual([true, false]);
});

function fleetWithChart(path, ref, files) {
  const release = helmRelease({ chart: { spec: { chart: path, sourceRef: { kind: 'GitRepository', name: 'git' } } } });
  return gitRepo({
    'defs/web.yaml': nativeApp('web'),
    'apps/web/all.yaml': [release, source('GitRepository', 'git', { url: URL, ref })],
    ...files,
  }).fleet();
}

test('a chart that the checked-out branch lacks is an error at the HelmRelease', async () => {
  const { findings } = await fleetWithChart('./charts/gone', { branch: 'main' });
  expect(findings.filter(({ severity }) => severity === 'error')).toMatchObject([
    { rule: 'output.helm-release', source: { file: 'apps/web/all.yaml' } },
  ]);
});

test.each([{ tag: 'v1' }, { semver: '1.x' }])('a chart that only %o may have is unseen, and no error', async (ref) => {
  expect(await fleetWithChart('./charts/gone', ref)).toMatchObject({ ok: true, apps: { web: { status: 'partial' } } });
});

test('an app whose chart defines further apps is partial', async () => {
  const files = chart('charts/web', { 'templates/app.yaml': JSON.stringify(nativeApp('inner')) });
  const { apps } = await fleetWithChart('charts/web', undefined, {
    ...files,
    'apps/inner/a.yaml': holder('inner', {}),
  });
  expect(apps.web).toMatchObject({ status: 'partial', cause: 'nested' });
});
