import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { ARGO_CD } from '../../src/host/argocd.ts';
import { FLUX } from '../../src/host/flux.ts';
import { deployment, object } from '../support/objects.ts';
import { checkApp, repo } from '../support/repo.ts';
import { edited } from '../support/updates.ts';

const text = readFileSync(new URL('../e2e/fixtures/rich-objects.yaml', import.meta.url), 'utf8');
const valid = parseAllDocuments(text).map((document) => document.toJS());
const ofSchema = ({ findings }) => findings.filter(({ rule }) => rule === 'output.schema');

/** Each as an app of a cluster of its own. */
async function findingsFor(objects) {
  const files = Object.fromEntries(objects.map((it, index) => [`${index}/a.yaml`, it]));
  const report = await repo(files).check({
    apps: objects.map((_, index) => ({ paths: [`${index}`], cluster: `c${index}` })),
  });
  return report.apps.map(ofSchema);
}

test('valid objects of every kind pass', async () => {
  expect((await findingsFor(valid)).flat()).toEqual([]);
});

const MAIN = 'spec.containers.0';
const POD = 'spec.template.spec';
const SCHEMA = 'spec.versions.1.schema.openAPIV3Schema.properties.spec.properties';

/** A valid object, a field, a wrong value for it, and a part of the finding. */
const MISTAKES = [
  ['Pod/containers', `${MAIN}.volumeMounts.0.name`, 'scrach', 'the pod has no such volume'],
  ['Pod/containers', `${MAIN}.volumeDevices.0.name`, 'scratch', 'only a claim can be a block device'],
  ['Pod/containers', `${MAIN}.livenessProbe.exec`, { command: ['a'] }, 'must not be set beside exec'],
  ['Pod/containers', `${MAIN}.readinessProbe.tcpSocket.port`, '8080', 'Remove the quotes.'],
  ['Pod/containers', `${MAIN}.env.1.value`, 'a', 'must not be set beside valueFrom'],
  ['Pod/containers', `${MAIN}.env.1.valueFrom.fieldRef.fieldPath`, 'metadata.nam', 'to metadata.name.'],
  ['Pod/containers', `${MAIN}.securityContext.privileged`, true, 'is false, but privileged is true'],
  ['Pod/containers', 'spec.initContainers.1.restartPolicy', undefined, 'make this a sidecar'],
  ['Pod/containers', 'spec.initContainers.1.lifecycle.preStop.sleep.seconds', 60, 'grace period is 20 seconds'],
  ['Pod/containers', 'spec.hostNetwork', true, 'a network sysctl with hostNetwork'],
  ['Deployment/scheduling', 'spec.template.metadata.labels.track', 'beta', 'whose label track is "beta"'],
  ['Deployment/scheduling', 'spec.strategy.rollingUpdate.maxSurge', '0%', 'no pod could be replaced'],
  ['Deployment/scheduling', `${POD}.tolerations.1.value`, 'a', 'with the operator Exists'],
  ['Deployment/scheduling', `${POD}.topologySpreadConstraints.1.whenUnsatisfiable`, 'DoNotSchedule', 'repeats'],
  ['Deployment/scheduling', `${POD}.dnsConfig`, undefined, 'when dnsPolicy is None'],
  ['PodTemplate/volumes', 'template.spec.volumes.1.secret.defaultMode', 644, 'as in 0644'],
  ['ReplicationController/disks', `${POD}.volumes.11.iscsi.secretRef`, undefined, 'for CHAP'],
  ['DaemonSet/windows', `${POD}.securityContext.runAsUser`, 1, 'when os.name is windows'],
  ['StatefulSet/store', 'spec.volumeClaimTemplates.0.spec.resources', undefined, 'requests.storage is required'],
  ['Job/indexed', 'spec.successPolicy.rules.0.succeededIndexes', '0-5', 'below the 5 completions'],
  ['Job/indexed', `${POD}.restartPolicy`, 'OnFailure', 'must be Never beside a podFailurePolicy'],
  ['Job/manual', 'spec.manualSelector', false, 'unless manualSelector is true'],
  ['CronJob/nightly', 'spec.schedule', '0 0 3 * * *', 'five fields'],
  ['CronJob/nightly', 'spec.schedule', 'TZ=UTC 0 3 * * *', 'Move the zone to spec.timeZone.'],
  ['CronJob/nightly', 'spec.timeZone', 'PST', 'tz database'],
  ['Service/balancer', 'spec.ports.1.name', undefined, 'when there are several ports'],
  ['Service/balancer', 'spec.type', 'ClusterIP', 'when the type is ClusterIP'],
  ['EndpointSlice/external', 'endpoints.0.addresses', ['127.0.0.1'], 'loopback'],
  ['Ingress/web', 'spec.rules.0.host', 'https://example.com', 'no scheme or port'],
  ['NetworkPolicy/web', 'spec.egress.0.to.0.ipBlock.except', ['192.0.2.0/24'], 'inside 10.0.0.0/8'],
  ['HorizontalPodAutoscaler/web', 'spec.minReplicas', 6, 'but maxReplicas is 5'],
  ['PodDisruptionBudget/web', 'spec.minAvailable', 1, 'must not be set beside minAvailable'],
  ['RoleBinding/readers', 'subjects.0.apiGroup', 'rbac.authorization.k8s.io', 'for a ServiceAccount'],
  ['Secret/certificate', 'data', {}, 'needs the key tls.crt'],
  ['PersistentVolume/local', 'spec.nodeAffinity', undefined, 'for a local volume'],
  ['LimitRange/limits', 'spec.limits.1.max', { memroy: '1Gi' }, 'must be under cpu, memory'],
  ['Namespace/team', 'metadata.labels', { 'pod-security.kubernetes.io/enforce': 'strict' }, '"restricted"'],
  ['MutatingWebhookConfiguration/inject', 'webhooks.0.name', 'inject', 'three or more parts'],
  ['FlowSchema/agents', 'spec.rules.0.resourceRules.0.namespaces', [], 'unless clusterScope is true'],
  ['ResourceClaimTemplate/gpus', 'spec.spec.devices.config.0.requests', ['third'], 'no such request'],
  ['CustomResourceDefinition/gears.example.com', 'spec.versions.0.storage', true, 'exactly one'],
  ['CustomResourceDefinition/gears.example.com', `${SCHEMA}.teeth.default`, 100, 'at most 99'],
  ['CustomResourceDefinition/gears.example.com', `${SCHEMA}.tags.items`, undefined, 'for an array'],
];

