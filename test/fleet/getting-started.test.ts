import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { explainRule } from '../../src/fleet/explain.ts';
import { CATALOGUE } from '../../src/report/catalogue/index.ts';
import { config, deployment, object, persona } from '../support/objects.ts';
import { plugin, repo } from '../support/repo.ts';

const ORDERS = `apiVersion: gap.io/v1
kind: Application
metadata: {name: orders}
spec:
  image: example.com/orders:1.0
  port: 8080
  args: ["two\\nlines", "yes"]
  patches:
    - target: {kind: Deployment}
      patch: [{op: add, path: /spec/minReadySeconds, value: 5}]
`;

test('explain prints the rendered object, with the origin of each value', () => {
  const { plugin } = repo({
    '.presync/config.yaml': config({
      application: { azure: false, defaults: { resources: { requests: { cpu: '50m' } } } },
    }),
    'app/app.yaml': ORDERS,
  });
  const { status, stdout } = plugin(['explain', 'deployments.apps/orders', 'app']);
  const { items } = JSON.parse(plugin(['render', 'app', '-o', 'json']).stdout);
  expect([status, parse(stdout)]).toEqual([0, items.find(({ kind }) => kind === 'Deployment')]);
  expect(stdout).toMatch(/image: \S+ +# app\/app.yaml:5$/m);
  expect(stdout).toMatch(
    /cpu: "50m" +# platform default, .presync\/config.yaml:\d+; set with spec.resources.requests.cpu$/m,
  );
  expect(stdout).toMatch(/memory: "128Mi" +# built-in default; set with spec.resources.requests.memory$/m);
  expect(stdout).toMatch(/minReadySeconds: 5 +# patch.*app\/app.yaml:10$/m);
  expect(stdout).toMatch(/namespace: default +# the destination namespace$/m);
});

test("explain shows an object of an app that fails, and no Secret's values", () => {
  const { plugin } = repo({
    '.presync/persona.yaml': persona({ scaling: { minReplicas: 2 } }),
    'app/all.yaml': [deployment('orders'), object('v1', 'Secret', 'db', { stringData: { password: 'hidden' } })],
  });
  const { status, stdout, stderr } = plugin(['explain', 'Secret/db', 'app']);
  expect([status, parse(stdout).stringData]).toEqual([1, { password: '***' }]);
  expect(stderr).toContain('persona.replicas-below-min');
  expect(plugin(['explain', 'Deployment/order', 'app'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Did you mean Deployment/orders?'),
  });
});

test('explain gives the reason and the remedy of every rule', () => {
  for (const record of CATALOGUE) {
    expect(explainRule(record.id, record)).toContain(`${record.reason}\n\nFix: ${record.remedy}`);
  }
  expect(plugin(['explain', 'output.empty']).stdout).toContain('No mode, severity or waiver lowers it.');
  expect(plugin(['explain', 'output.emty'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('output.empty?'),
  });
});

test('init writes an app and a policy that pass, as repo policy and as platform policy', () => {
  const { plugin } = repo();
  expect(plugin(['init']).status).toBe(0);
  for (const args of [[], ['app'], ['app', '--root', 'app', '--policy', '.presync']]) {
    expect(JSON.parse(plugin(['check', ...args, '--format', 'json']).stdout)).toMatchObject({ ok: true, findings: [] });
  }
});

test('init adds nothing to a folder that is in use', () => {
  const { plugin, path } = repo({ '.presync/mine.yaml': config({}), 'app/app.yaml': 'mine' });
  expect(plugin(['init']).stdout).toContain('Kept .presync');
  expect([readdirSync(path('.presync')), readFileSync(path('app/app.yaml'), 'utf8')]).toEqual([['mine.yaml'], 'mine']);
  expect(plugin(['init', 'app/app.yaml']).status).toBe(2);
});

test('explain names the profile or the Katalog that a value came from', () => {
  const deployments = [{ name: '{{ .metadata.name }}', image: '{{ .spec.image }}', resources: { profile: 'small' } }];
  const site = {
    apiTypes: { group: 'example.com', version: 'v1', kind: 'Site', plural: 'sites' },
    operatorBox: { onCreate: { deployments } },
  };
  const { plugin } = repo({
    'app/katalog.yaml': object('orkestra.orkspace.io/v1', 'Katalog', 'sites', { spec: { crds: { site } } }),
    'app/site.yaml': object('example.com/v1', 'Site', 'blog', { spec: { image: 'example.com/blog:1' } }),
  });
  const { stdout, stderr } = plugin(['explain', 'Deployment/blog', 'app']);
  expect(stdout, stderr).toMatch(/cpu: \S+ +# profile .*small/);
  expect(stdout).toMatch(/image: example.com\/blog:1 +# site.yaml:\d+, through katalog.yaml:\d+/);
});
