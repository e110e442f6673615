import { APP, CATALOG, CATALOG_ENTRY, CATALOG_NAMESPACES } from '../api/giantswarm.ts';
import { APPLICATION_PERSONA } from '../api/persona.ts';
import {
  AUTOSCALER,
  CLAIM,
  CONFIG_MAP,
  LIMIT_RANGE,
  NAMESPACE,
  RESOURCE_QUOTA,
  SECRET,
  SERVICE,
  SERVICE_ACCOUNT,
  STORAGE_CLASS,
} from '../kube/kinds.ts';
import type { GroupKind } from '../kube/object.ts';
import { WORKLOAD_KINDS } from '../kube/workload.ts';
import type { Extent } from './world.ts';

const PER_NAMESPACE: readonly GroupKind[] = [
  ...WORKLOAD_KINDS,
  AUTOSCALER,
  CLAIM,
  CONFIG_MAP,
  SECRET,
  SERVICE,
  SERVICE_ACCOUNT,
  LIMIT_RANGE,
  RESOURCE_QUOTA,
  APPLICATION_PERSONA,
];

const CLUSTER_SCOPED: readonly GroupKind[] = [
  NAMESPACE,
  { group: 'node.k8s.io', kind: 'RuntimeClass' },
  { group: 'scheduling.k8s.io', kind: 'PriorityClass' },
  STORAGE_CLASS,
];

/** What the built-in rules can ask about apps in these namespaces, or in all. */
export function snapshotExtents(namespaces: readonly string[] | undefined, more: readonly GroupKind[] = []): Extent[] {
  const within = (types: readonly GroupKind[], places: readonly (string | undefined)[]): Extent[] =>
    types.flatMap(({ group, kind }) => places.map((namespace) => ({ group, kind, namespace })));
  return [
    ...within([...PER_NAMESPACE, ...more], namespaces ?? [undefined]),
    ...CLUSTER_SCOPED,
    // An App's catalog and its namesakes can be anywhere. The named namespaces serve when the whole list is denied.
    ...within([APP], [undefined, ...(namespaces ?? [])]),
    ...within([CATALOG, CATALOG_ENTRY], [undefined, ...CATALOG_NAMESPACES, ...(namespaces ?? [])]),
  ];
}