test('a mistake is an error with a line, which says what is wrong', async () => {
  const mutants = MISTAKES.map(([name, field, value]) =>
    edited(
      valid.find(({ kind, metadata }) => `${kind}/${metadata.name}` === name),
      { [field]: value },
    ),
  );
  for (const [index, findings] of (await findingsFor(mutants)).entries()) {
    const [name, field, , expected] = MISTAKES[index];
    const said = findings
      .filter(({ severity, source }) => severity === 'error' && source.line > 0)
      .map((it) => `${it.message} ${it.remedy}`);
    expect.soft(said.join('\n'), `${name} ${field}`).toContain(expected);
  }
});

const on = (kubeVersion) => ({ destination: { kubeVersion } });
const statefulSet = (spec) => ({ ...deployment('web', spec), kind: 'StatefulSet' });
const twice = deployment('web', { container: { env: [{ name: 'A' }, { name: 'A' }] } });
const partial = object('apps/v1', 'Deployment', 'web', { spec: { replicas: 3 } });
const marked = edited(partial, {
  'metadata.annotations': { 'argocd.argoproj.io/sync-options': 'ServerSideApply=true' },
});
const ownUsers = deployment('web', { pod: { hostUsers: false, hostNetwork: true } });

test.each([
  ['a feature gate allows it', object('v1', 'Service', '1web', { spec: { clusterIP: 'None' } }), {}, ['warning']],
  ['the server drops it', deployment('web', { container: { restartPolicy: 'always' } }), {}, ['warning']],
  ['a ban in this release', ownUsers, on('1.34.1'), ['error']],
  ['a ban that a later release may lift', ownUsers, on('1.36.0'), ['warning']],
  [
    'a contradiction in a later release',
    deployment('web', { selector: { matchLabels: { a: 'b' } } }),
    on('1.36.0'),
    ['error'],
  ],
  ['a rule that the destination has', statefulSet({ serviceName: 'a.b' }), on('1.33.0'), ['error']],
  ['a rule that came after the destination', statefulSet({ serviceName: 'a.b' }), on('1.32.0'), []],
  ['a repeated key under Flux', twice, { host: FLUX }, ['error']],
  ['a repeated key under client-side apply', twice, { host: ARGO_CD, syncOptions: {} }, []],
  ['a repeated key under any host', twice, {}, ['warning']],
  ['a partial object', partial, {}, ['error', 'error']],
  ['a partial object for server-side apply', marked, {}, ['warning', 'warning']],
])('the severity of %s', async (_, manifest, options, severities) => {
  expect(ofSchema(await checkApp(manifest, undefined, options)).map(({ severity }) => severity)).toEqual(severities);
});

test.each([
  ['a partial object that is there', marked, deployment('web'), []],
  ['a partial object that is not', marked, deployment('other'), ['error', 'error']],
  [
    'a value that only a new object may not have',
    statefulSet({ serviceName: 'a.b' }),
    statefulSet({ serviceName: 'a.b' }),
    ['warning'],
  ],
])('state decides on %s', async (_, manifest, live, severities) => {
  const report = await repo({ 'app/a.yaml': manifest, 'state.yaml': live }).check({ state: 'state.yaml' });
  expect(ofSchema(report).map(({ severity }) => severity)).toEqual(severities);
});
