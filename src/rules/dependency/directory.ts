import { objectAt, scalarText } from '../../kube/json.ts';
import { DEPLOYMENT, SERVICE } from '../../kube/kinds.ts';
import { identityOf, type KubeObject, labelOf, nameOf } from '../../kube/object.ts';
import { matchesSelector } from '../../kube/selector.ts';
import { podOf, WORKLOAD_KINDS, workloadKindOf } from '../../kube/workload.ts';
import type { World } from '../../state/world.ts';
import { append, cached } from '../collections.ts';
import { rootOf } from '../quota/families.ts';
import type { App } from '../rule.ts';
import type { Dependency } from './needs.ts';

type Index = Map<string, KubeObject[]>;

interface Names {
  readonly byName: Index;
  readonly byLabel: Index;
  /** By `key=value`. */
  readonly byPodLabel: Index;
}

function namesIn(world: World, namespace: string): Names {
  const all = WORKLOAD_KINDS.flatMap((type) => world.list(type, namespace).objects);
  const known = new Map(all.map((workload) => [identityOf(workload), workload]));
  const names: Names = { byName: new Map(), byLabel: new Map(), byPodLabel: new Map() };
  for (const workload of all) {
    append(names.byName, nameOf(workload), workload);
    if (rootOf(workload, (identity) => known.get(identity)) !== identityOf(workload)) continue;
    const label = labelOf(workload, 'app.kubernetes.io/name') ?? labelOf(workload, 'app');
    if (label) append(names.byLabel, label, workload);
    for (const [key, value] of Object.entries(objectAt(podOf(workload)?.metadata, 'labels') ?? {})) {
      append(names.byPodLabel, `${key}=${scalarText(value)}`, workload);
    }
  }
  return names;
}

/** Finds what a name stands for after the sync. */
export class Directory {
  readonly #world: World;
  readonly #names = new Map<string, Names>();
  readonly #bySource: Index = new Map();
  readonly #rendered = new Set<KubeObject>();

  constructor(apps: readonly App[], after: World) {
    this.#world = after;
    for (const { object, manifest } of apps.flatMap(({ resources }) => resources)) {
      this.#rendered.add(object);
      if (manifest.value.kind !== object.kind && workloadKindOf(object)) {
        append(this.#bySource, `${object.metadata.namespace}/${nameOf(manifest.value)}`, object);
      }
    }
  }

  #namesIn(namespace: string): Names {
    return cached(this.#names, namespace, () => namesIn(this.#world, namespace));
  }

  /** The workloads behind a Service, or the Service itself where none is known. */
  #behindService({ namespace, name }: Dependency): KubeObject[] {
    const lookup = this.#world.get(SERVICE, namespace, name);
    if (lookup.status !== 'found') return [];
    const matchLabels = objectAt(lookup.object, 'spec', 'selector') ?? {};
    const { byPodLabel } = this.#namesIn(namespace);
    const groups = Object.entries(matchLabels).map(
      ([key, value]) => byPodLabel.get(`${key}=${scalarText(value)}`) ?? [],
    );
    const [fewest = []] = groups.sort((a, b) => a.length - b.length);
    const selected = fewest.filter((it) => matchesSelector({ matchLabels }, objectAt(podOf(it)?.metadata, 'labels')));
    return selected.length > 0 ? selected : [lookup.object];
  }

  /** By a workload's name, a source's, a Service's, then a name label. A dependent finds itself only as a last resort. */
  find(target: Dependency, dependents: readonly KubeObject[]): readonly KubeObject[] {
    const { byName, byLabel } = this.#namesIn(target.namespace);
    const own = new Set(dependents.map(identityOf));
    const steps = [
      () => byName.get(target.name),
      () => this.#bySource.get(`${target.namespace}/${target.name}`),
      () => this.#behindService(target),
      () => byLabel.get(target.name),
    ];
    let itself: readonly KubeObject[] = [];
    for (const step of steps) {
      const found = step() ?? [];
      const others = found.filter((object) => !own.has(identityOf(object)));
      if (others.length > 0) return others;
      if (itself.length === 0) itself = found;
    }
    return itself;
  }

  isRendered(object: KubeObject): boolean {
    return this.#rendered.has(object);
  }

  /** Whether state has all the workloads of the namespace. */
  isComplete({ namespace }: Dependency): boolean {
    return this.#world.get(DEPLOYMENT, namespace, '').status === 'absent';
  }

  workloadsByName(namespace: string): ReadonlyMap<string, readonly KubeObject[]> {
    return this.#namesIn(namespace).byName;
  }
}
