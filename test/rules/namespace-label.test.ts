import { expect, test } from 'vitest';
import { deployment } from '../support/objects.ts';
import { repo } from '../support/repo.ts';

const ENFORCE = 'pod-security.kubernetes.io/enforce';
const RULE = ['cluster.pod-security'];
const shop = (labels) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop', labels } });
const baseline = shop({ [ENFORCE]: 'baseline' });
const web = deployment('web', { container: { livenessProbe: { tcpSocket: { host: 'example.com', port: 80 } } } });

test.each([
  ['in the sync', [baseline], shop({}), { errors: RULE }],
  ['in the cluster', [], baseline, { errors: RULE }],
  ['that the sync lowers', [shop({ [ENFORCE]: 'privileged' })], baseline, { errors: [], warnings: [] }],
  ['that the sync leaves out', [shop({})], baseline, { errors: [], warnings: RULE }],
  ['of an older standard', [], shop({ [ENFORCE]: 'baseline', [`${ENFORCE}-version`]: 'v1.33' }), { errors: [] }],
  ['that only warns', [], shop({ 'pod-security.kubernetes.io/warn': 'baseline' }), { errors: [] }],
])('a Pod Security label %s', async (_, own, live, expected) => {
  const scratch = repo({ 'app/all.yaml': [...own, web], 'state.yaml': live });
  expect(await scratch.check({ state: 'state.yaml' })).toMatchObject(expected);
});
