import { outlineSchemas } from '../../../api/katalog/documents.ts';
import { readBoolean } from '../../../api/katalog/scalars.ts';
import { MOTIF } from '../../../api/katalog.ts';
import { valueAt } from '../../../kube/json.ts';
import { isKind, nameOf, refOf } from '../../../kube/object.ts';
import { closestWord } from '../../../report/wording.ts';
import { type Manifest, sourceOf, textAt } from '../../../source/document.ts';
import { identify } from '../../../source/identify.ts';
import type { Input, Inputs } from '../model.ts';
import { describePlace, keyOf, type Part, partAt, partsIn, textIn, wholePart } from '../part.ts';
import { conforms, isRemote, type Loading, readReferenced, report, reportInvalid } from './loading.ts';

export interface MotifImport {
  /** The same object for each import of one Motif. */
  readonly motif: Part;
  readonly inputs: Inputs;
}

function refuse(loading: Loading, part: Part, message: string, remedy: string): undefined {
  report(loading, part, { rule: 'katalog.import', message, remedy });
}

/** A Katalog or Motif whose outline is sound. */
export function outlineOf(loading: Loading, manifest: Manifest): Part | undefined {
  const { apiVersion, kind } = manifest.value;
  const whole = wholePart({ apiVersion, kind, name: refOf(manifest.value).name }, manifest);
  if (!conforms(loading, whole, outlineSchemas()[isKind(manifest.value, MOTIF) ? 'Motif' : 'Katalog']))
    return undefined;
  const names = new Set<string>();
  for (const input of partsIn(whole, 'inputs')) {
    const name = textIn(input, 'name');
    if (names.has(name)) reportInvalid(loading, input, `The input "${name}" is declared twice.`, 'Remove one.');
    names.add(name);
  }
  return whole;
}

function motifInFile(loading: Loading, reference: Part): Manifest | undefined {
  const documents = readReferenced(loading, reference);
  if (!documents) return undefined;
  const motifs = identify(documents).documents.filter(({ value }) => isKind(value, MOTIF));
  if (motifs.length === 1) return motifs[0];
  const message = `${textIn(reference)} holds ${motifs.length} Motifs, but an import takes one.`;
  return refuse(loading, reference, message, 'Name a file with one Motif, which has an apiVersion, a kind and a name.');
}

function versionOf(motif: Manifest): string {
  return valueAt(motif.value, 'metadata', 'version') ? textAt(motif, ['metadata', 'version']) : '';
}

function bare(version: string): string {
  return version.replace(/^v/, '');
}

/** `v1` stands for `v1.2.0`, and a tag such as `latest` or a digest for any version. */
function checkVersion(loading: Loading, reference: Part, wanted: string, motif: Manifest): void {
  const committed = versionOf(motif);
  if (!committed || !/^v?\d+(?:\.|$)/.test(wanted) || `${bare(committed)}.`.startsWith(`${bare(wanted)}.`)) return;
  report(loading, reference, {
    rule: 'katalog.warned',
    message: `This import asks for ${wanted} of Motif "${nameOf(motif.value)}", but gets the committed ${committed}.`,
    remedy: `Commit ${wanted} of the Motif, or import ${committed}.`,
    related: sourceOf(motif),
  });
}

function motifByName(loading: Loading, declaration: Part, takesKatalogs: boolean): Manifest | undefined {
  const reference = partAt(declaration, 'motif');
  const [last = '', pinned] = (textIn(reference).split('/').at(-1) ?? '').split('@');
  const [name = '', tag] = last.replace(/\.git$/, '').split(':');
  const version = pinned ?? tag ?? textIn(declaration, 'version');
  const namesakes = loading.importable.filter(({ value }) => nameOf(value) === name);
  const motifs = namesakes.filter(({ value }) => isKind(value, MOTIF));
  const found = motifs.find((motif) => bare(versionOf(motif)) === bare(version)) ?? motifs[0];
  if (found) checkVersion(loading, reference, version, found);
  const katalog = takesKatalogs ? namesakes.find((manifest) => manifest !== declaration.document) : undefined;
  if (found || katalog) return found ?? katalog;
  const message = `There is no Motif named "${name}" for ${textIn(reference)}, and presync never uses the network.`;
  return refuse(
    loading,
    reference,
    message,
    `Commit a copy of the Motif "${name}" beside the Katalog, or in the policy folder.`,
  );
}

function bind(loading: Loading, declaration: Part, motif: Part): Inputs {
  const inputs = new Map<string, Input>();
  for (const input of partsIn(motif, 'inputs')) {
    const name = textIn(input, 'name');
    const given = partAt(declaration, 'with', name);
    const binding = given.value === undefined ? partAt(input, 'default') : given;
    inputs.set(name, { type: textIn(input, 'type'), binding });
    if (binding.value === undefined && readBoolean(textIn(input, 'required'))) {
      refuse(loading, declaration, `Motif "${motif.owner.name}" requires the input "${name}".`, `Set with.${name}.`);
    }
  }
  for (const given of partsIn(declaration, 'with').filter((part) => !inputs.has(keyOf(part)))) {
    const meant = closestWord(keyOf(given), inputs.keys());
    const remedy = meant
      ? `Rename it to ${meant}.`
      : `Remove it. The inputs are: ${[...inputs.keys()].join(', ') || 'none'}.`;
    refuse(loading, given, `Motif "${motif.owner.name}" has no input "${keyOf(given)}".`, remedy);
  }
  return inputs;
}

export type Importer = (declarations: readonly Part[], takesKatalogs?: boolean) => MotifImport[];

/** Resolves the imports of one Katalog. Another Katalog can lend it profiles and notes, as a Motif does. */
export function importer(loading: Loading, onFailure: () => void): Importer {
  const outlines = new Map<string, Part>();
  const resolve = (declaration: Part, takesKatalogs: boolean): Part | undefined => {
    const name = textIn(declaration, 'motif');
    const isFile = !isRemote(name) && /^\.{0,2}\/|\.(?:ya?ml|json)$/i.test(name);
    const manifest = isFile
      ? motifInFile(loading, partAt(declaration, 'motif'))
      : motifByName(loading, declaration, takesKatalogs);
    const outline = manifest && outlineOf(loading, manifest);
    if (!outline) return undefined;
    const key = `${describePlace(outline)} ${outline.owner.name}`;
    if (!outlines.has(key)) outlines.set(key, outline);
    return outlines.get(key);
  };
  return (declarations, takesKatalogs = false) =>
    declarations.flatMap((declaration) => {
      loading.budget.spend('steps', 1000);
      const motif = resolve(declaration, takesKatalogs);
      if (!motif) onFailure();
      return motif ? [{ motif, inputs: bind(loading, declaration, motif) }] : [];
    });
}
