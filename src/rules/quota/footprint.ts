import { isClaimKey, isDeviceClassKey, isPodKey } from '../../api/quota-keys.ts';
import { isObject, listAt, objectAt, stringAt, valueAt } from '../../kube/json.ts';
import { CLAIM, POD, SERVICE } from '../../kube/kinds.ts';
import { describeObject, identityOf, isKind, type KubeObject } from '../../kube/object.ts';
import { pathsRead, recording } from '../../kube/unknown-reads.ts';
import { hasUnreadablePods, type PodTemplate, podOf, workloadKindOf } from '../../kube/workload.ts';
import { describeUnknown } from '../unknown.ts';
import { type Amounts, ONE, readAmounts } from './amounts.ts';
import { type Charge, counter, type Footprint, type Gap, ONCE, type Site, WORKLOADS } from './charge.ts';
import { claimFootprint } from './claims.ts';
import { podCharge, sizePod } from './pod.ts';
import { isFinished, isObserved } from './progress.ts';
import { countAt, exactly, jobCount, type PodCount, paceOf, replicaCount, withSurge } from './replicas.ts';
import { podTraits } from './scopes.ts';
import { changesTemplate } from './template-change.ts';

const UNCOUNTED_DEVICES: Gap = { affects: isDeviceClassKey, reason: 'claimed devices are not counted' };

const isServiceKey = (key: string): boolean => key.startsWith('services.');
const isWorkloadKey = (key: string): boolean =>
  isPodKey(key) || isClaimKey(key) || [WORKLOADS, 'count/replicasets.apps', 'count/jobs.batch'].includes(key);

function serviceUnit(service: KubeObject): Amounts {
  const type = stringAt(service.spec, 'type');
  const ports = listAt(service.spec, 'ports').filter(isObject);
  const allocates = type === 'NodePort' || valueAt(service.spec, 'allocateLoadBalancerNodePorts') !== false;
  const nodePorts =
    type === 'NodePort' || type === 'LoadBalancer' ? ports.filter((port) => allocates || port.nodePort) : [];
  return new Map([
    ['services.loadbalancers', type === 'LoadBalancer' ? ONE : 0n],
    ['services.nodeports', BigInt(nodePorts.length) * ONE],
  ]);
}

/** A hook runs again at each sync, and a changed Job can only be replaced. Applying any other again starts nothing. */
function runsAgain(object: KubeObject, live: KubeObject): boolean {
  const isHook = ['argocd.argoproj.io/hook', 'helm.sh/hook'].some((key) =>
    stringAt(object.metadata, 'annotations', key),
  );
  return object !== live && (isHook || (object.kind === 'Job' && changesTemplate(object, live)));
}

/** What `measure` gives, unless it reads a value that is not known: then nothing, and a gap in these keys. */
function unlessUnknown(affects: Gap['affects'], measure: () => Footprint): Footprint {
  const { value, reads } = recording(measure);
  const [read] = reads.size > 0 ? pathsRead(reads) : [];
  if (!read) return value;
  const reason = `the charge of ${describeObject(read[0])} depends on ${describeUnknown(...read)}`;
  return { charges: [], gaps: [{ affects, reason, reads }] };
}

function joined(parts: readonly Footprint[]): Footprint {
  const pod = parts.find((part) => part.pod)?.pod;
  return { charges: parts.flatMap((part) => part.charges), gaps: parts.flatMap((part) => part.gaps), pod };
}

/** Nothing for a DaemonSet on an unknown number of nodes. */
function podCountOf(workload: KubeObject, site: Site, live: KubeObject | undefined): PodCount | undefined {
  const run = live && !runsAgain(workload, live) ? live : undefined;
  if (run && isFinished(run)) return exactly(0n);
  switch (workload.kind) {
    case 'Pod':
      return ONCE;
    case 'Job':
      return exactly(jobCount(objectAt(workload.spec), countAt(run, 'status', 'succeeded')));
    case 'CronJob':
      return exactly(
        valueAt(workload.spec, 'suspend') === true ? 0n : jobCount(objectAt(workload.spec, 'jobTemplate', 'spec')),
      );
    case 'DaemonSet': {
      const nodes = countAt(live, 'status', 'desiredNumberScheduled') ?? site.facts.nodes;
      return nodes === undefined ? undefined : exactly(nodes);
    }
    default: {
      const replicas = (object: KubeObject | undefined): bigint | undefined => countAt(object, 'spec', 'replicas');
      return replicaCount(replicas(workload), site.scalers.get(identityOf(workload)) ?? [], replicas(live));
    }
  }
}

