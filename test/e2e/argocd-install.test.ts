import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { startCluster } from '../support/cluster.ts';
import { config } from '../support/objects.ts';
import { projectRoot, repo } from '../support/repo.ts';

/** Builds the two kustomizations of docs/argocd.md, with a stand-in for the install that they download. */
function install() {
  const page = readFileSync(join(projectRoot, 'docs/argocd.md'), 'utf8');
  const documented = [...page.matchAll(/```yaml\n# (\S*kustomization\.yaml)\n(.*?)```/gs)];
  const files = repo({
    ...Object.fromEntries(
      documented.map(([, path, text]) => [path, text.replace(/https:\S+install\.yaml/, 'install.yaml')]),
    ),
    'base/install.yaml': readFileSync(join(import.meta.dirname, 'fixtures/argocd-install.yaml')),
    'policy/config.yaml': config({ application: { azure: false } }),
    'policy/personas.yaml': '',
  });
  cpSync(join(projectRoot, 'argocd'), files.path('base/presync'), { recursive: true });
  const stream = execFileSync('kustomize', ['build', files.root], { encoding: 'utf8' });
  const objects = parseAllDocuments(stream).map((document) => document.toJS());
  return { files, stream, named: (name) => objects.find(({ metadata }) => metadata.name === name) };
}

test('the component adds a sidecar that a restricted namespace admits, and the policy that it reads', async () => {
  const { files, stream, named } = install();
  const { template } = named('argocd-repo-server').spec;
  expect(template.spec.containers.map(({ image }) => image)).toEqual(['argocd', 'registry.example.com/presync:0.2.0']);
  expect(named('argocd-cm').data).toMatchObject({ 'admin.enabled': 'false', 'timeout.hard.reconciliation': '1h' });

  files.write({ 'map.yaml': named('presync-policy') });
  const digestOf = (policy) =>
    JSON.parse(files.plugin(['policy', 'check', policy, '--format', 'json']).stdout).policy.digest;
  expect(digestOf('map.yaml')).toBe(digestOf('policy'));
  expect(files.plugin(['policy', 'check', 'base/presync/policy']).status).toBe(0);

  const cluster = await startCluster();
  onTestFinished(() => cluster.stop());
  await cluster.createNamespace('argocd', { 'pod-security.kubernetes.io/enforce': 'restricted' });
  cluster.kubectl(['apply', '--validate=strict', '-f', '-'], stream);
  const pod = { metadata: { name: 'probe' }, spec: template.spec };
  expect((await cluster.api('POST', '/api/v1/namespaces/argocd/pods?dryRun=All', pod)).status).toBe(201);
});

test.each([
  ['no status', 'nil', 'Progressing'],
  ['ready', '{conditions = {{type = "Ready", status = "True", observedGeneration = 2}}}', 'Healthy'],
  [
    'ready for an older spec',
    '{conditions = {{type = "Ready", status = "True", observedGeneration = 1}}}',
    'Progressing',
  ],
  ['retrying', '{conditions = {{type = "Ready", status = "False", severity = "Warning"}}}', 'Progressing'],
  ['given up', '{conditions = {{type = "Ready", status = "False", severity = "Error"}}}', 'Degraded'],
])('the health of an Azure object that is %s', (_, status, expected) => {
  const scripts = Object.entries(install().named('argocd-cm').data).filter(([key]) => key.includes('.health.'));
  const healths = scripts.map(([, script]) => {
    const input = `obj = {metadata = {generation = 2}, status = ${status}}\nio.write((function()\n${script}\nend)().status)`;
    return execFileSync('lua5.1', ['-'], { input, encoding: 'utf8' });
  });
  expect(healths).toEqual([expected, expected]);
});
