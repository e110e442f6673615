import { GlobIndex } from '../kube/glob-index.ts';
import type { PolicyIdentity } from '../report/report.ts';
import type { PolicyObject } from './object.ts';
import { Policy } from './policy.ts';
import { isInScope, type Placement } from './scope.ts';

const isNarrowed = ({ scope }: PolicyObject): boolean => Boolean(scope.clusters ?? scope.projects);

/** The policy of each cluster and project. They share what holds for all, so a project costs only what is its own. */
export class ScopedPolicies {
  /** The objects for some clusters only. */
  readonly byCluster: readonly PolicyObject[];
  /** The first of those, and the first for some projects only. */
  readonly examples: readonly PolicyObject[];
  readonly #common: Policy;
  readonly #ofClusters = new Map<string | undefined, Policy>();
  readonly #byProject: readonly PolicyObject[];
  readonly #projects = new GlobIndex<number>();
  readonly #ofProjects = new Map<string, Policy>();

  constructor(source: PolicyIdentity['source'], objects: readonly PolicyObject[]) {
    this.#common = new Policy(
      source,
      objects.filter((object) => !isNarrowed(object)),
    );
    this.byCluster = objects.filter(({ scope }) => scope.clusters);
    this.#byProject = objects.filter(({ scope }) => scope.projects);
    this.examples = [...this.byCluster.slice(0, 1), ...this.#byProject.slice(0, 1)];
    for (const [position, { scope }] of this.#byProject.entries())
      for (const glob of scope.projects ?? []) this.#projects.add(glob, position);
  }

  of(placement: Placement): Policy {
    const { cluster, project = '' } = placement;
    const ofCluster =
      this.#ofClusters.get(cluster) ??
      this.#common.with(this.byCluster.filter((it) => !it.scope.projects && isInScope(it, placement)));
    this.#ofClusters.set(cluster, ofCluster);

    const positions = [...new Set(this.#projects.candidates(project))]
      .filter((position) => isInScope(this.#byProject[position] as PolicyObject, placement))
      .sort((a, b) => a - b);
    const key = JSON.stringify([cluster, positions]);
    const policy = this.#ofProjects.get(key) ?? ofCluster.with(positions.flatMap((it) => this.#byProject[it] ?? []));
    this.#ofProjects.set(key, policy);
    return policy;
  }
}