/** The ReplicaSets and Jobs that a workload makes, and keeps as history. */
function historyCharges(workload: KubeObject, pods: PodCount): Charge[] {
  const limit = (field: string, otherwise: bigint): bigint => countAt(workload.spec, field) ?? otherwise;
  if (workload.kind === 'Deployment' || workload.kind === 'Rollout') {
    return [counter('count/replicasets.apps', { ...ONCE, most: limit('revisionHistoryLimit', 10n) + 2n })];
  }
  if (workload.kind !== 'CronJob' || pods.most === 0n) return [];
  const kept = limit('successfulJobsHistoryLimit', 3n) + limit('failedJobsHistoryLimit', 1n);
  return [counter('count/jobs.batch', { ...ONCE, most: kept + 1n })];
}

/** A pod that the API server has stored already carries its defaults, injected containers and overhead. */
function isAdmitted(object: KubeObject, live: KubeObject | undefined): boolean {
  return object === live && isKind(object, POD) && isObserved(object) && object.metadata.uid !== undefined;
}

function podFootprint(
  workload: KubeObject,
  template: PodTemplate,
  count: PodCount,
  { facts, limits, admitted }: Site & { readonly admitted: boolean },
): Footprint {
  const sized = admitted ? sizePod(template) : sizePod(template, limits.defaults, facts.injectedInto(template));
  const runtime = stringAt(template.spec, 'runtimeClassName');
  const written = objectAt(template.spec, 'overhead');
  // Admission refuses an overhead that is not the class's, so a written one says nothing new.
  const overhead = runtime && !admitted ? facts.overheadOf(runtime) : (written ?? {});
  const reason = `the overhead of RuntimeClass ${runtime} is in neither state nor Config.spec.quota.podOverhead`;

  const usesDevices = listAt(template.spec, 'resourceClaims').length > 0;
  const traits = podTraits(sized, admitted ? undefined : facts.defaultPriorityClass);
  return {
    charges: [
      {
        per: 'pod',
        unit: podCharge(sized, readAmounts(overhead ?? written)),
        traits,
        count: withSurge(workload, count),
      },
    ],
    gaps: [...(overhead ? [] : [{ affects: isPodKey, reason }]), ...(usesDevices ? [UNCOUNTED_DEVICES] : [])],
    pod: { sized, traits, count, pace: paceOf(workload, count.current) },
  };
}

function workloadFootprints(workload: KubeObject, template: PodTemplate, site: Site, live?: KubeObject): Footprint[] {
  const known = podCountOf(workload, site, live);
  const count = known ?? ONCE;
  const pods = unlessUnknown(isPodKey, () =>
    podFootprint(workload, template, count, { ...site, admitted: isAdmitted(workload, live) }),
  );
  const charges = [...historyCharges(workload, count), counter(WORKLOADS, exactly(count.most > 0n ? 1n : 0n))];
  if (workload.kind === 'Pod' && count.most === 0n) {
    charges.push({ ...counter('count/pods', ONCE), traits: pods.pod?.traits });
  }
  const claimants = workload.kind === 'Pod' ? ONCE : withSurge(workload, count);
  const reason = `${describeObject(workload)} is counted as one pod, because Config.spec.quota.nodes is not set`;
  return [
    pods,
    unlessUnknown(isClaimKey, () => claimFootprint(workload, claimants, site, live)),
    { charges, gaps: known ? [] : [{ affects: isPodKey, reason }] },
  ];
}

/** `live` is the object's namesake in state, or the object itself if that is where it is from. */
export function footprintOf(object: KubeObject, site: Site, live?: KubeObject): Footprint {
  if (isKind(object, CLAIM)) return unlessUnknown(isClaimKey, () => claimFootprint(object, ONCE, site, live));
  const charges = isKind(object, POD) ? [] : site.facts.countKeysOf(object).map((key) => counter(key, ONCE));
  const gaps: Gap[] = [];
  if (isKind(object, SERVICE)) {
    const ports = (): Footprint => ({ charges: [{ per: 'object', unit: serviceUnit(object), count: ONCE }], gaps: [] });
    return joined([{ charges, gaps }, unlessUnknown(isServiceKey, ports)]);
  }
  const template = podOf(object);
  if (template) {
    const pods = unlessUnknown(isWorkloadKey, () => joined(workloadFootprints(object, template, site, live)));
    return joined([{ charges, gaps }, pods]);
  }
  if (object.kind === 'ResourceClaim') gaps.push(UNCOUNTED_DEVICES);
  if (workloadKindOf(object)) charges.push(counter(WORKLOADS, ONCE));
  if (object !== live && hasUnreadablePods(object)) {
    gaps.push({ affects: isPodKey, reason: `the pods of ${describeObject(object)} cannot be told from its manifest` });
  }
  return { charges, gaps };
}
