import { APPLICATION_PERSONA, type PersonaSpec } from '../../api/persona.ts';
import { listAt, mergeObjects, stringAt, valueAt } from '../../kube/json.ts';
import { describeObject, nameOf } from '../../kube/object.ts';
import { quantityOf } from '../../kube/quantity.ts';
import { containersOf, podOf, workloadKindOf } from '../../kube/workload.ts';
import { listed } from '../../report/wording.ts';
import { append } from '../../rules/collections.ts';
import type { PersonaWorkload, PodSubject } from '../../rules/persona/check.ts';
import { candidatesOf, EVERY_WORKLOAD } from '../../rules/persona/match.ts';
import { probeCheck } from '../../rules/persona/probes.ts';
import { RelatedObjects } from '../../rules/persona/related-objects.ts';
import { resourceCheck } from '../../rules/persona/resources.ts';
import { securityCheck } from '../../rules/persona/security.ts';
import { larger } from '../../rules/quota/amounts.ts';
import type { App } from '../../rules/rule.ts';
import { groupedBy, policyObject } from '../policy-object.ts';
import type { Commented } from '../readable-yaml.ts';
import { withHeadroom } from './headroom.ts';

/** A workload that a persona of this name would cover. */
interface Covered extends Omit<PersonaWorkload, 'persona'> {
  readonly namespace: string;
  readonly name: string;
  /** No other name singles the workload out better. */
  readonly isBest: boolean;
}

type Pod = Omit<PodSubject, 'persona'>;
type Demand = Pick<PersonaSpec, 'resources' | 'health' | 'policies'>;

const RESOURCES = ['cpu', 'memory'] as const;
const LAX = { runAsNonRoot: false, readOnlyRootFilesystem: false, allowPrivilegeEscalation: true };

function coveredIn(app: App): Covered[] {
  const related = new RelatedObjects(app);
  const workloads = app.resources.filter(({ object }) => workloadKindOf(object));
  const candidates = [...candidatesOf(workloads, app.host)].filter(({ name }) => name !== EVERY_WORKLOAD);
  const byWorkload = new Map<Covered['workload'], typeof candidates>();
  for (const candidate of candidates) for (const it of candidate.workloads) append(byWorkload, it, candidate);
  return [...byWorkload].flatMap(([workload, names]) => {
    const isOwn = (name: string): number => Number(name === nameOf(workload.object));
    const ranked = names.sort((a, b) => a.workloads.size - b.workloads.size || isOwn(b.name) - isOwn(a.name));
    return ranked.map(({ namespace, name }, rank) => ({ workload, related, namespace, name, isBest: rank === 0 }));
  });
}

function typeOf({ workload: { object } }: Covered, pods: readonly Pod[]): PersonaSpec['type'] {
  if (object.kind === 'CronJob') return 'cron';
  if (object.kind === 'DaemonSet') return 'daemon';
  return pods.some((pod) => pod.containers.some(({ spec }) => listAt(spec, 'ports').length > 0)) ? 'api' : 'worker';
}

function scalingOf(covered: readonly Covered[], headroom: number): PersonaSpec['scaling'] {
  const bounds = covered
    .filter(({ workload }) => workloadKindOf(workload.object)?.replicated)
    .flatMap(({ workload, related }) => related.replicaBounds(workload));
  if (bounds.length === 0) return undefined;
  const fewest = Math.min(...bounds.map(({ min }) => min.replicas));
  const most = Math.max(1, fewest, ...bounds.map(({ max }) => max.replicas));
  return { minReplicas: fewest > 0 ? fewest : undefined, maxReplicas: Math.ceil((most * (100 + headroom)) / 100) };
}

/** All that the workloads might meet, each on its own. */
function demandsOn(pods: readonly Pod[], headroom: number): Demand[] {
  const containers = pods.flatMap((pod) => pod.containers);
  const amounts = (side: string, percent: number): Demand[] =>
    RESOURCES.flatMap((name) => {
      const stated = containers.map(({ spec }) => quantityOf(valueAt(spec, 'resources', side, name))?.nanos ?? 0n);
      const most = stated.reduce(larger, 0n);
      return most > 0n ? { resources: { [side]: { [name]: withHeadroom(name, most, percent) } } } : [];
    });
  const pathOf = (probe: string): string | undefined =>
    containers.map(({ spec }) => stringAt(spec, probe, 'httpGet', 'path')).find(Boolean);
  const [livenessPath, readinessPath] = ['livenessProbe', 'readinessProbe'].map(pathOf);
  return [
    ...amounts('requests', 0),
    ...amounts('limits', headroom),
    ...(livenessPath ? [{ health: { livenessPath } }] : []),
    ...(readinessPath ? [{ health: { readinessPath } }] : []),
  ];
}

/** The rules themselves decide what holds, so the result cannot disagree with them. */
function specOf(first: Covered, covered: readonly Covered[], headroom: number): PersonaSpec {
  const pods = covered.flatMap((it): Pod | [] => {
    const pod = podOf(it.workload.object);
    return pod ? { ...it, pod, containers: containersOf(pod) } : [];
  });
  const base = { name: first.name, type: typeOf(first, pods) };
  const holds = (demand: Demand): boolean =>
    pods.length === covered.length &&
    [resourceCheck, probeCheck, securityCheck].every((check) =>
      pods.every((pod) => [...check.breaches({ ...pod, persona: { ...base, ...demand } })].length === 0),
    );
  const met = Object.entries(LAX)
    .map(([setting, lax]) => ({ [setting]: !lax }))
    .filter((strict) => holds({ policies: { security: { ...LAX, ...strict } } }));
  return {
    ...base,
    scaling: scalingOf(covered, headroom),
    ...demandsOn(pods, headroom).filter(holds).reduce(mergeObjects, {}),
    policies: met.length > 0 ? { security: Object.assign({ ...LAX }, ...met) } : undefined,
  };
}

/** A persona for each workload of one cluster. Workloads that answer to the same name share one, which all of them meet. */
export function personasFor(apps: readonly App[], cluster: string, headroom: number): Commented[] {
  return groupedBy(apps.flatMap(coveredIn), (it) => `${it.namespace} ${it.name}`).flatMap(([, covered]) => {
    const first = covered.find(({ isBest }) => isBest);
    if (!first) return [];
    const { name, namespace } = first;
    return {
      object: policyObject(APPLICATION_PERSONA, { name, namespace, cluster }, specOf(first, covered, headroom)),
      comments: [`From ${listed([...new Set(covered.map(({ workload }) => describeObject(workload.object)))])}.`],
    };
  });
}
