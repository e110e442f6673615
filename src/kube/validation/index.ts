import type { Path } from '../json.ts';
import type { KubeObject } from '../object.ts';
import { preparedKind } from '../schema/prepared.ts';
import type { SchemaProblem } from '../schema/problem.ts';
import type { Check, KindChecks } from './checks.ts';
import { Field } from './field.ts';
import { checkMetadata } from './metadata.ts';

/** Each file, with the kinds that it checks. */
const FILES: readonly (readonly [string, () => Promise<{ readonly KINDS: KindChecks }>])[] = [
  ['Pod PodTemplate ReplicationController ReplicaSet Deployment DaemonSet StatefulSet', () => import('./workloads.ts')],
  ['Job CronJob', () => import('./jobs.ts')],
  ['Service', () => import('./service.ts')],
  ['Endpoints EndpointSlice', () => import('./endpoints.ts')],
  ['Ingress IngressClass', () => import('./ingress.ts')],
  ['NetworkPolicy', () => import('./network-policy.ts')],
  ['HorizontalPodAutoscaler', () => import('./autoscaler.ts')],
  ['PodDisruptionBudget', () => import('./disruption-budget.ts')],
  ['Role ClusterRole RoleBinding ClusterRoleBinding', () => import('./rbac.ts')],
  ['ConfigMap Secret', () => import('./data.ts')],
  ['PersistentVolumeClaim PersistentVolume StorageClass VolumeAttributesClass CSIDriver', () => import('./storage.ts')],
  ['Namespace PriorityClass RuntimeClass Lease APIService', () => import('./cluster.ts')],
  [
    'ValidatingWebhookConfiguration MutatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding',
    () => import('./admission.ts'),
  ],
  ['DeviceClass ResourceClaim ResourceClaimTemplate', () => import('./devices.ts')],
  ['FlowSchema PriorityLevelConfiguration', () => import('./flow-control.ts')],
  ['CustomResourceDefinition', () => import('./crd.ts')],
];

/** Loads the checks of the built-in kinds among these objects, and no others. */
export async function checksFor(objects: readonly KubeObject[]): Promise<KindChecks> {
  const wanted = new Set(objects.filter((it) => preparedKind(it.apiVersion, it.kind)).map(({ kind }) => kind));
  const needed = FILES.filter(([kinds]) => kinds.split(' ').some((kind) => wanted.has(kind)));
  const files = await Promise.all(needed.map(([, load]) => load()));
  return Object.assign({}, ...files.map(({ KINDS }) => KINDS));
}

/** Leaves out what only follows from a value that could not be decoded, as checks take that for an absent one. */
function withoutEchoes(problems: SchemaProblem[], decoding: readonly SchemaProblem[]): SchemaProblem[] {
  const keyOf = (path: Path): string => JSON.stringify(path);
  const undecoded = new Set(decoding.map(({ path }) => keyOf(path)));
  const misspeltIn = new Set(
    decoding.filter(({ type }) => type === 'unknown-field').map(({ path }) => keyOf(path.slice(0, -1))),
  );
  return problems.filter(({ type, path }) => {
    if (type === 'missing-field' && misspeltIn.has(keyOf(path))) return false;
    return !path.some((_, index) => undecoded.has(keyOf(path.slice(0, index + 1))));
  });
}

export interface Validation {
  /** That of its kind, if that is built in. */
  readonly check?: Check;
  readonly hasSchema: boolean;
  /** What is wrong with its fields and their types. */
  readonly decoding: readonly SchemaProblem[];
}

/** What the API server refuses in an object once it has decoded it. */
export function validate(object: KubeObject, { check, hasSchema, decoding }: Validation): SchemaProblem[] {
  const problems: SchemaProblem[] = [];
  const root = new Field(object, (problem) => problems.push(problem));
  checkMetadata(root, object, hasSchema);
  check?.(root);
  return problems.length > 0 && decoding.length > 0 ? withoutEchoes(problems, decoding) : problems;
}
