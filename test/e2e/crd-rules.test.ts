import { afterAll, beforeAll, expect, test } from 'vitest';
import { eventually, startCluster } from '../support/cluster.ts';
import { crdWith, map } from '../support/crd.ts';
import { DEFINITION_CASES, RULE_CASES, UPDATE_CASES } from '../support/crd-rules.ts';

// The unit tests hold presync to these same cases.

const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
const WIDGETS = '/apis/example.com/v1/namespaces/default/widgets';
const ANYTHING = { 'x-kubernetes-preserve-unknown-fields': true };

let cluster: Awaited<ReturnType<typeof startCluster>>;

const widget = (name, spec, metadata = {}) => ({
  apiVersion: 'example.com/v1',
  kind: 'Widget',
  metadata: { name, ...metadata },
  spec,
});
const create = (spec) => cluster.api('POST', `${WIDGETS}?dryRun=All`, widget('new', spec));
const fields = (cases, prefix) => cases.map(([, schema], index) => [`${prefix}${index}`, schema]);

// The old values are stored under a CRD that takes anything. Then one CRD has each case as a field.
beforeAll(async () => {
  cluster = await startCluster();
  cluster.apply(crdWith(ANYTHING));
  await eventually(async () => (await create({})).status === 201);
  for (const [index, [, , old]] of UPDATE_CASES.entries())
    await cluster.api('POST', WIDGETS, widget(`u${index}`, { [`u${index}`]: old }));
  cluster.apply(crdWith(map(Object.fromEntries([...fields(RULE_CASES, 'c'), ...fields(UPDATE_CASES, 'u')]))));
  await eventually(async () => (await create({ c0: 'text' })).status === 422);
});
afterAll(() => cluster?.stop());

async function expectVerdicts(send, accepted, refused) {
  for (const value of [...accepted, ...refused]) {
    const { status, body } = await send(value);
    expect.soft(status === 422, body.message ?? JSON.stringify(value)).toBe(refused.includes(value));
    expect.soft([200, 201, 422]).toContain(status);
  }
}

test.each(RULE_CASES.map((row, index) => [row[0], row, `c${index}`]))(
  'a new object: %s',
  (_, [, , accepted, refused], field) => expectVerdicts((value) => create({ [field]: value }), accepted, refused),
);

test.each(UPDATE_CASES.map((row, index) => [row[0], row, `u${index}`]))(
  'an update: %s',
  async (_, [, , , accepted, refused], field) => {
    const { metadata } = (await cluster.api('GET', `${WIDGETS}/${field}`)).body;
    const replace = (value) =>
      cluster.api('PUT', `${WIDGETS}/${field}?dryRun=All`, widget(field, { [field]: value }, metadata));
    await expectVerdicts(replace, accepted, refused);
  },
);

test.each(DEFINITION_CASES)('a CRD with %s', async (_, schema, says) => {
  const { status, body } = await cluster.api('POST', `${CRDS}?dryRun=All`, crdWith(schema, { kind: 'Gadget' }));
  expect(status, body.message).toBe(says ? 422 : 201);
  const factor = /^[\d.]+(?= times)/.exec(says ?? '');
  if (factor) expect(Number(/factor of ([\d.]+)x/.exec(body.message)[1])).toBeCloseTo(Number(factor[0]), 1);
});
