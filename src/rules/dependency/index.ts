import { SERVICE } from '../../kube/kinds.ts';
import { WORKLOAD_KINDS } from '../../kube/workload.ts';
import type { Extent } from '../../state/world.ts';
import type { App, ClusterRule, RuleFamily } from '../rule.ts';
import { checkDependencies } from './check.ts';
import { needsOf } from './needs.ts';
import { strayAnnotations } from './stray-annotations.ts';

function extents(apps: readonly App[]): Extent[] {
  const needs = apps.flatMap(needsOf).filter((need) => 'dependents' in need);
  const namespaces = needs.flatMap((need) => [
    need.namespace,
    need.dependents[0]?.metadata.namespace ?? need.namespace,
  ]);
  return [...new Set(namespaces)].flatMap((namespace) =>
    [...WORKLOAD_KINDS, SERVICE].map((type) => ({ ...type, namespace })),
  );
}

const dependencies: ClusterRule = {
  scope: 'all',
  ids: ['dependency.missing', 'dependency.not-running', 'dependency.cycle'],
  reads: extents,
  check: checkDependencies,
};

export const dependencyRules: RuleFamily = () => [dependencies, strayAnnotations];
