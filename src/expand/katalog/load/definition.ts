import { guard } from '../../../api/katalog/conditions.ts';
import { OPERATOR_WORK } from '../../../api/katalog/documents.ts';
import { readBoolean } from '../../../api/katalog/scalars.ts';
import type { Definition } from '../model.ts';
import { isStated, overridden, type Part, partAt, partsIn, textIn } from '../part.ts';
import type { EntryLayer } from './komposer.ts';
import { type Loading, withIncluded } from './loading.ts';
import type { Importer, MotifImport } from './motifs.ts';
import { joinRecipes, operatorWorkIn, recipeOf, recipeOfMotif } from './recipe.ts';

export type Behaviour = Omit<Definition, 'part' | 'type' | 'library'> & { readonly imports: readonly MotifImport[] };

/**
 * Orkestra has moved each setting between these blocks, and a setting means the same in any of them.
 * Of a block and the one that it includes, the later counts.
 */
function sitesOf(loading: Loading, entry: Part): Part[][] {
  const box = partAt(entry, 'operatorBox');
  const plain = [entry, partAt(entry, 'admission'), box, partAt(box, 'runtime')].map((site) => [site]);
  return [...plain, ...['reconciler', 'reconcile'].map((key) => withIncluded(loading, partAt(box, key), 'reconcile'))];
}

function namespaceLimit(root: Part, own: readonly Part[], key: string): Part[] {
  const protection = partAt(root, 'security', 'namespaceProtection');
  const shared = readBoolean(textIn(protection, 'enabled')) === false ? [] : [partAt(protection, key)];
  return [...own, ...shared].filter(({ value }) => isStated(value)).slice(0, 1);
}

function settingsIn(sites: readonly Part[][], key: string): Part[] {
  return sites.flatMap((site) => overridden(site, key) ?? []);
}

/**
 * What one member of `spec.crds` does, whichever layout it is written in.
 * A setting of a later layer replaces an earlier one's, but limits on namespaces add up.
 */
export function behaviourOf(loading: Loading, layers: readonly EntryLayer[], resolve: Importer): Behaviour {
  const read = layers.map(({ root, entry }) => ({ root, sites: sitesOf(loading, entry) }));
  const settings = (key: string): Part[] =>
    read.map(({ sites }) => settingsIn(sites, key)).findLast((found) => found.length > 0) ?? [];
  const limits = (key: string): Part[] =>
    read.flatMap(({ root, sites }) => namespaceLimit(root, settingsIn(sites, key), key));
  const entryLayers = layers.map(({ entry }) => entry);
  const guardedBoxes = entryLayers
    .map((entry) => partAt(entry, 'operatorBox'))
    .filter((box) => Object.keys(guard).some((key) => partAt(box, key).value !== undefined));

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
    entryLayers,
    imports,
    operatorWork: [
      ...recipe.operatorWork,
      ...OPERATOR_WORK.flatMap(settings).filter(({ value }) => isStated(value)),
      ...operatorWorkIn([...settings('preReconcile'), ...gates]),
      ...customReconciler,
    ],
    normalizers: settings('normalize'),
    validatesFirst: settings('mutation').some((block) => readBoolean(textIn(block, 'mutateFirst')) === false),
    gates: [...guardedBoxes.slice(-1), ...gates],
    allowedNamespaces: limits('allowedNamespaces'),
    restrictedNamespaces: limits('restrictedNamespaces'),
  };
}
