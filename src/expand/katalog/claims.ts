import { isList, jsonEquals, objectAt, scalarText, stringAt, valueAt } from '../../kube/json.ts';
import { type KubeObject, kindKey } from '../../kube/object.ts';
import { appliesTo } from '../../policy/object.ts';
import type { Finding } from '../../report/finding.ts';
import type { Definition } from './model.ts';
import { describePlace, findingAbout, keyOf, overridden, type Part, partsIn, placeOf, textIn } from './part.ts';
import type { Registered } from './registry.ts';

/** A Katalog's say over a kind. */
export interface Claim {
  readonly registered: Registered;
  readonly definition: Definition;
}

export interface Claims {
  readonly byKind: ReadonlyMap<string, readonly Claim[]>;
  readonly findings: readonly Finding[];
}

/** Where the Katalog or the Komposer of a claim has its say. */
export function declarationOf({ definition }: Claim): Part {
  return definition.entryLayers.at(-1) ?? definition.part;
}

function ignored(claim: Claim, winner: Claim): Finding[] {
  const declaration = declarationOf(claim);
  // Importing an entry of an earlier layer without overriding it loses nothing.
  if (declaration.value === undefined && repeats(claim, winner)) return [];
  return [
    findingAbout(declaration, {
      rule: 'policy.ignored',
      message: `This entry is ignored: ${kindKey(claim.definition.type)} is expanded by the ${winner.registered.source.layer} policy's Katalog at ${describePlace(winner.definition.part)}.`,
      remedy: 'Remove it, or give it a kind of your own.',
      related: placeOf(winner.definition.part),
    }),
  ];
}

/** Whether a Komposer's claim is an import of the other's entry. */
function repeats({ definition }: Claim, other: Claim): boolean {
  return definition.entryLayers.length > 1 && jsonEquals(definition.part.value, other.definition.part.value);
}

/** A custom kind belongs to the first layer that declares it, so a team cannot replace the platform's Katalog. */
export function claimsOf(all: readonly Registered[]): Claims {
  const byKind = new Map<string, Claim[]>();
  const findings: Finding[] = [];
  for (const registered of all) {
    for (const definition of registered.katalog?.definitions ?? []) {
      const claims = byKind.get(kindKey(definition.type)) ?? [];
      byKind.set(kindKey(definition.type), claims);
      const claim = { registered, definition };
      const earlier = claims.filter((other) => other.registered.source.layer !== registered.source.layer);
      const winner = definition.type.builtIn ? earlier.find((other) => repeats(claim, other)) : earlier[0];
      if (winner) findings.push(...ignored(claim, winner));
      else claims.push(claim);
    }
  }
  return { byKind, findings };
}

function pairsOf(selector: Part | undefined): [key: string, value: string][] {
  if (!selector) return [];
  return partsIn(selector).map((pair) =>
    isList(selector.value) ? [textIn(pair, 'key'), textIn(pair, 'value')] : [keyOf(pair), textIn(pair)],
  );
}

/** Whether the operator would watch `object`, which is in the namespace that it would have in a cluster. */
export function covers({ registered, definition }: Claim, object: KubeObject, destination: string): boolean {
  const { namespace } = object.metadata;
  const labels = objectAt(object.metadata, 'labels');
  const setting = (key: string): Part | undefined => overridden(definition.entryLayers, key);
  return (
    appliesTo(registered.source, namespace ?? destination) &&
    !registered.komposers?.some((komposer) => appliesTo(komposer, namespace ?? destination)) &&
    (namespace === undefined || [namespace, ''].includes(scalarText(setting('namespace')?.value))) &&
    pairsOf(setting('labelSelector')).every(([key, value]) => stringAt(labels, key) === value) &&
    pairsOf(setting('fieldSelector')).every(
      ([path, value]) => scalarText(valueAt(object, ...path.split('.'))) === value,
    )
  );
}
