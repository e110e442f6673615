import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { application, config, configMap, object, persona, platformConfig } from '../support/objects.ts';
import { cli, projectRoot, repo } from '../support/repo.ts';

const manifest = readFileSync(join(projectRoot, 'plugin.yaml'), 'utf8');
const { spec } = parse(manifest);
const withDiscovery = parse(manifest.replace(/^ {2}# (discover:| {2})/gm, '  $1')).spec;
const CHECKOUT = '_cmp_server/5f0c1d3e';

/** A sidecar: the repository unpacked under `_cmp_server`, policy mounted beside it, and `plugin` on PATH. */
function sidecar(files, policy = platformConfig()) {
  const unpacked = Object.entries(files).map(([path, content]) => [`${CHECKOUT}/${path}`, content]);
  const pod = repo({ ...Object.fromEntries(unpacked), 'policy/policy.yaml': policy });
  mkdirSync(pod.path('bin'));
  symlinkSync(cli, pod.path('bin/plugin'));
  symlinkSync(join(dirname(cli), 'plugin-generate'), pod.path('bin/plugin-generate'));
  const base = {
    PATH: [pod.path('bin'), dirname(process.execPath), process.env.PATH].join(delimiter),
    PRESYNC_POLICY: pod.path('policy'),
  };
  const request = {
    ARGOCD_APP_NAME: 'orders',
    ARGOCD_APP_NAMESPACE: 'shop',
    ARGOCD_APP_PROJECT_NAME: 'retail',
    ARGOCD_APP_REVISION: '0123456789abcdef0123456789abcdef01234567',
    ARGOCD_APP_SOURCE_PATH: 'apps/orders',
    ARGOCD_APP_PARAMETERS: 'null',
    KUBE_VERSION: '1.34.3',
    KUBE_API_VERSIONS: '',
  };
  const start = ([program, ...args], cwd, env) =>
    spawnSync(program, args, { cwd: pod.path(join(CHECKOUT, cwd)), env, encoding: 'utf8' });
  const call = ({ command, args = [] }, env = {}, cwd = 'apps/orders') =>
    start([...command, ...args], cwd, { ...base, ...request, ...env });
  return {
    call,
    path: (path) => pod.path(join(CHECKOUT, path)),
    generate: (env, cwd) => call(spec.generate, env, cwd),
    shell: (line, env) => start(['bash', '-c', line], '.', { ...base, ...env }),
  };
}

const parameters = (...list) => ({ ARGOCD_APP_PARAMETERS: JSON.stringify(list) });

test('plugin.yaml is a named plugin without a version or discovery', () => {
  expect(parse(manifest)).toMatchObject({ kind: 'ConfigManagementPlugin', metadata: { name: 'presync' } });
  expect(Object.keys(spec)).toEqual(['generate', 'parameters']);
});

describe('generate', () => {
  test.each([
    ['info', 0],
    ['error', 1],
  ])('a persona without a workload, as an %s, gives exit code %i', (level, status) => {
    const policy = [config({ rules: { 'persona.unmatched': level } }), persona()];
    expect(sidecar({ 'apps/orders/a.yaml': configMap('a') }, policy).generate().status).toBe(status);
  });

  const app = { 'apps/orders/app.yaml': application({}, { namespace: undefined }) };

  test.each(['apps/orders', './apps/orders/', 'apps//orders/.'])(
    'gives the bytes of a local render, for the source path %s',
    (path) => {
      const { generate, shell } = sidecar(app);
      const local = shell('plugin render apps/orders -n shop').stdout;
      expect(local).toContain('kind: UserAssignedIdentity');
      expect(generate({ ARGOCD_APP_SOURCE_PATH: path })).toMatchObject({ status: 0, stdout: local });
    },
  );

  test("finds the repository's policy from the source path alone", () => {
    const { generate } = sidecar({ ...app, '.presync/p.yaml': persona({ scaling: { minReplicas: 3 } }) });
    expect(generate().stderr).toContain('[1] error persona.replicas-below-min at apps/orders/app.yaml:2:1');
  });

  test('follows a link to the app', () => {
    const { generate, path } = sidecar(app);
    symlinkSync('apps/orders', path('current'));
    expect(generate({ ARGOCD_APP_SOURCE_PATH: 'current' }, 'current')).toMatchObject({
      status: 0,
      stdout: generate().stdout,
    });
  });

  test('refuses a tree that Argo CD narrowed', () => {
    const result = sidecar({ 'orders/app.yaml': application() }).generate({}, 'orders');
    expect(result).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining('manifest-generate-paths') });
  });

  test("an app's environment and parameters cannot loosen policy", () => {
    const { generate } = sidecar(app, [platformConfig(), persona({ scaling: { minReplicas: 3 } })]);
    const loosening = {
      ARGOCD_ENV_PRESYNC_POLICY: '.',
      PARAM_POLICY: '.',
      ...parameters({ name: 'mode', string: 'advisory' }),
    };
    expect(generate(loosening)).toMatchObject({ status: 1, stdout: '' });
  });

  test('takes variables and allow-empty as parameters', () => {
    const { generate } = sidecar({ 'apps/orders/a.yaml': configMap('pr-${pr}'), 'empty/README.md': '' });
    expect(
      generate(parameters({ name: 'vars', map: { pr: '1' } }, { name: 'vars', map: { pr: '7' } })).stdout,
    ).toContain('name: pr-7');
    const empty = { ARGOCD_APP_SOURCE_PATH: 'empty' };
    expect(generate(empty, 'empty').status).toBe(1);
    expect(generate({ ...empty, ...parameters({ name: 'allow-empty', string: 'true' }) }, 'empty')).toMatchObject({
      status: 0,
      stdout: '',
    });
  });

  test.each([
    '{',
    '[{"name": "var", "map": {}}]',
    '[{"name": "vars", "string": "a=b"}]',
    '[{"name": "vars", "map": {"a-b": ""}}]',
  ])('the parameters %s are an error', (text) => {
    expect(sidecar(app).generate({ ARGOCD_APP_PARAMETERS: text })).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringContaining('plugin.parameters'),
    });
  });

  test('invalid platform policy is exit 2, with the place', () => {
    const result = sidecar(app, config({ mode: 'strict' })).generate();
    expect(result).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringMatching(/policy\.yaml:9:13.*enforce or advisory/),
    });
  });
});

