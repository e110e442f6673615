import { readBoolean } from '../../../api/katalog/scalars.ts';
import { closestWord } from '../../../report/wording.ts';
import type { Manifest } from '../../../source/document.ts';
import type { Input, Inputs } from '../model.ts';
import { isTemplate, keyOf, type Part, partAt, partsIn, textIn } from '../part.ts';
import { objectNamed, objectsInFile, outlineOf, refuseImport, registryName } from './imports.ts';
import { isRemote, type Loading } from './loading.ts';

export interface MotifImport {
  /** The same object for each import of one Motif. */
  readonly motif: Part;
  readonly inputs: Inputs;
}

function motifInFile(loading: Loading, reference: Part): Manifest | undefined {
  const motifs = objectsInFile(loading, reference, 'Motif');
  if (!motifs || motifs.length === 1) return motifs?.[0];
  const message = `${textIn(reference)} holds ${motifs.length} Motifs, but an import takes one.`;
  return refuseImport(
    loading,
    reference,
    message,
    'Name a file with one Motif, which has an apiVersion, a kind and a name.',
  );
}

function motifByName(loading: Loading, reference: Part, version: string, takesKatalogs: boolean): Manifest | undefined {
  const wanted = registryName(textIn(reference), version);
  const found =
    objectNamed(loading, reference, 'Motif', wanted) ??
    (takesKatalogs ? objectNamed(loading, reference, 'Katalog', wanted) : undefined);
  if (found) return found;
  const message = `There is no Motif named "${wanted.name}" for ${textIn(reference)}, and presync fetches none from a registry.`;
  const remedy = `Commit a copy of the Motif "${wanted.name}" beside the Katalog, or in the policy folder.`;
  return refuseImport(loading, reference, message, remedy);
}

function bind(loading: Loading, declaration: Part, motif: Part): Inputs {
  const inputs = new Map<string, Input>();
  for (const input of partsIn(motif, 'inputs')) {
    const name = textIn(input, 'name');
    const given = partAt(declaration, 'with', name);
    const preset = partAt(input, 'default');
    const binding = given.value === undefined ? preset : given;
    const fallback = isTemplate(given.value) && preset.value !== undefined ? preset : undefined;
    inputs.set(name, { type: textIn(input, 'type'), binding, fallback });
    if (binding.value === undefined && readBoolean(textIn(input, 'required'))) {
      refuseImport(
        loading,
        declaration,
        `Motif "${motif.owner.name}" requires the input "${name}".`,
        `Set with.${name}.`,
      );
    }
  }
  for (const given of partsIn(declaration, 'with').filter((part) => !inputs.has(keyOf(part)))) {
    const meant = closestWord(keyOf(given), inputs.keys());
    const remedy = meant
      ? `Rename it to ${meant}.`
      : `Remove it. The inputs are: ${[...inputs.keys()].join(', ') || 'none'}.`;
    refuseImport(loading, given, `Motif "${motif.owner.name}" has no input "${keyOf(given)}".`, remedy);
  }
  return inputs;
}

export type Importer = (declarations: readonly Part[], takesKatalogs?: boolean) => MotifImport[];

/** Resolves the imports of one Katalog. Another Katalog can lend it profiles and notes, as a Motif does. */
export function importer(loading: Loading, onFailure: () => void): Importer {
  const resolve = (declaration: Part, takesKatalogs: boolean): Part | undefined => {
    const reference = partAt(declaration, textIn(declaration, 'module') ? 'module' : 'motif');
    const name = textIn(reference);
    const isFile = !isRemote(name) && /^\.{0,2}\/|\.(?:ya?ml|json)$/i.test(name);
    const manifest = isFile
      ? motifInFile(loading, reference)
      : motifByName(loading, reference, textIn(declaration, 'version'), takesKatalogs);
    return manifest && outlineOf(loading, manifest);
  };
  return (declarations, takesKatalogs = false) =>
    declarations.flatMap((declaration) => {
      loading.budget.spend('steps', 1000);
      const motif = resolve(declaration, takesKatalogs);
      if (!motif) onFailure();
      return motif ? [{ motif, inputs: bind(loading, declaration, motif) }] : [];
    });
}
