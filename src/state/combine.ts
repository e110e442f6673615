import { compareIdentities, isStored, type KubeObject } from '../kube/object.ts';
import { WORKLOAD_KINDS } from '../kube/workload.ts';
import { coveredBy, extentOf, isWorkloadKind, type Observation } from './extent.ts';
import { hasContent } from './redact.ts';
import type { ClusterFacts, Extent } from './world.ts';

/** Later sources are the fresher: what one of them listed and did not find has been deleted. */
export function combine(sources: readonly Observation[]): ClusterFacts {
  const everListed = sources.flatMap(({ listed = [] }) => listed);
  const isListed = coveredBy(everListed);
  // Rules take the workload kinds for one, so none of them is complete unless all are.
  const isComplete = (extent: Extent): boolean =>
    (isWorkloadKind(extent) ? WORKLOAD_KINDS : [extent]).every((type) =>
      isListed({ ...type, namespace: extent.namespace }),
    );

  const objects: KubeObject[] = [];
  const partial: KubeObject[] = [];
  for (const [index, source] of sources.entries()) {
    const isSuperseded = coveredBy(sources.slice(index + 1).flatMap(({ listed = [] }) => listed));
    // Lists arrive in any order, and a finding that names one of several objects must always name the same.
    for (const object of source.listed ? source.objects.toSorted(compareIdentities) : source.objects) {
      const extent = extentOf(object);
      if (isStored(object) && isSuperseded(extent)) continue;
      (!source.listed || isComplete(extent) ? objects : partial).push(object);
    }
  }
  // Of two namesakes the later counts, and one that was reduced to its name must not hide a policy's parameters.
  objects.sort((a, b) => Number(hasContent(a)) - Number(hasContent(b)));
  return { objects, partial, listed: everListed.filter(isComplete) };
}
