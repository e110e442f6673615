import { afterAll, beforeAll, expect, test } from 'vitest';
import { toSnapshot } from '../../src/state/snapshot.ts';
import { startCluster } from '../support/cluster.ts';
import { repo } from '../support/repo.ts';
import { STORAGE_CLASSES, UPDATES } from '../support/updates.ts';

let cluster;
const olds = [...new Set(UPDATES.map(({ before }) => before)), ...STORAGE_CLASSES];
const stored = [];

function apply(object, { query = '', subresource = '' } = {}) {
  const { apiVersion, kind, metadata } = object;
  const scope = metadata.namespace ? `/namespaces/${metadata.namespace}` : '';
  const plural = kind.toLowerCase().replace(/ss$/, 'sse');
  const url = `/api${apiVersion === 'v1' ? '' : 's'}/${apiVersion}${scope}/${plural}s/${metadata.name}${subresource}`;
  return cluster.api('PATCH', `${url}?fieldManager=host&force=true${query}`, object, 'application/apply-patch+yaml');
}

beforeAll(async () => {
  cluster = await startCluster();
  await cluster.createNamespace('shop');
  for (const object of olds.toReversed()) {
    const created = await apply(object);
    expect(created.status, created.body.message).toBe(201);
    stored.push((object.status ? await apply(object, { subresource: '/status' }) : created).body);
  }
  cluster.kubectl(['wait', '--for=condition=Established', 'crd/its.example.com']);
});
afterAll(() => cluster?.stop());

/** For each update, the fields of its errors. */
async function refusedUnder(state) {
  const files = Object.fromEntries(UPDATES.map(({ after }, index) => [`case-${index}/a.yaml`, after]));
  const apps = UPDATES.map((_, index) => ({ paths: [`case-${index}`] }));
  const report = await repo({ ...files, 'state.yaml': state }).check({ apps, state: 'state.yaml' });
  return report.apps.map(({ findings }) =>
    findings
      .filter(({ rule, severity }) => rule === 'output.immutable' && severity === 'error')
      .map(({ field }) => field),
  );
}

test('the API server refuses the updates that are said to be refused, and no other', async () => {
  for (const { label, after, fields } of UPDATES) {
    const { status, body } = await apply(after, { query: '&dryRun=All' });
    expect.soft(status >= 400, `${label}: ${body.message}`).toBe(fields.length > 0);
  }
});

test('the objects as the server holds them give the same verdicts', async () => {
  const refused = await refusedUnder(stored);
  for (const [index, { label, fields }] of UPDATES.entries()) expect.soft(refused[index], label).toEqual(fields);
});

test('a snapshot gives most of the refusals, and no other', async () => {
  const refused = await refusedUnder(toSnapshot('test', { objects: stored }));
  for (const [index, { label, fields }] of UPDATES.entries())
    expect.soft(fields, label).toEqual(expect.arrayContaining(refused[index]));
  const counts = {
    updates: UPDATES.length,
    refused: UPDATES.flatMap(({ fields }) => fields).length,
    bySnapshot: refused.flat().length,
  };
  console.info(counts);
  expect(counts.bySnapshot).toBeGreaterThan(counts.refused / 2);
});
