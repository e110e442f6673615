import { possibleHosts } from '../host/index.ts';
import { objectAt } from '../kube/json.ts';
import {
  compareIdentities,
  groupKindOf,
  identityKey,
  identityOf,
  isSopsEncrypted,
  type KubeObject,
} from '../kube/object.ts';
import type { Finding } from '../report/finding.ts';
import type { Resource } from '../source/resource.ts';

const WARNINGS_ANNOTATION = 'presync.dev/warnings';
const SUBSTITUTE_ANNOTATION = 'kustomize.toolkit.fluxcd.io/substitute';

function rulesByObject(warnings: readonly Finding[]): Map<string, Set<string>> {
  const rules = new Map<string, Set<string>>();
  for (const { rule, object } of warnings) {
    if (!object) continue;
    const identity = identityKey(groupKindOf(object), object.namespace, object.name);
    rules.set(identity, (rules.get(identity) ?? new Set<string>()).add(rule));
  }
  return rules;
}

/**
 * The objects to write, in order. Top-level annotations are the only change after the rules:
 * on a pod template they would restart the pods.
 */
export function annotate(
  resources: readonly Resource[],
  warnings: readonly Finding[],
  substituted: boolean,
): KubeObject[] {
  const warned = rulesByObject(warnings);
  const sorted = resources.toSorted((a, b) => compareIdentities(a.object, b.object));
  return sorted.map(({ object, verbatim: emitted = object }) => {
    // A host that drops an object does not judge it, and the bytes must be the same in every host.
    const isJudged = warned.size > 0 && !possibleHosts(undefined).some((host) => host.drops(object));
    const rules = isJudged ? warned.get(identityOf(object)) : undefined;
    if ((!rules && !substituted) || isSopsEncrypted(emitted)) return emitted;
    const annotations = {
      ...objectAt(emitted.metadata, 'annotations'),
      ...(rules && { [WARNINGS_ANNOTATION]: [...rules].sort().join(',') }),
      // Flux would otherwise substitute a second time, in what the first pass left as text.
      ...(substituted && { [SUBSTITUTE_ANNOTATION]: 'disabled' }),
    };
    return { ...emitted, metadata: { ...emitted.metadata, annotations } };
  });
}
