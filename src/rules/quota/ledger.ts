import { listAt, numberAt, stringAt, valueAt } from '../../kube/json.ts';
import { CLAIM, POD } from '../../kube/kinds.ts';
import {
  type GroupKind,
  groupKindOf,
  identityOf,
  isKind,
  type KubeObject,
  nameOf,
  type ObjectRef,
  refOf,
} from '../../kube/object.ts';
import { parseTime } from '../../kube/time.ts';
import { WORKLOAD_KINDS, workloadKindOf } from '../../kube/workload.ts';
import type { Resource } from '../../source/resource.ts';
import type { Autoscaler } from '../autoscaler.ts';
import { cached } from '../collections.ts';
import type { App, Facts } from '../rule.ts';
import { larger, smaller } from './amounts.ts';
import { type Charge, counter, type Footprint, type Gap, type Site, WORKLOADS } from './charge.ts';
import { controllerOf, identityOfRef, rootOf } from './families.ts';
import { footprintOf } from './footprint.ts';
import { isFinished, isMidRollout, isObserved, type Progress, progressOf, reportedPods } from './progress.ts';
import { exactly } from './replicas.ts';
import type { Sites } from './sites.ts';
import { changesTemplate } from './template-change.ts';

export interface RenderedObject {
  readonly app: App;
  readonly resource: Resource;
}

/** What this sync makes of an object. `resource` is an autoscaler when that is all that the render has of a workload. */
export interface Change extends RenderedObject {
  readonly object: KubeObject;
  readonly footprint: Footprint;
  readonly site: Site;
  /** The rendered autoscaler that decides its number of pods. */
  readonly scaler?: RenderedObject & Autoscaler;
  readonly namesake: 'found' | 'absent' | 'unknown';
  /** State shows that the pod template changes, and that all the old pods are of the old one. */
  readonly rolls: boolean;
  /** The host may not apply it, and its namesake would then stay as it is. */
  readonly uncertain: boolean;
}

/** An object together with what its controller has made of it, before and after this sync. */
export interface LedgerEntry {
  readonly identity: string;
  readonly ref: ObjectRef;
  /** What it asked for before. */
  readonly wanted: readonly Charge[];
  /** What it really had, and so what a ResourceQuota's `status.used` holds of it. */
  readonly held: readonly Charge[];
  readonly old?: Footprint;
  readonly progress?: Progress;
  readonly gaps: readonly Gap[];
  readonly change?: Change;
}

interface Family {
  readonly ref: ObjectRef;
  /** Absent for the pods of a controller that state lacks, or that is no workload. */
  root?: KubeObject;
  readonly members: KubeObject[];
}

const isPod = (object: KubeObject): boolean => isKind(object, POD);

/** Kubernetes stops charging a pod that is stuck past its grace period. */
function isGone(pod: KubeObject, now: number): boolean {
  const deleted = parseTime(stringAt(pod.metadata, 'deletionTimestamp') ?? '');
  const grace = numberAt(pod.metadata, 'deletionGracePeriodSeconds');
  return deleted !== undefined && grace !== undefined && now > deleted + 1000 * grace;
}

function familiesOf(objects: readonly KubeObject[], rendered: readonly RenderedObject[]): Map<string, Family> {
  const everything = [...rendered.map(({ resource }) => resource.object), ...objects];
  const workloads = new Map(everything.filter(workloadKindOf).map((object) => [identityOf(object), object]));
  const families = new Map<string, Family>();
  const familyOf = (ref: ObjectRef): Family => cached(families, identityOfRef(ref), () => ({ ref, members: [] }));
  for (const object of objects) {
    // A finished pod stays behind whatever happens to its workload.
    const isOwnable = workloadKindOf(object) && !(isPod(object) && isFinished(object));
    const root = isOwnable ? workloads.get(rootOf(object, (identity) => workloads.get(identity))) : object;
    const operator = isOwnable && isPod(object) ? controllerOf(object) : undefined;
    if (root && root !== object) familyOf(refOf(root)).members.push(object);
    else if (operator && operator.kind !== 'Pod') familyOf(operator).members.push(object);
    else familyOf(refOf(object)).root = object;
  }
  return families;
}

/** The ReplicaSets or Jobs that a workload has beyond the one that it is always charged for. */
function history(members: readonly KubeObject[], more = 0): Charge[] {
  const made = members.filter((member) => !isPod(member));
  const key = made[0]?.kind === 'Job' ? 'count/jobs.batch' : 'count/replicasets.apps';
  const count = BigInt(Math.max(made.length - 1, 0) + more);
  return count > 0n ? [counter(key, { ...exactly(count), most: 0n })] : [];
}

function chargesOfMembers(members: readonly KubeObject[], site: Site): Charge[] {
  return members
    .flatMap((member) => footprintOf(member, site, member).charges)
    .filter(({ unit }) => !unit.has(WORKLOADS));
}

