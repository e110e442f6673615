import { toYamlStream } from '../../src/emit/serialise.ts';
import { argoApp, gitRepo } from '../fleet/support.ts';
import { autoscaler, config, deployment } from './objects.ts';

const TEAMS = {
  shop: ['cart', 'catalog', 'orders', 'storefront'],
  payments: ['checkout', 'ledger', 'refunds'],
  search: ['indexer', 'query'],
  logistics: ['routing', 'tracking'],
};
const HARDENED = { runAsNonRoot: true, allowPrivilegeEscalation: false, readOnlyRootFilesystem: true };
const policyObject = (apiVersion, kind, name, spec) => ({ apiVersion, kind, metadata: { name }, spec });
const quota = (name, cpu, memory, pods) =>
  policyObject('presync.dev/v1', 'Quota', name, {
    scope: name === 'payments' ? 'team' : 'namespace',
    namespaces: [name],
    hard: { 'requests.cpu': cpu, 'requests.memory': memory, pods },
  });

function workload(name, namespace, { replicas = 3, securityContext = HARDENED, memory = '512Mi', image, pod } = {}) {
  const resources = { requests: { cpu: '500m', memory: '512Mi' }, limits: { memory } };
  const container = { image: image ?? `registry.example.com/${name}:1.0`, resources, securityContext };
  return toYamlStream([deployment(name, { replicas, container, pod, metadata: { namespace } })]);
}

/** A repository with something for every part of the HTML report, which is also the README's picture. */
export function demoFleet() {
  const scratch = gitRepo({
    '.presync/policy.yaml': [
      config({
        waivers: [
          {
            rule: 'persona.run-as-non-root',
            app: 'ledger',
            owner: 'payments',
            reason: 'vendor image',
            expires: '2999-03-01',
          },
          {
            rule: 'cluster.pod-security',
            app: 'tracking',
            owner: 'logistics',
            reason: 'node agent',
            expires: '2998-06-01',
          },
        ],
      }),
      policyObject('dorgu.io/v1', 'ClusterPersona', 'all', {
        name: 'all',
        policies: { security: { enforceNonRoot: false, podSecurityStandard: 'baseline' } },
      }),
      policyObject('dorgu.io/v1', 'ApplicationPersona', 'all', {
        ...{ name: '*', type: 'api', scaling: { minReplicas: 2 }, policies: { security: {} } },
        resources: { limits: { memory: '2Gi' } },
      }),
      quota('shop', '12', '16Gi', 40),
      quota('payments', '6', '12Gi', 30),
      quota('search', '12', '24Gi', 30),
    ],
    '.presync/state/payments.yaml': workload('settlement', 'payments', { replicas: 2 }),
  });
  const change = (name, namespace, options) =>
    scratch.write({ [`apps/${name}/deployment.yaml`]: workload(name, namespace, options) });
  for (const [namespace, names] of Object.entries(TEAMS)) {
    for (const name of names) {
      scratch.write({ [`argocd/${name}.yaml`]: argoApp(name, { destination: { name: 'in-cluster', namespace } }) });
      change(name, namespace);
    }
  }
  scratch.write({ 'apps/storefront/hpa.yaml': autoscaler('storefront', 4, 12) });
  for (const name of ['cart', 'catalog']) change(name, 'shop', { securityContext: {} });
  change('indexer', 'search', { replicas: 1, memory: '8Gi' });
  change('ledger', 'payments', { securityContext: { ...HARDENED, runAsNonRoot: undefined } });
  change('tracking', 'logistics', { pod: { hostNetwork: true } });
  scratch.write({ '.presync/baseline.yaml': scratch.plugin(['baseline', '--all']).stdout });
  change('checkout', 'payments', { replicas: 6 });
  change('orders', 'shop', { replicas: 1, pod: { hostPID: true } });
  return scratch;
}
