import { formatPath, listAt, numberAt, objectAt, stringAt, valueAt } from '../json.ts';
import type { Difference } from './difference.ts';
import { type RefusedChange, refusedAt, UNSURE, type Update } from './update.ts';

const GENERATED_LABEL = /^(?:batch\.kubernetes\.io\/)?(?:job-name|controller-uid)$/;
const SCHEDULING = /^spec\.(?:nodeSelector|tolerations|schedulingGates|affinity\.nodeAffinity)\b/;
const LATER_RELEASE = 'Later releases of Kubernetes let more of a suspended Job change.';

function isGeneratedLabel({ path, is }: Difference): boolean {
  return is === undefined && GENERATED_LABEL.test(String(path.at(-1)));
}

export function statefulSetChanges(update: Update): RefusedChange[] {
  // The server fills these in.
  const except = ({ path }: Difference): boolean => ['apiVersion', 'kind', 'status'].includes(String(path[3]));
  return [
    ...['spec.selector', 'spec.serviceName', 'spec.podManagementPolicy'].flatMap((name) => update.fixed(name)),
    ...update.fixed('spec.volumeClaimTemplates', { except }),
  ].map((change) => ({
    ...change,
    remedy: 'delete it with --cascade=orphan before the sync, which keeps its pods and claims.',
  }));
}

function jobTemplateChanges(update: Update): RefusedChange[] {
  const isSuspended = valueAt(update.before, 'spec', 'suspend') === true;
  const isWaiting = isSuspended && valueAt(update.before, 'status', 'startTime') === undefined;
  return update.fixed('spec.template', {
    leftOut: 'unsure',
    except: (it) =>
      isGeneratedLabel(it) ||
      (isWaiting && (it.path[2] === 'metadata' || SCHEDULING.test(formatPath(it.path.slice(2))))),
    doubt: isSuspended && update.facts.isNewer ? LATER_RELEASE : undefined,
  });
}

function completionChanges(update: Update): RefusedChange[] {
  const spec = objectAt(update.after, 'spec') ?? {};
  const isElastic = spec.completionMode === 'Indexed';
  if (isElastic && spec.completions === spec.parallelism) return [];
  const changes = update.fixed('spec.completions', {
    leftOut: numberAt(update.before, 'spec', 'completions') === 1 ? 'kept' : 'unsure',
  });
  return isElastic ? changes.map((it) => ({ ...it, remedy: 'set parallelism to the same number.' })) : changes;
}

export function jobChanges(update: Update): RefusedChange[] {
  const fields = ['completionMode', 'podFailurePolicy', 'successPolicy', 'backoffLimitPerIndex'];
  const changes = [
    ...update.fixed('spec.selector', { except: isGeneratedLabel }),
    ...jobTemplateChanges(update),
    ...completionChanges(update),
    ...fields.flatMap((name) => update.fixed(`spec.${name}`)),
    ...update.fixed('spec.managedBy', { leftOut: 'kept' }),
  ];
  if (valueAt(update.before, 'spec', 'ttlSecondsAfterFinished') === undefined) return changes;
  return changes.map((it) => ({ ...it, doubt: 'Its ttlSecondsAfterFinished may have deleted it by then.' }));
}

function mayChangeInPod({ before, isStored }: Update, { path, was, is }: Difference): boolean {
  const [, field, , member] = path;
  if (field === 'containers' || field === 'initContainers') {
    // A manifest lacks the requests that the pod got from its limits or from a LimitRange.
    return member === 'image' || (member === 'resources' && was === undefined && !isStored);
  }
  if (field === 'schedulingGates') return is === undefined;
  if (field === 'activeDeadlineSeconds') return was === undefined || Number(is) < Number(was);
  const isGated = listAt(before, 'spec', 'schedulingGates').length > 0;
  return isGated && (field === 'affinity' || (field === 'nodeSelector' && was === undefined));
}

function tolerationChanges({ before, after, isStored, facts }: Update): RefusedChange[] {
  const [was = [], is = []] = [before, after].map((pod) =>
    listAt(pod, 'spec', 'tolerations').map((it) =>
      ['key', 'operator', 'value', 'effect'].map((key) => stringAt(it, key)).join(' '),
    ),
  );
  const kept = new Set(is);
  // Admission gives every pod those of Kubernetes' own taints, and some pods more.
  if (facts.isPartial || was.every((it) => kept.has(it) || it.startsWith('node.kubernetes.io/'))) return [];
  const message = 'spec.tolerations loses or changes an item, but a Pod can only gain tolerations.';
  return refusedAt('spec.tolerations', { message, doubt: isStored ? UNSURE : undefined });
}

export function podChanges(update: Update): RefusedChange[] {
  const fields = new Set([update.after, update.before].flatMap((pod) => Object.keys(objectAt(pod, 'spec') ?? {})));
  const except = (difference: Difference): boolean => mayChangeInPod(update, difference);
  return [...fields].flatMap((name) =>
    name === 'tolerations' ? tolerationChanges(update) : update.fixed(`spec.${name}`, { leftOut: 'kept', except }),
  );
}
