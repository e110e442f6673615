import { OPERATOR_WORK } from '../../../api/katalog/documents.ts';
import { INERT_LISTS, LIST_NAMES } from '../../../api/katalog/resources.ts';
import type { Declaration, Inputs, Recipe, ResourceEntry } from '../model.ts';
import { isStated, keyOf, type Part, partAt, partsIn } from '../part.ts';
import { type Loading, reportInvalid, withIncluded } from './loading.ts';

/** The blocks of a Katalog's entry or of a Motif, wherever its layout puts them. */
export interface Blocks {
  readonly onCreate: readonly Part[];
  readonly onReconcile: readonly Part[];
  readonly validation: readonly Part[];
  readonly mutation: readonly Part[];
}

export function operatorWorkIn(blocks: readonly Part[]): Part[] {
  return blocks
    .flatMap((block) => OPERATOR_WORK.map((key) => partAt(block, key)))
    .filter(({ value }) => isStated(value));
}

function entriesOf(loading: Loading, block: Part, hook: ResourceEntry['hook'], inputs?: Inputs): ResourceEntry[] {
  for (const list of INERT_LISTS.map((name) => partAt(block, name)).filter(({ value }) => isStated(value))) {
    const message = `Orkestra accepts ${keyOf(list)} here, but defines no fields for it and makes nothing of it.`;
    reportInvalid(loading, list, message, 'Write the whole object under custom, or remove the list.');
  }
  return LIST_NAMES.flatMap((list) => partsIn(block, list).map((part) => ({ part, inputs, list, hook, block })));
}

export function recipeOf(loading: Loading, blocks: Blocks, inputs?: Inputs): Recipe {
  const [validation = [], mutation = []] = (['validation', 'mutation'] as const).map((name) =>
    blocks[name].flatMap((block) => withIncluded(loading, block, name)),
  );
  const rulesOf = (parts: readonly Part[]): Declaration[] =>
    parts.flatMap((block) => partsIn(block, 'rules')).map((part) => ({ part, inputs }));
  return {
    entries: (['onCreate', 'onReconcile'] as const).flatMap((hook) =>
      blocks[hook].flatMap((block) => entriesOf(loading, block, hook, inputs)),
    ),
    validations: rulesOf(validation),
    mutations: rulesOf(mutation),
    operatorWork: operatorWorkIn([...blocks.onCreate, ...blocks.onReconcile, ...validation, ...mutation]),
  };
}

export function recipeOfMotif(loading: Loading, motif: Part, inputs: Inputs): Recipe {
  const resources = partAt(motif, 'resources');
  const blocks = {
    onCreate: [partAt(resources, 'onCreate')],
    onReconcile: [resources, partAt(resources, 'onReconcile')],
    validation: [partAt(motif, 'admission', 'validation')],
    mutation: [partAt(motif, 'admission', 'mutation')],
  };
  return recipeOf(loading, blocks, inputs);
}

export function joinRecipes(recipes: readonly Recipe[]): Recipe {
  return {
    entries: recipes.flatMap(({ entries }) => entries),
    validations: recipes.flatMap(({ validations }) => validations),
    mutations: recipes.flatMap(({ mutations }) => mutations),
    operatorWork: recipes.flatMap(({ operatorWork }) => operatorWork),
  };
}
