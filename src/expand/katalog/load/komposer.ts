import { readBoolean } from '../../../api/katalog/scalars.ts';
import { closestWord } from '../../../report/wording.ts';
import type { Manifest } from '../../../source/document.ts';
import { keyOf, type Part, partAt, partsIn, placeOf, textIn } from '../part.ts';
import { objectNamed, objectsInFile, outlineOf, type RegistryName, refuseImport, registryName } from './imports.ts';
import { type Loading, report, reportInvalid } from './loading.ts';

/** One document's say in a member of `spec.crds`. A Komposer has a say in each, even without an entry. */
export interface EntryLayer {
  readonly root: Part;
  readonly entry: Part;
}

/** An import is its URL, or a map with one. */
function urlOf(declaration: Part): Part {
  return typeof declaration.value === 'string' ? declaration : partAt(declaration, 'url');
}

function fromFile(loading: Loading, declaration: Part): Manifest[] | undefined {
  const reference = urlOf(declaration);
  const name = textIn(reference);
  if (name.startsWith('$')) {
    const message = `${name} is an environment variable, and a render reads none.`;
    return refuseImport(loading, reference, message, 'Commit the Katalog, and name it by a relative path.');
  }
  const katalogs = objectsInFile(loading, reference, 'Katalog');
  if (katalogs?.length !== 0) return katalogs;
  const remedy = `Name a file with a Katalog. A ${reference.owner.kind} cannot import another, or a Motif.`;
  return refuseImport(loading, reference, `${name} holds no Katalog.`, remedy);
}

function named(loading: Loading, reference: Part, wanted: RegistryName): Manifest[] | undefined {
  const found = objectNamed(loading, reference, 'Katalog', wanted);
  if (found) return [found];
  const { name } = wanted;
  const message = `There is no Katalog named "${name}", and presync fetches none from a registry.`;
  const remedy = `Commit a copy with that metadata.name beside the ${reference.owner.kind}, or in the policy folder.`;
  return refuseImport(loading, reference, message, remedy);
}

/** A source is one Katalog, or a registry with a map of those to take. */
function fromRegistry(loading: Loading, source: Part): (Manifest[] | undefined)[] {
  const nested = ['useKomposer', 'useStack'].map((key) => partAt(source, key)).find((it) => readBoolean(textIn(it)));
  if (nested) {
    const message = `${keyOf(nested)} imports another ${source.owner.kind}, and presync takes only Katalogs.`;
    return [refuseImport(loading, nested, message, `Remove ${keyOf(nested)}, and copy the overrides that you need.`)];
  }
  const listed = ['katalog', 'catalog', 'blueprint'].flatMap((key) => partsIn(source, key));
  if (listed.length > 0)
    return listed.map((it) => named(loading, it, { name: keyOf(it), version: textIn(it, 'version') }));
  return [named(loading, urlOf(source), registryName(textIn(urlOf(source)), textIn(source, 'version')))];
}

function fromChart(loading: Loading, source: Part): undefined {
  report(loading, source, {
    rule: 'input.unsupported',
    message: 'This import takes Katalogs from a Helm chart, which presync does not do.',
    remedy: 'Commit what "helm template" prints for the chart, and list that file under imports.files.',
  });
}

/** The Katalogs that a Komposer imports. */
export function gather(loading: Loading, komposer: Part, onFailure: () => void): Part[] {
  const declared = (key: string): Part[] => partsIn(komposer, 'imports', key);
  const found = [
    ...declared('registry').flatMap((source) => fromRegistry(loading, source)),
    ...declared('files').map((file) => fromFile(loading, file)),
    ...declared('helm').map((chart) => fromChart(loading, chart)),
  ];
  const outlines = found.flat().map((manifest) => {
    loading.budget.spend('steps', 1000);
    return manifest && outlineOf(loading, manifest);
  });
  if (outlines.includes(undefined)) onFailure();
  return [...new Set(outlines.filter((outline) => outline !== undefined))];
}

function importedEntries(loading: Loading, katalogs: readonly Part[]): Map<string, EntryLayer> {
  const imported = new Map<string, EntryLayer>();
  for (const root of katalogs) {
    for (const entry of partsIn(root, 'spec', 'crds')) {
      const first = imported.get(keyOf(entry));
      if (!first) imported.set(keyOf(entry), { root, entry });
      else {
        report(loading, entry, {
          rule: 'katalog.import',
          message: `Both "${first.root.owner.name}" and "${root.owner.name}" have the entry ${keyOf(entry)}, so they cannot be imported together.`,
          remedy: 'Rename one of the entries, or import only one of the two.',
          related: placeOf(first.entry),
        });
      }
    }
  }
  return imported;
}

/** The layer that says which kind an entry expands. A `crdFile` overrides `apiTypes`, even a later layer's. */
export function typingLayer(layers: readonly Part[]): Part | undefined {
  return layers.findLast((it) => textIn(it, 'crdFile')) ?? layers.findLast((it) => textIn(it, 'apiTypes', 'kind'));
}

/** Each member of `spec.crds` as it was imported, and then as `root` overrides it. */
export function layeredEntries(
  loading: Loading,
  root: Part,
  katalogs: readonly Part[],
  isComplete: boolean,
): EntryLayer[][] {
  const imported = importedEntries(loading, katalogs);
  const own = partsIn(root, 'spec', 'crds').filter((entry) => !imported.has(keyOf(entry)));
  const isStray = (entry: Part): boolean => partAt(root, 'imports').value !== undefined && !typingLayer([entry]);
  // An import that failed may have had the entry.
  for (const entry of isComplete ? own.filter(isStray) : []) {
    const meant = closestWord(keyOf(entry), imported.keys());
    const remedy = meant
      ? `Write ${meant}.`
      : `Remove it, or give it apiTypes. The imported entries are: ${[...imported.keys()].join(', ') || 'none'}.`;
    reportInvalid(loading, entry, `No imported Katalog has an entry ${keyOf(entry)} to override.`, remedy);
  }
  return [
    ...[...imported].map(([name, layer]) => [layer, { root, entry: partAt(root, 'spec', 'crds', name) }]),
    ...own.filter((entry) => !isStray(entry)).map((entry) => [{ root, entry }]),
  ];
}
