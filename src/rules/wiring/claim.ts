import { listAt, objectAt, stringAt, valueAt } from '../../kube/json.ts';
import { CLAIM } from '../../kube/kinds.ts';
import { describeObject, type KubeObject } from '../../kube/object.ts';
import { type PodTemplate, podOf, runsToCompletion, workloadKindOf } from '../../kube/workload.ts';
import type { Finding } from '../../report/finding.ts';
import { fieldToEdit, findingAt, type Resource } from '../../source/resource.ts';
import type { State } from '../../state/world.ts';
import { appliedResources, findApplied } from '../applied.ts';
import { cached } from '../collections.ts';
import { jobCount, paceOf } from '../quota/replicas.ts';
import { type Reference, referencesOf } from '../reference/references.ts';
import type { App, AppRule } from '../rule.ts';
import { replicasOf } from './scale.ts';

const HOSTNAME = 'kubernetes.io/hostname';
const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
/** A volume on one node draws all of its pods there, and NFS does not enforce the mode. */
const SHAREABLE_CLASS = /local|host-?path|nfs|topolvm|lvm|zfs/i;
const VOLUME = { group: '', kind: 'PersistentVolume' };

type Mode = 'ReadWriteOnce' | 'ReadWriteOncePod';

/** How a workload comes to have several pods at once. */
interface Crowd {
  readonly cause: string;
  readonly remedy: string;
}

function isShareable(claim: KubeObject, app: App): boolean {
  const volume = findApplied(app, VOLUME, undefined, stringAt(claim.spec, 'volumeName') ?? '')?.object;
  const isSimple = ['local', 'hostPath', 'nfs'].some((source) => objectAt(volume?.spec, source));
  return isSimple || SHAREABLE_CLASS.test(stringAt(claim.spec, 'storageClassName') ?? '');
}

function exclusiveModeOf(claim: KubeObject, app: App): Mode | undefined {
  const modes = listAt(claim.spec, 'accessModes');
  if (modes.includes('ReadWriteOncePod')) return 'ReadWriteOncePod';
  const isExclusive = modes.length > 0 && modes.every((mode) => mode === 'ReadWriteOnce');
  return isExclusive && !isShareable(claim, app) ? 'ReadWriteOnce' : undefined;
}

/** Pods of one node can share a ReadWriteOnce volume. */
function keepsToOneNode({ spec }: PodTemplate): boolean {
  const nodeTerms = listAt(spec, 'affinity', 'nodeAffinity', REQUIRED, 'nodeSelectorTerms').flatMap((term) =>
    listAt(term, 'matchExpressions'),
  );
  return (
    stringAt(spec, 'nodeName') !== undefined ||
    valueAt(spec, 'nodeSelector', HOSTNAME) !== undefined ||
    nodeTerms.some((term) => stringAt(term, 'key') === HOSTNAME && stringAt(term, 'operator') === 'In') ||
    listAt(spec, 'affinity', 'podAffinity', REQUIRED).some((term) => stringAt(term, 'topologyKey') === HOSTNAME)
  );
}

function crowdOf(workload: Resource, app: App): Crowd | undefined {
  const { object } = workload;
  const { kind } = object;
  const own = 'give each pod a claim of its own, or use a ReadWriteMany claim.';
  if (kind === 'DaemonSet') return { cause: 'runs a pod on every node', remedy: `Use a hostPath, ${own}` };
  const job = kind === 'CronJob' ? objectAt(object.spec, 'jobTemplate', 'spec') : objectAt(object.spec);
  const most = workloadKindOf(object)?.replicated ? replicasOf(object, app).most : kind === 'Pod' ? 1n : jobCount(job);
  if (most > 1n) return { cause: `runs up to ${most} pods`, remedy: `Run one pod, ${own}` };
  if (paceOf(object, most)?.unavailable !== 0n) return undefined;
  const remedy =
    kind === 'Deployment'
      ? `Set ${fieldToEdit(workload, ['spec', 'strategy', 'type'])} to Recreate.`
      : 'Let the old pod stop first, with maxUnavailable: 1.';
  return { cause: 'keeps its old pod during an update until the new one is ready', remedy };
}

/** A workload's use of a claim that only one pod, or one node, can mount. */
interface Mount {
  readonly workload: Resource;
  readonly reference: Reference;
  readonly claim: KubeObject;
  readonly mode: Mode;
  readonly isOwn: boolean;
  /** Its pods stay on one node, where they can share the volume. */
  readonly isPinned: boolean;
  /** It has pods for good. */
  readonly holds: boolean;
}

function mountsOf(workload: Resource, app: App, state: State): Mount[] {
  const { object } = workload;
  const { namespace } = object.metadata;
  const references = referencesOf(object).filter(({ type }) => type === CLAIM);
  const pod = references.length > 0 && podOf(object);
  if (!pod) return [];
  const holds = !runsToCompletion(object, pod) && replicasOf(object, app).most > 0n;
  return [...new Map(references.map((it) => [it.name, it])).values()].flatMap((reference) => {
    const own = findApplied(app, CLAIM, namespace, reference.name)?.object;
    const lookup = state.after.get(CLAIM, namespace, reference.name);
    const claim = own ?? (lookup.status === 'found' ? lookup.object : undefined);
    const mode = claim && exclusiveModeOf(claim, app);
    if (!claim || !mode) return [];
    const isPinned = mode === 'ReadWriteOnce' && keepsToOneNode(pod);
    return { workload, reference, claim, mode, isOwn: own !== undefined, isPinned, holds };
  });
}

function sharingWith(holder: Mount | undefined, mount: Mount): Crowd | undefined {
  if (!holder || holder === mount || holder.isPinned) return undefined;
  return {
    cause: `shares it with ${describeObject(holder.workload.object)}`,
    remedy: 'Give each workload a claim of its own, or use a ReadWriteMany claim.',
  };
}

function claimFinding({ workload, reference, mode, isOwn }: Mount, { cause, remedy }: Crowd): Finding {
  const effect = mode === 'ReadWriteOnce' ? 'A pod on another node could not mount it' : 'A second pod could not start';
  return findingAt(workload, reference.path, {
    rule: 'wiring.claim',
    message: `Claim ${reference.name} is ${mode}, but this ${workload.object.kind} ${cause}. ${effect}.`,
    remedy,
    ...(!isOwn && { volatile: true }),
  });
}

export const claims: AppRule = {
  scope: 'app',
  ids: ['wiring.claim'],
  *check(app, { state }) {
    const holders = new Map<KubeObject, Mount>();
    for (const mount of appliedResources(app).flatMap((workload) => mountsOf(workload, app, state))) {
      const holder = mount.holds ? cached(holders, mount.claim, () => mount) : undefined;
      const crowd = !mount.isPinned && (crowdOf(mount.workload, app) ?? sharingWith(holder, mount));
      if (crowd) yield claimFinding(mount, crowd);
    }
  },
};