/** Real pods as they are, and the template for any more that the workload's status reports. */
function heldCharges(root: KubeObject, old: Footprint, pods: readonly KubeObject[], site: Site): Charge[] {
  const wanted = old.pod?.count.current ?? 0n;
  const runs = BigInt(listAt(root.status, 'active').length) * wanted;
  const reported = isObserved(root) ? larger(reportedPods(root), runs) : wanted;
  const countOf = ({ per, count, unit }: Charge): bigint => {
    if (per === 'pod') return isPod(root) ? count.current : larger(reported - BigInt(pods.length), 0n);
    if (per === 'set-claim') return site.listsClaims ? 0n : smaller(count.current, reported);
    const hasRun = !isObserved(root) || runs > 0n || valueAt(root.status, 'lastScheduleTime') !== undefined;
    return root.kind === 'CronJob' && unit.has('count/jobs.batch') && !hasRun ? 0n : count.current;
  };
  return [
    ...old.charges.map((charge) => ({ ...charge, count: exactly(countOf(charge)) })),
    ...chargesOfMembers(pods, site),
  ];
}

function entryOf(identity: string, { ref, root, members }: Family, site: Site): LedgerEntry {
  const pods = members.filter(isPod);
  if (root && (workloadKindOf(root) || members.length === 0)) {
    const old = footprintOf(root, site, root);
    const kept = history(members);
    const held = old.pod ? [...heldCharges(root, old, pods, site), ...kept] : old.charges;
    const progress = workloadKindOf(root) && progressOf(root);
    return { identity, ref, wanted: [...old.charges, ...kept], held, old, progress, gaps: old.gaps };
  }
  const charges = [
    ...chargesOfMembers([...(root ? [root] : []), ...(pods.length > 0 ? pods : members)], site),
    counter(WORKLOADS, exactly(1n)),
  ];
  const states = members.map(progressOf);
  const progress = (['running', 'waiting'] as const).find((state) => states.includes(state));
  return { identity, ref, wanted: charges, held: charges, progress, gaps: [] };
}

function startsRollout(object: KubeObject, live: KubeObject | undefined): boolean {
  if (!live || isMidRollout(live) || valueAt(object.spec, 'paused') === true) return false;
  return changesTemplate(object, live);
}

export interface LedgerInput {
  readonly namespace: string;
  /** Whose policy to read state by. */
  readonly app: App;
  readonly rendered: readonly RenderedObject[];
  /** The kinds to take from state besides workloads. */
  readonly kinds: readonly GroupKind[];
}

function existingObjects({ namespace, kinds }: LedgerInput, { state, now }: Facts): KubeObject[] {
  const workloads = WORKLOAD_KINDS.flatMap((type) => state.before.list(type, namespace).objects);
  const others = kinds.flatMap((type) => state.before.list(type, namespace).objects);
  // The claim of an ephemeral volume is charged with its pod.
  const isEphemeral = (object: KubeObject): boolean => isKind(object, CLAIM) && controllerOf(object)?.kind === 'Pod';
  return [
    ...workloads.filter((object) => !(isPod(object) && isGone(object, now))),
    ...others.filter((object) => workloads.length === 0 || !isEphemeral(object)),
  ];
}

/** Everything that one namespace is charged for. An object that several apps render has an entry for each. */
export function ledgerOf(input: LedgerInput, sites: Sites, facts: Facts): LedgerEntry[] {
  const { namespace, rendered } = input;
  const families = familiesOf(existingObjects(input, facts), rendered);
  const byObject = new Map(rendered.map((it) => [it.resource.object, it]));
  const renderedScalers = ({ scalers }: Site, identity: string): (RenderedObject & Autoscaler)[] =>
    (scalers.get(identity) ?? []).flatMap((scaler) => {
      const by = byObject.get(scaler.object);
      return by ? { ...scaler, ...by } : [];
    });

  const changed = (identity: string, object: KubeObject, by: RenderedObject): LedgerEntry => {
    const family = families.get(identity);
    const [before, site] = [sites.of(by.app, namespace, 'before'), sites.of(by.app, namespace, 'after')];
    const entry = family ? entryOf(identity, family, before) : { identity, ref: refOf(object), wanted: [], held: [] };
    const own = footprintOf(object, site, family?.root);
    const rolls = startsRollout(object, family?.root);
    const makesSet = rolls && (object.kind === 'Deployment' || object.kind === 'Rollout');
    const kept = own.pod ? history(family?.members ?? [], Number(makesSet)) : [];
    const written = numberAt(object.spec, 'replicas') ?? 1;
    const scaler = renderedScalers(site, identity).find(({ decides, min }) => decides || min.replicas > written);
    const lookup = object.metadata.name
      ? facts.state.before.get(groupKindOf(object), namespace, nameOf(object)).status
      : 'absent';
    const change = {
      ...by,
      object,
      footprint: { ...own, charges: [...own.charges, ...kept] },
      site,
      scaler: scaler?.app === by.app ? scaler : undefined,
      namesake: family ? 'found' : lookup,
      rolls,
      uncertain: facts.state.uncertain.has(object),
    };
    return { ...entry, gaps: own.gaps, change };
  };

  const entries = rendered.map((it, index) => {
    const { object } = it.resource;
    return changed(object.metadata.name ? identityOf(object) : `${namespace}#${index}`, object, it);
  });
  const replaced = new Set(entries.map(({ identity }) => identity));
  const after = sites.of(input.app, namespace, 'after');
  const site = sites.of(input.app, namespace, 'before');
  for (const [identity, family] of families) {
    if (replaced.has(identity)) continue;
    const [scaler] = renderedScalers(after, identity);
    entries.push(
      scaler && family.root
        ? changed(identity, family.root, { app: scaler.app, resource: scaler.resource })
        : entryOf(identity, family, site),
    );
  }
  return entries;
}
