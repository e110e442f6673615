import fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { appFromCommandLine } from '../../src/app/command-line.ts';
import { Budget } from '../../src/source/budget.ts';
import { documentWithoutLines } from '../../src/source/document.ts';
import { buildKustomization } from '../../src/source/kustomize/index.ts';
import { withoutProgram } from '../../src/source/kustomize/shortcut.ts';
import { repo } from '../support/repo.ts';

vi.mock('../../src/source/kustomize/shortcut.ts', { spy: true });

const often = (usual, ...rare) =>
  fc.oneof({ arbitrary: fc.constantFrom(...usual), weight: 14 }, { arbitrary: fc.constantFrom(...rare), weight: 1 });

const type = often(
  [
    'v1 ConfigMap',
    'v1 ServiceAccount',
    'apps/v1 Deployment',
    'example.com/v1 Widget',
    'gateway.networking.k8s.io/v1 Gateway',
    'rbac.authorization.k8s.io/v1 Role',
  ],
  ...['v1 Namespace', 'v1 PersistentVolume', 'rbac.authorization.k8s.io/v1 RoleBinding', 'example.com/v1 RoleBinding'],
  ...['example.com/v1 Namespace', 'example.com/v1 AllowList', 'storage.k8s.io/v1 StorageClass'],
);
const metadata = often(
  ['', 'namespace: a', 'namespace: default', 'labels: {a: b}', 'annotations: {a: "1"}', 'creationTimestamp: null'],
  ...[
    'namespace: ""',
    'namespace: null',
    'annotations: {}',
    'annotations: null',
    'annotations: {a: 1.10}',
    'labels: {}',
  ],
  'annotations: {config.kubernetes.io/local-config: "true"}',
);
const value = often(
  [
    'a',
    'null',
    '1.0',
    '0644',
    '1e3',
    '089',
    '0b1',
    '1_0',
    '12:30',
    'True',
    '{}',
    '[]',
    '[&a {b: c}, *a]',
    '"a\\n b\\t"',
    '{on: 1}',
  ],
  ...[
    'yes',
    '[N]',
    '2024-1-2',
    '89014103211118510720',
    '!!binary aGk=',
    '!x a',
    '{1: a}',
    '{a: }',
    '{a}',
    '',
    '{null: a}',
    '{<<: {a: b}}',
    '"\\N"',
  ],
);
const object = fc.tuple(type, fc.constantFrom(...'abcdef'), metadata, value).map(([kind, name, more, spec]) => {
  const header = `apiVersion: ${kind.replace(' ', '\nkind: ')}\nmetadata:\n  name: ${name}\n  ${more}\n`;
  return `${header}subjects: [{kind: ServiceAccount, name: a}]\nspec:\n  template: {spec: {serviceAccountName: a, volumes: null}}\n  value: ${spec}\n`;
});
const file = fc.array(object, { maxLength: 3 }).map((objects) => objects.join('---\n'));
const namespace = often([undefined, 'a', 'b'], '', 7);
const files = fc.record({
  'app/kustomization.yaml': fc.record({
    namespace,
    resources: often([['a.yaml', '../base']], ['..'], ['.'], ['../base', '../base'], null),
  }),
  'base/kustomization.yaml': fc.record({
    namespace,
    resources: fc.constant(['a.yaml']),
    kind: often([undefined, 'Kustomization'], 'Component'),
  }),
  'kustomization.yaml': fc.constant({ resources: ['base'] }),
  'app/a.yaml': file,
  'base/a.yaml': file,
});

it('builds without the program only what the program builds alike', async () => {
  const r = repo();
  const app = appFromCommandLine({ root: r.root, paths: ['app'] });
  async function build() {
    const kustomize = { as: 'argocd', settings: documentWithoutLines({}, 'definition') };
    const { documents, findings } = await buildKustomization('app', { ...app, budget: new Budget(), kustomize });
    return { objects: new Set(documents.map((it) => it.value)), findings };
  }
  const samples = fc.sample(files, {
    seed: Number(process.env.FUZZ_SEED ?? 1),
    numRuns: Number(process.env.FUZZ_RUNS ?? 200),
  });
  let shortcuts = 0;
  for (const sample of samples) {
    r.write(sample);
    withoutProgram.mockClear();
    const ours = await build();
    if (!withoutProgram.mock.results[0]?.value) continue;
    shortcuts++;
    withoutProgram.mockReturnValueOnce(undefined);
    expect(ours, JSON.stringify(sample)).toEqual(await build());
  }
  expect(shortcuts).toBeGreaterThan(samples.length / 4);
});
