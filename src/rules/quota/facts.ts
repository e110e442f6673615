import { CUSTOM_RESOURCE_DEFINITION } from '../../api/crd.ts';
import { countKey } from '../../api/quota-keys.ts';
import type { Injection, QuotaSettings } from '../../api/quota-settings.ts';
import { matchesAnyGlob } from '../../kube/glob.ts';
import { type JsonObject, mergeObjects, objectAt, stringAt, valueAt } from '../../kube/json.ts';
import { CRD, NAMESPACE, pluralOf, STORAGE_CLASS } from '../../kube/kinds.ts';
import { annotationOf, type GroupKind, groupKindOf, type KubeObject, kindKey, nameOf } from '../../kube/object.ts';
import { kindDefinedBy } from '../../kube/schema/crd.ts';
import { matchesSelector } from '../../kube/selector.ts';
import { containersOf, type PodTemplate } from '../../kube/workload.ts';
import type { State, World } from '../../state/world.ts';
import { append, cached } from '../collections.ts';
import type { App } from '../rule.ts';
import type { InjectedContainer } from './pod.ts';

export const RUNTIME_CLASS: GroupKind = { group: 'node.k8s.io', kind: 'RuntimeClass' };
export const PRIORITY_CLASS: GroupKind = { group: 'scheduling.k8s.io', kind: 'PriorityClass' };

/** What a manifest does not say about its own cost. Undefined is unknown. */
export interface CostFacts {
  readonly nodes: bigint | undefined;
  /** Empty if the cluster has none. */
  readonly defaultStorageClass: string | undefined;
  readonly defaultPriorityClass: string | undefined;
  overheadOf(runtimeClass: string): JsonObject | undefined;
  injectedInto(pod: PodTemplate): InjectedContainer[];
  /** The `count/` keys that an object is charged to. */
  countKeysOf(object: KubeObject): readonly string[];
}

/** The init containers of the OpenTelemetry operator, at its default sizes. */
function openTelemetry(): JsonObject {
  const memory = { java: '64Mi', nodejs: '128Mi', python: '64Mi', dotnet: '128Mi' };
  return Object.fromEntries(
    Object.entries(memory).map(([runtime, request]) => [
      `opentelemetry-auto-instrumentation-${runtime}`,
      {
        role: 'init',
        annotation: `instrumentation.opentelemetry.io/inject-${runtime}`,
        resources: { requests: { cpu: '50m', memory: request }, limits: { cpu: '500m', memory: '256Mi' } },
      },
    ]),
  );
}

function injector(settings: QuotaSettings, namespace: string, world: World): CostFacts['injectedInto'] {
  const merged = mergeObjects(openTelemetry(), (settings.injectedContainers ?? {}) as JsonObject);
  const injections = Object.entries(merged as Record<string, Injection | false>);
  const lookup = world.get(NAMESPACE, undefined, namespace);

  const appliesTo = ({ annotation, namespaces, podSelector }: Injection, pod: PodTemplate): boolean => {
    if (namespaces && !matchesAnyGlob(namespaces, namespace)) return false;
    if (podSelector && !matchesSelector(podSelector, objectAt(pod.metadata, 'labels'))) return false;
    if (annotation === undefined) return true;
    const inherited = lookup.status === 'found' ? annotationOf(lookup.object, annotation) : undefined;
    return !['', 'false', 'disabled'].includes(
      (stringAt(pod.metadata, 'annotations', annotation) ?? inherited ?? '').toLowerCase(),
    );
  };
  return (pod) =>
    injections.flatMap(([name, injection]) => {
      if (!injection || !appliesTo(injection, pod) || containersOf(pod).some((own) => own.name === name)) return [];
      return { name, role: injection.role ?? 'app', spec: { resources: injection.resources } };
    });
}

function defaultStorageClassIn(world: World): string | undefined {
  const { objects, complete } = world.list(STORAGE_CLASS);
  const found = objects.findLast((it) => annotationOf(it, 'storageclass.kubernetes.io/is-default-class') === 'true');
  if (found) return nameOf(found);
  return complete ? '' : undefined;
}

function pluralsBy(crds: readonly KubeObject[]): Map<string, string[]> {
  const plurals = new Map<string, string[]>();
  for (const crd of crds) {
    const [type, plural] = [kindDefinedBy(crd), stringAt(crd.spec, 'names', 'plural')];
    if (type && plural) append(plurals, kindKey(type), plural);
  }
  return plurals;
}

/** A team's CRD could rename a kind out of a quota's reach, so the usual plural is charged beside the one that it gives. */
export function countKeysIn({ before, possible }: State, apps: readonly App[]): CostFacts['countKeysOf'] {
  const groups = new Set(apps.flatMap(({ policy }) => policy.objectGroups(CUSTOM_RESOURCE_DEFINITION)));
  const inPolicy = (governing: boolean): KubeObject[] =>
    [...groups].flat().flatMap((crd) => (crd.governing === governing ? [crd.manifest.value] : []));
  const trusted = pluralsBy([...before.list(CRD).objects, ...inPolicy(true)]);
  const claimed = pluralsBy([...possible.list(CRD).objects, ...inPolicy(false)]);
  const keys = new Map<string, string[]>();
  return (object) => {
    const type = groupKindOf(object);
    const kind = kindKey(type);
    return cached(keys, kind, () => {
      const plurals = trusted.get(kind) ?? [pluralOf(type.kind), ...(claimed.get(kind) ?? []).slice(0, 1)];
      return [...new Set(plurals)].map((plural) => countKey(plural, type.group));
    });
  };
}

/** What the cluster shows wins over what a Config says of it. */
export function costFacts(
  world: World,
  countKeysOf: CostFacts['countKeysOf'],
): (settings: QuotaSettings, namespace: string) => CostFacts {
  const storageClass = defaultStorageClassIn(world);
  const priorityClass = world.list(PRIORITY_CLASS).objects.find((it) => it.globalDefault === true);
  return (settings, namespace) => ({
    nodes: settings.nodes === undefined ? undefined : BigInt(settings.nodes),
    defaultStorageClass: storageClass || (settings.defaultStorageClass ?? storageClass),
    defaultPriorityClass: priorityClass ? nameOf(priorityClass) : settings.defaultPriorityClass,
    overheadOf(name) {
      const lookup = world.get(RUNTIME_CLASS, undefined, name);
      if (lookup.status === 'found') return objectAt(lookup.object, 'overhead', 'podFixed') ?? {};
      return objectAt(valueAt(settings.podOverhead, name));
    },
    injectedInto: injector(settings, namespace, world),
    countKeysOf,
  });
}
