import { matchesAnyGlob } from '../kube/glob.ts';
import type { Finding } from '../report/finding.ts';
import { findingIn } from '../source/document.ts';
import { isConfig } from './config-checks.ts';
import { type PolicyObject, scopePath } from './object.ts';
import { mergeConfigs, type Settings } from './settings.ts';

/** Where an app goes, as far as its host says. */
export interface Placement {
  readonly name: string;
  readonly project?: string;
  readonly cluster?: string;
}

export function declaredClusters(objects: readonly PolicyObject[]): Settings['clusters'] {
  return mergeConfigs(objects.filter(isConfig)).settings.clusters;
}

/** The project decides before the app's name does, because teams choose names. Two matches are no answer. */
export function clusterOf(placement: Placement, clusters: Settings['clusters'] = {}): string | undefined {
  if (placement.cluster) return placement.cluster;
  const matching = (key: 'projects' | 'apps', value: string | undefined): string[] =>
    Object.keys(clusters).filter((name) => value !== undefined && matchesAnyGlob(clusters[name]?.[key] ?? [], value));
  const byProject = matching('projects', placement.project);
  const candidates = byProject.length > 0 ? byProject : matching('apps', placement.name);
  return candidates.length === 1 ? candidates[0] : undefined;
}

export function isInScope({ scope }: PolicyObject, { cluster, project }: Placement): boolean {
  const admits = (globs: readonly string[] | undefined, value: string | undefined): boolean =>
    !globs || (value !== undefined && matchesAnyGlob(globs, value));
  return admits(scope.clusters, cluster) && admits(scope.projects, project);
}

const UNKNOWN_REMEDIES = {
  cluster:
    'Pass --cluster. In a host, set PRESYNC_CLUSTER, or match the project or the app to exactly one cluster in Config.spec.clusters.',
  project: "Pass --project, with the app's Argo CD project or its Render's namespace.",
} as const;

export function unscopedFindings(objects: readonly PolicyObject[], placement: Placement): Finding[] {
  return (['cluster', 'project'] as const).flatMap((dimension) => {
    const narrowed = placement[dimension] ? undefined : objects.find(({ scope }) => scope[`${dimension}s`]);
    if (!narrowed) return [];
    return findingIn(narrowed.manifest, scopePath(`${dimension}s`), {
      rule: 'policy.unscoped',
      message: `This policy holds only for some ${dimension}s, and the app's ${dimension} is not known.`,
      remedy: UNKNOWN_REMEDIES[dimension],
    });
  });
}

/** A mistyped cluster would otherwise skip that cluster's policy without a word. */
export function unnamedCluster(
  byCluster: readonly PolicyObject[],
  clusters: Settings['clusters'],
  { cluster }: Placement,
): Finding[] {
  const [first] = byCluster;
  if (!first || !cluster || !clusters || Object.hasOwn(clusters, cluster)) return [];
  if (byCluster.some(({ scope }) => matchesAnyGlob(scope.clusters ?? [], cluster))) return [];
  return [
    findingIn(first.manifest, scopePath('clusters'), {
      rule: 'policy.ignored',
      message: `Policy names no cluster ${cluster}, so nothing that it says for particular clusters applies.`,
      remedy: `Check --cluster or PRESYNC_CLUSTER (policy has ${Object.keys(clusters).join(', ')}), or add it to Config.spec.clusters.`,
    }),
  ];
}
