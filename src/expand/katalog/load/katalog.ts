import { readBoolean } from '../../../api/katalog/scalars.ts';
import type { Manifest } from '../../../source/document.ts';
import type { Definition, Inputs, Katalog, Library, Recipe } from '../model.ts';
import { partAt, partsIn, textIn } from '../part.ts';
import { checkFields } from './check-fields.ts';
import { checkOrder } from './check-order.ts';
import { checkConditions, checkLibrary, checkRecipe } from './check-recipe.ts';
import { type Checking, checkTemplates } from './check-templates.ts';
import { type Behaviour, behaviourOf } from './definition.ts';
import { outlineOf } from './imports.ts';
import { type EntryLayer, gather, layeredEntries, typingLayer } from './komposer.ts';
import { loadLibrary } from './library.ts';
import type { Loading } from './loading.ts';
import { importer } from './motifs.ts';
import { recipeOfMotif } from './recipe.ts';
import { resourceTypeOf } from './resource-type.ts';

function checkInputs(checking: Checking, inputs: Inputs): void {
  for (const { binding, fallback } of inputs.values()) {
    checkTemplates(checking, binding);
    if (fallback) checkTemplates(checking, fallback);
  }
}

function checkBehaviour(checking: Checking, behaviour: Behaviour): void {
  checkRecipe(checking, behaviour);
  for (const { inputs } of behaviour.imports) checkInputs(checking, inputs);
  for (const part of behaviour.normalizers) checkTemplates(checking, partAt(part, 'spec'));
  for (const part of behaviour.gates) checkConditions(checking, { part });
}

function isEnabled(layers: readonly EntryLayer[]): boolean {
  const stated = layers.map(({ entry }) => readBoolean(textIn(entry, 'enabled')));
  return stated.findLast((enabled) => enabled !== undefined) ?? true;
}

/** Reads what a Katalog or a Komposer refers to, and checks all that can be checked without a resource. */
export function loadKatalog(loading: Loading, manifest: Manifest): Katalog | undefined {
  const whole = outlineOf(loading, manifest);
  if (!whole) return undefined;
  let isComplete = true;
  const onFailure = (): void => {
    isComplete = false;
  };
  const gathered = gather(loading, whole, onFailure);
  const entries = layeredEntries(loading, whole, gathered, isComplete);
  const resolve = importer(loading, onFailure);
  const shared = [...gathered, whole].flatMap((root) => resolve(partsIn(root, 'spec', 'imports'), true));
  const behaviours = entries.filter(isEnabled).map((layers) => behaviourOf(loading, layers, resolve));
  checkOrder(loading, behaviours, [...gathered, whole]);
  const imported = [...shared, ...behaviours.flatMap(({ imports }) => imports)].map(({ motif }) => motif);
  const motifs = [...new Set(imported)].filter((motif) => !gathered.includes(motif));
  const library = loadLibrary(loading, [[whole], gathered, motifs]);

  const checking = { ...loading, library, isComplete };
  checkLibrary(checking);
  const definitions = behaviours.flatMap((behaviour): Definition[] => {
    checkBehaviour(checking, behaviour);
    const [part = whole] = behaviour.entryLayers;
    const type = resourceTypeOf(loading, typingLayer(behaviour.entryLayers) ?? part);
    return type ? [{ ...behaviour, part, type, library }] : [];
  });
  for (const definition of definitions) checkFields(loading, definition);
  return { manifest, definitions, library, motifs, gathered };
}

export interface Motif extends Recipe {
  readonly inputs: Inputs;
  readonly library: Library;
}

/** A Motif on its own. `isComplete` is unset where a Katalog may yet supply the profiles and notes that it uses. */
export function loadMotif(loading: Loading, manifest: Manifest, isComplete: boolean): Motif | undefined {
  const whole = outlineOf(loading, manifest);
  if (!whole) return undefined;
  const inputs = new Map(
    partsIn(whole, 'inputs').map((input) => [
      textIn(input, 'name'),
      { type: textIn(input, 'type'), binding: partAt(input, 'default') },
    ]),
  );
  const checking = { ...loading, library: loadLibrary(loading, [[whole]]), isComplete };
  const recipe = recipeOfMotif(loading, whole, inputs);
  checkLibrary(checking);
  checkInputs(checking, inputs);
  checkRecipe(checking, recipe);
  return { ...recipe, inputs, library: checking.library };
}
