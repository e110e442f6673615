import { isPodKey } from '../../api/quota-keys.ts';
import { stringAt } from '../../kube/json.ts';
import {
  AUTOSCALER,
  CLAIM,
  CONFIG_MAP,
  DEPLOYMENT,
  LIMIT_RANGE,
  NAMESPACE,
  RESOURCE_QUOTA,
  SECRET,
  SERVICE,
  STORAGE_CLASS,
} from '../../kube/kinds.ts';
import { type GroupKind, isKind, type KubeObject } from '../../kube/object.ts';
import { podOf, workloadKindOf } from '../../kube/workload.ts';
import { type Extent, stateOf } from '../../state/world.ts';
import type { App } from '../rule.ts';
import { type Account, ClusterAccounts } from './accounts.ts';
import { isPattern } from './allowances.ts';
import { claimTemplatesOf } from './claims.ts';
import { PRIORITY_CLASS, RUNTIME_CLASS } from './facts.ts';

/** Asking for one workload kind is asking for all. */
const FOR_PODS: readonly GroupKind[] = [DEPLOYMENT, AUTOSCALER, LIMIT_RANGE];

/** A quota may be in the cluster alone, so whatever it could charge the app for is read along with it. */
function* extentsOfObject(object: KubeObject): Generator<Extent> {
  const { namespace } = object.metadata;
  if (!namespace) return;
  const hasClaims = claimTemplatesOf(object).length > 0;
  const types = [
    RESOURCE_QUOTA,
    ...(workloadKindOf(object) || isKind(object, AUTOSCALER) ? FOR_PODS : []),
    ...(hasClaims ? [CLAIM, LIMIT_RANGE] : []),
    ...[SERVICE, CONFIG_MAP, SECRET].filter((type) => isKind(object, type)),
  ];
  for (const type of types) yield { ...type, namespace };
  const pod = podOf(object);
  if (stringAt(pod?.spec, 'runtimeClassName')) yield RUNTIME_CLASS;
  if (pod && !stringAt(pod.spec, 'priorityClassName')) yield PRIORITY_CLASS;
  if (hasClaims) yield STORAGE_CLASS;
}

function* extentsOfAccount(account: Account, cluster: ClusterAccounts): Generator<Extent> {
  const { caps, pendingCaps, span } = account.allowance;
  const keys = [...caps, ...pendingCaps].map(({ key }) => key);
  const types = keys
    .flatMap((key) => cluster.kindBehind(key) ?? [])
    .flatMap((type) => (type === DEPLOYMENT ? FOR_PODS : [type]));
  const namespaces = span?.globs.some(isPattern) ? [undefined] : cluster.namespacesOf(account);
  for (const type of new Set(types)) for (const namespace of namespaces) yield { ...type, namespace };
  // Its annotations can ask for injected containers.
  if (keys.some(isPodKey)) yield NAMESPACE;
}

/** What a live read must list for the quota rules. */
export function* quotaExtents(apps: readonly App[]): Generator<Extent> {
  const objects = apps.flatMap(({ resources }) => resources.map(({ object }) => object));
  for (const object of objects) yield* extentsOfObject(object);
  const cluster = new ClusterAccounts(apps, { state: stateOf(undefined, objects), now: 0, usage: [] });
  for (const account of cluster.accounts) yield* extentsOfAccount(account, cluster);
}