describe('the failure report', () => {
  const commandOf = ({ stderr }) => stderr.trim().split(': ').at(-1);

  test('is bounded ASCII that counts what it leaves out and ends with the command', () => {
    const apps = Array.from({ length: 100 }, (_, index) =>
      application({ runtime: 'blåbær\n' }, { name: `app-${index}` }),
    );
    const { stderr } = sidecar({ 'apps/orders/all.yaml': apps }).generate();
    expect(stderr.length).toBeLessThanOrEqual(4096);
    expect(stderr).toMatch(
      /^presync refused orders: 100 errors[ -~\n]+\n\d+ more\.\nTo reproduce.*--expect-policy sha256:\w{16}\n$/,
    );
  });

  test('its command reproduces the failure, and says so under another policy', () => {
    const { generate, shell } = sidecar({ 'apps/orders/a.yaml': application({ runtime: '${a}${b}' }) });
    const command = commandOf(
      generate({ PRESYNC_CLUSTER: 'prod', ...parameters({ name: 'vars', map: { a: "it's", b: 'æ  $(x)' } }) }),
    );
    expect(command).toContain('plugin render apps/orders -n shop --name orders --project retail --cluster prod');
    expect(shell(command)).toMatchObject({ status: 1, stderr: expect.stringContaining("it'sæ  $(x)") });
    expect(shell(`unset PRESYNC_POLICY; ${command}`)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('has no policy'),
    });
  });

  test('its command carries the APIs that matter, and finds the same kinds missing', () => {
    const gear = (version) => object(`example.com/${version}`, 'Gear', version);
    const objects = [configMap('a'), gear('v1'), gear('v2'), object('example.com/v2', 'Cog', 'a')];
    const policy = config({ rules: { 'output.unknown-kind': 'error' } });
    const { generate, shell } = sidecar({ 'apps/orders/a.yaml': objects }, policy);
    const unused = Array.from({ length: 500 }, (_, at) => `group-${at}.example.com/v1`);
    const served = ['v1', 'v1/ConfigMap', 'v1/Pod', 'example.com/v2', 'example.com/v2/Axle', 'example.com/v2/Gear'];
    const refused = generate({ KUBE_API_VERSIONS: [...served, ...unused].join() });
    expect(commandOf(refused)).toContain(' example.com/v2,example.com/v2/Axle,example.com/v2/Gear,v1 ');
    const missing = ({ stderr }) => stderr.match(/does not serve \w+ in \S+/g).sort();
    expect(missing(refused)).toEqual([
      'does not serve Cog in example.com/v2.',
      'does not serve Gear in example.com/v1.',
    ]);
    expect(missing(shell(commandOf(refused)))).toEqual(missing(refused));
  });

  test('its command reads the definition if a parameter is misspelt', () => {
    const misspelt = { name: 'varz', map: { a: 'b' } };
    const source = {
      repoURL: 'https://git.example.com/shop',
      path: 'apps/orders',
      plugin: { name: 'presync', parameters: [misspelt] },
    };
    const spec = { project: 'retail', source, destination: { name: 'in-cluster', namespace: 'shop' } };
    const definition = object('argoproj.io/v1alpha1', 'Application', 'orders', {
      metadata: { namespace: 'argocd' },
      spec,
    });
    const { generate, shell } = sidecar({ 'apps/orders/a.yaml': configMap('a'), 'APPLICATION.yaml': definition });
    const again = shell(commandOf(generate(parameters(misspelt))));
    expect([again.status, again.stderr]).toEqual([1, expect.stringContaining('Rename it to vars')]);
  });
});

test('parameters are announced as one JSON array', () => {
  const { stdout } = sidecar({ 'apps/orders/a.yaml': '' }).call(spec.parameters.dynamic);
  expect(JSON.parse(stdout)).toContainEqual(expect.objectContaining({ name: 'vars', collectionType: 'map' }));
});

test.each([
  ['a source', { 'apps/orders/a.yaml': application() }, true],
  ['a broken source', { 'apps/orders/a.yaml': 'apiVersion: gap.io/v1\nkind: [' }, true],
  ['jsonnet', { 'apps/orders/a.jsonnet': '{' }, true],
  ['plain files under repo policy', { 'apps/orders/a.yaml': configMap('a'), '.presync/c.yaml': config({}) }, true],
  ['plain files', { 'apps/orders/a.yaml': configMap('a') }, false],
  ['a Helm chart', { 'apps/orders/Chart.yaml': 'name: a', '.presync/c.yaml': config({}) }, false],
])('discovery of %s', (_, files, claimed) => {
  const { status, stdout } = sidecar(files).call(withDiscovery.discover.find);
  expect([status, stdout !== '']).toEqual([0, claimed]);
});
