import { LIST_NAMES } from '../../api/katalog/resources.ts';
import { KATALOG_KINDS, type KatalogRole, katalogRoleOf } from '../../api/katalog.ts';
import { stringAt } from '../../kube/json.ts';
import { CRD } from '../../kube/kinds.ts';
import { isKind, kindKey, nameOf } from '../../kube/object.ts';
import type { Finding } from '../../report/finding.ts';
import type { Budget } from '../../source/budget.ts';
import type { Manifest } from '../../source/document.ts';
import { nearMiss } from '../../source/near-miss.ts';
import { loadKatalog, loadMotif } from './load/katalog.ts';
import type { Katalog, Library, ResourceEntry } from './model.ts';
import { distinct, gathers, loadWith } from './registry.ts';

export interface Validation {
  /** For each Komposer, Katalog and Motif, the lines that describe it. */
  readonly summaries: readonly (readonly string[])[];
  readonly findings: readonly Finding[];
}

type Row = readonly [label: string, value: string | number | undefined];

/** `deployments(2), services(1)`. */
function tally(counts: Iterable<readonly [string, number]>): string {
  return [...counts].flatMap(([name, count]) => (count > 0 ? `${name}(${count})` : [])).join(', ');
}

function contentRows(entries: readonly ResourceEntry[], { profiles, notes }: Library): Row[] {
  return [
    ['resources', tally(LIST_NAMES.map((name) => [name, entries.filter(({ list }) => list === name).length]))],
    ['profiles', tally([...profiles].map(([profileClass, named]) => [profileClass, named.size]))],
    ['notes', notes.size || undefined],
  ];
}

function summary({ value }: Manifest, rows: readonly Row[]): string[] {
  const description = stringAt(value.metadata, 'description')?.trim().split(/\s+/).join(' ');
  const version = value.metadata.version;
  const all: Row[] = [['version', typeof version === 'object' ? undefined : version?.toString()], ...rows];
  const lines = all
    .filter(([, text]) => text !== undefined && text !== '')
    .map(([label, text]) => `${label.padEnd(9)}: ${text}`);
  return [`● ${nameOf(value)}`, ...[...(description ? [description] : []), ...lines].map((line) => `  ${line}`)];
}

/** The static checks of `plugin katalog validate`. Imports by name are looked for among `manifests`. */
export function validateManifests(manifests: readonly Manifest[], budget: Budget): Validation {
  const inRole = (role: KatalogRole): Manifest[] => manifests.filter(({ value }) => katalogRoleOf(value) === role);
  const visible = {
    importable: manifests.filter(({ value }) => katalogRoleOf(value)),
    crds: manifests.filter(({ value }) => isKind(value, CRD)),
  };
  const load = (manifest: Manifest): ReturnType<typeof loadWith<Katalog>> & { readonly manifest: Manifest } => ({
    manifest,
    ...loadWith(manifest, visible, budget, (loading) => loadKatalog(loading, manifest)),
  });
  const komposers = inRole('Komposer').map(load);
  const alone = inRole('Katalog').filter((manifest) => !komposers.some(({ result }) => gathers(result, manifest)));
  const katalogs = [...komposers, ...alone.map(load)];
  const imported = new Set(katalogs.flatMap(({ result }) => result?.motifs ?? []).map(({ owner }) => owner.name));
  // A Motif that is imported has been checked against its Katalog's profiles and notes.
  const motifs = inRole('Motif').map((manifest) => ({
    manifest,
    ...loadWith(manifest, visible, budget, (loading) =>
      loadMotif(loading, manifest, !imported.has(nameOf(manifest.value))),
    ),
  }));

  const summaries = [
    ...katalogs.map(({ manifest, result }) => {
      if (!result) return summary(manifest, []);
      const kinds = result.definitions.map(({ type }) => kindKey(type)).join(', ');
      const entries = result.definitions.flatMap((definition) => definition.entries);
      return summary(manifest, [
        ['kinds', kinds],
        ['katalogs', result.gathered.map(({ owner }) => owner.name).join(', ')],
        ['motifs', result.motifs.map(({ owner }) => owner.name).join(', ')],
        ...contentRows(entries, result.library),
      ]);
    }),
    ...motifs.map(({ manifest, result }) =>
      summary(manifest, result ? [['inputs', result.inputs.size], ...contentRows(result.entries, result.library)] : []),
    ),
  ];
  const misspelt = manifests.flatMap((manifest) => nearMiss(manifest, KATALOG_KINDS) ?? []);
  const findings = [...katalogs, ...motifs].flatMap((it) => it.findings);
  return { summaries, findings: distinct([...misspelt, ...findings]) };
}
