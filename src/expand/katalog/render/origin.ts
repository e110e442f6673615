import { formatPath, type Path, startsWithPath, valueAt } from '../../../kube/json.ts';
import type { Origin } from '../../../source/resource.ts';
import { type Draft, traceOf } from '../../draft.ts';
import type { ResourceEntry } from '../model.ts';
import { describePlace, isTemplate, type Part } from '../part.ts';
import { nearestPart } from './fields.ts';
import { fieldBehind, type Instance } from './instance.ts';
import type { Supplied } from './profiles.ts';
import type { Bindings } from './reads.ts';

/** One rendering of an entry: once in all, or once for each item of its `forEach`. */
export interface Pass extends Omit<Bindings, 'library'> {
  readonly instance: Instance;
  readonly entry: ResourceEntry;
  readonly supplied: readonly Supplied[];
}

function suppliedAt({ supplied }: Pass, field: Path): Supplied | undefined {
  return supplied.find((it) => startsWithPath(field, it.field));
}

/** Where a field of the entry was written: in the entry, or in the profile that supplied it. */
export function partOfField(pass: Pass, field: Path): Part {
  const supplied = suppliedAt(pass, field);
  if (!supplied) return nearestPart(pass.entry.part, field);
  return supplied.part ? nearestPart(supplied.part, field.slice(supplied.field.length)) : supplied.reference;
}

/** The field of the resource behind a field of the entry. Of a whole list or map, it is the item or member. */
export function settingOf(pass: Pass, field: Path): Path | undefined {
  const { instance, entry } = pass;
  const part = partOfField(pass, field);
  const setting = fieldBehind(instance, part, pass);
  if (!setting || suppliedAt(pass, field)) return setting;
  const below = field.slice(part.path.length - entry.part.path.length);
  const unset = below.findIndex(
    (_, index) => valueAt(instance.manifest.value, ...setting, ...below.slice(0, index + 1)) === undefined,
  );
  return [...setting, ...(unset < 0 ? below : below.slice(0, unset))];
}

function describeProfile(pass: Pass, { profile, reference }: Supplied): string {
  const chooser = fieldBehind(pass.instance, reference, pass);
  return chooser ? `${profile}, chosen by ${formatPath(chooser)}` : profile;
}

function at({ document, path }: Part): Origin['written'] {
  return { document, path };
}

/** Worked out only when a finding or `plugin explain` asks. */
export function originOf(pass: Pass, draft: Draft, path: Path): Origin {
  const { instance, entry } = pass;
  const trace = traceOf(draft, path);
  if (!trace && path.at(-1) === instance.dialect.ownerLabel) {
    const setting = ['metadata', 'name'];
    return { by: 'user', written: { document: instance.manifest, path: setting }, setting };
  }
  const field = trace ? [...trace.field, ...trace.rest] : [];
  const supplied = suppliedAt(pass, field);
  const nearest = nearestPart(entry.part, trace?.field ?? []);
  const isDeclared =
    trace && (nearest.path.length >= entry.part.path.length + trace.field.length || isTemplate(nearest.value));
  if (path.length > 0 && !supplied && !isDeclared) return { by: 'built-in default', written: at(entry.part) };

  const part = partOfField(pass, field);
  const setting = supplied && !supplied.part ? undefined : settingOf(pass, field);
  if (setting && valueAt(instance.manifest.value, ...setting) !== undefined) {
    return {
      by: 'user',
      written: { document: instance.manifest, path: setting },
      setting,
      detail: `through ${describePlace(part)}`,
    };
  }
  if (supplied) return { by: 'profile', written: at(part), setting, detail: describeProfile(pass, supplied) };
  return { by: 'katalog', written: at(part), setting, detail: part.owner.name };
}
