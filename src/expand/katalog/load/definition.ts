import { readBoolean } from '../../../api/katalog/scalars.ts';
import type { Definition } from '../model.ts';
import { isStated, type Part, partAt, partsIn, textIn } from '../part.ts';
import { type Loading, withIncluded } from './loading.ts';
import type { Importer, MotifImport } from './motifs.ts';
import { joinRecipes, operatorWorkIn, recipeOf, recipeOfMotif } from './recipe.ts';

export type Behaviour = Omit<Definition, 'type' | 'library'> & { readonly imports: readonly MotifImport[] };

/**
 * Orkestra has moved each setting between these blocks, and a setting means the same in any of them.
 * Of a block and the one that it includes, the later counts.
 */
function sitesOf(loading: Loading, entry: Part): Part[][] {
  const box = partAt(entry, 'operatorBox');
  const plain = [entry, partAt(entry, 'admission'), box, partAt(box, 'runtime')].map((site) => [site]);
  return [...plain, ...['reconciler', 'reconcile'].map((key) => withIncluded(loading, partAt(box, key), 'reconcile'))];
}

function namespaceLimit(katalog: Part, own: readonly Part[], key: string): Part | undefined {
  const protection = partAt(katalog, 'security', 'namespaceProtection');
  const shared = readBoolean(textIn(protection, 'enabled')) === false ? [] : [partAt(protection, key)];
  return [...own, ...shared].find(({ value }) => isStated(value));
}

/** What one member of `spec.crds` does, whichever layout it is written in. */
export function behaviourOf(loading: Loading, katalog: Part, entry: Part, resolve: Importer): Behaviour {
  const sites = sitesOf(loading, entry);
  const settings = (key: string): Part[] =>
    sites.flatMap((site) => site.map((block) => partAt(block, key)).findLast(({ value }) => value !== undefined) ?? []);

  const imports = resolve(settings('imports').flatMap((list) => partsIn(list)));
  const own = recipeOf(loading, {
    onCreate: settings('onCreate'),
    onReconcile: settings('onReconcile'),
    validation: settings('validation'),
    mutation: settings('mutation'),
  });
  const recipe = joinRecipes([own, ...imports.map(({ motif, inputs }) => recipeOfMotif(loading, motif, inputs))]);
  const gates = settings('preReconcile').flatMap((block) => [
    partAt(block, 'enqueueGate'),
    partAt(block, 'reconcileGate'),
  ]);
  const customReconciler = settings('default').filter((part) => readBoolean(textIn(part)) === false);
  return {
    ...recipe,
    part: entry,
    imports,
    operatorWork: [
      ...recipe.operatorWork,
      ...operatorWorkIn([...sites.flat(), ...settings('preReconcile'), ...gates]),
      ...customReconciler,
    ],
    normalizers: settings('normalize'),
    validatesFirst: settings('mutation').some((block) => readBoolean(textIn(block, 'mutateFirst')) === false),
    gates: [partAt(entry, 'operatorBox'), ...gates],
    allowedNamespaces: namespaceLimit(katalog, settings('allowedNamespaces'), 'allowedNamespaces'),
    restrictedNamespaces: namespaceLimit(katalog, settings('restrictedNamespaces'), 'restrictedNamespaces'),
  };
}
