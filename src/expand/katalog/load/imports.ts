import { outlineSchemas } from '../../../api/katalog/documents.ts';
import { type KatalogRole, katalogRoleOf } from '../../../api/katalog.ts';
import { valueAt } from '../../../kube/json.ts';
import { nameOf, refOf } from '../../../kube/object.ts';
import { type Manifest, sourceOf, textAt } from '../../../source/document.ts';
import { identify } from '../../../source/identify.ts';
import { describePlace, type Part, partsIn, textIn, wholePart } from '../part.ts';
import { conforms, type Loading, readReferenced, report, reportInvalid } from './loading.ts';

// Finding what a Katalog or a Komposer imports: in a file, or by name among those at hand.

export interface RegistryName {
  readonly name: string;
  readonly version: string;
}

export function refuseImport(loading: Loading, part: Part, message: string, remedy: string): undefined {
  report(loading, part, { rule: 'katalog.import', message, remedy });
}

/** A Katalog, Motif or Komposer whose outline is sound. It is the same object however often it is imported. */
export function outlineOf(loading: Loading, manifest: Manifest): Part | undefined {
  const { apiVersion, kind } = manifest.value;
  const whole = wholePart({ apiVersion, kind, name: refOf(manifest.value).name }, manifest);
  const key = `${describePlace(whole)} ${kind} ${whole.owner.name}`;
  if (loading.outlines.has(key)) return loading.outlines.get(key);
  if (!conforms(loading, whole, outlineSchemas()[katalogRoleOf(manifest.value) ?? 'Katalog'])) return undefined;
  const names = new Set<string>();
  for (const input of partsIn(whole, 'inputs')) {
    const name = textIn(input, 'name');
    if (names.has(name)) reportInvalid(loading, input, `The input "${name}" is declared twice.`, 'Remove one.');
    names.add(name);
  }
  loading.outlines.set(key, whole);
  return whole;
}

export function objectsInFile(loading: Loading, reference: Part, role: KatalogRole): Manifest[] | undefined {
  const documents = readReferenced(loading, reference);
  return documents && identify(documents).documents.filter(({ value }) => katalogRoleOf(value) === role);
}

/** `oci://host/path/redis:v1` and `https://host/redis.git@v1` both stand for `redis`. */
export function registryName(reference: string, version: string): RegistryName {
  const [last = '', pinned] = (reference.split('/').at(-1) ?? '').split('@');
  const [name = '', tag] = last.replace(/\.git$/, '').split(':');
  return { name, version: pinned ?? tag ?? version };
}

function versionOf(manifest: Manifest): string {
  return valueAt(manifest.value, 'metadata', 'version') ? textAt(manifest, ['metadata', 'version']) : '';
}

function bare(version: string): string {
  return version.replace(/^v/, '');
}

/** `v1` stands for `v1.2.0`, and a tag such as `latest` or a digest for any version. */
function checkVersion(loading: Loading, reference: Part, wanted: string, found: Manifest): void {
  const committed = versionOf(found);
  if (!committed || !/^v?\d+(?:\.|$)/.test(wanted) || `${bare(committed)}.`.startsWith(`${bare(wanted)}.`)) return;
  const { kind } = found.value;
  report(loading, reference, {
    rule: 'katalog.warned',
    message: `This import asks for ${wanted} of ${kind} "${nameOf(found.value)}", but gets the committed ${committed}.`,
    remedy: `Commit ${wanted} of the ${kind}, or import ${committed}.`,
    related: sourceOf(found),
  });
}

/** The committed copy that stands for a registry's, by preference the one of that version. */
export function objectNamed(
  loading: Loading,
  reference: Part,
  role: KatalogRole,
  { name, version }: RegistryName,
): Manifest | undefined {
  const namesakes = loading.importable.filter(
    (manifest) =>
      nameOf(manifest.value) === name && katalogRoleOf(manifest.value) === role && manifest !== reference.document,
  );
  const found = namesakes.find((manifest) => bare(versionOf(manifest)) === bare(version)) ?? namesakes[0];
  if (found) checkVersion(loading, reference, version, found);
  return found;
}
