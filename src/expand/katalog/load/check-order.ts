import { componentsOf, describeCycle } from '../../../kube/cycles.ts';
import { isList, objectAt } from '../../../kube/json.ts';
import { closestWord, quoteValue } from '../../../report/wording.ts';
import { keyOf, overridden, type Part, partsIn, textIn } from '../part.ts';
import type { Behaviour } from './definition.ts';
import { type Loading, reportInvalid } from './loading.ts';

/** For each entry, the names in its `dependsOn` and where they are written. */
type Needs = ReadonlyMap<string, ReadonlyMap<string, Part>>;

function needsOf(dependsOn: Part | undefined): Map<string, Part> {
  if (!dependsOn) return new Map();
  return new Map(partsIn(dependsOn).map((need) => [isList(dependsOn.value) ? textIn(need) : keyOf(need), need]));
}

/** An operator runs several Katalogs together, so an entry may wait for another's. */
function checkNames(loading: Loading, needs: Needs, roots: readonly Part[]): void {
  const known = new Set(
    [...loading.importable, ...roots].flatMap(({ value }) => Object.keys(objectAt(value, 'spec', 'crds') ?? {})),
  );
  for (const [name, need] of [...needs.values()].flatMap((named) => [...named])) {
    if (known.has(name)) continue;
    loading.budget.spend('steps', known.size);
    const meant = closestWord(name, known);
    const message = `dependsOn names ${quoteValue(name)}, which is in no Katalog's spec.crds.`;
    reportInvalid(loading, need, message, meant ? `Write ${meant}.` : 'Remove it, or commit the Katalog that has it.');
  }
}

function checkCycles(loading: Loading, needs: Needs): void {
  const successors = (name: string): string[] => [...(needs.get(name)?.keys() ?? [])];
  const components = componentsOf(needs.keys(), successors);
  const reported = new Set<ReadonlySet<string>>();
  for (const [name, named] of needs) {
    for (const [next, need] of named) {
      const component = components.get(name);
      if (!component?.has(next) || reported.has(component)) continue;
      reported.add(component);
      const message = `dependsOn forms a cycle: ${describeCycle(component, [name, next], successors, String)}.`;
      reportInvalid(loading, need, message, `Remove ${next} from this dependsOn, or another link of the cycle.`);
    }
  }
}

/** `dependsOn` orders an operator's start and changes no object, but Orkestra refuses a Katalog in which it is faulty. */
export function checkOrder(loading: Loading, behaviours: readonly Behaviour[], roots: readonly Part[]): void {
  const needs = new Map(
    behaviours.flatMap(({ entryLayers }) =>
      entryLayers.map((entry) => [keyOf(entry), needsOf(overridden(entryLayers, 'dependsOn'))] as const),
    ),
  );
  if ([...needs.values()].every((named) => named.size === 0)) return;
  checkNames(loading, needs, roots);
  checkCycles(loading, needs);
}
