import { expect, it } from 'vitest';
import { admissionPolicy, resourceRule } from '../support/admission.ts';
import { config, configMap, deployment, object } from '../support/objects.ts';
import { checkApp } from '../support/repo.ts';

const metadata = { namespace: 'bank' };
const web = deployment('web', { metadata });
const counts = object('v1', 'ResourceQuota', 'counts', { metadata, spec: { hard: { pods: '9', configmaps: '9' } } });
const requiring = (rule, namespace) =>
  config({ require: [rule] }, { annotations: { 'presync.dev/for-namespaces': namespace } });

it.each([
  ['quota.resource-quota', web, counts],
  ['output.schema', object('example.com/v1', 'Widget', 'w', { metadata }), []],
  ['output.unknown-kind', object('example.com/v1', 'Widget', 'w', { metadata }), []],
  ['custom.old', web, admissionPolicy('old', 'oldObject == null')],
  ['custom.pods', web, admissionPolicy('pods', 'true', { match: { resourceRules: [resourceRule('pods')] } })],
])("%s is required by the object's own namespace, not by the destination", async (rule, app, policy) => {
  expect((await checkApp(app, [policy, requiring(rule, 'bank')].flat())).errors).toEqual(['policy.unchecked']);
  expect((await checkApp(app, [policy, requiring(rule, 'shop')].flat())).errors).toEqual([]);
});

it('says once that a quota lacks state, however many keys it has', async () => {
  const { notChecked } = await checkApp([web, configMap('settings', metadata)], counts);
  expect(notChecked.filter(({ rule }) => rule.startsWith('quota.')).map(({ reason }) => reason)).toEqual([
    'ResourceQuota counts: what others use is unknown without --state or --live.',
  ]);
});
