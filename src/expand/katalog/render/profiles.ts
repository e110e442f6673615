import { ENTRY_SCHEMAS } from '../../../api/katalog/resources.ts';
import {
  isObject,
  type Json,
  type JsonObject,
  objectAt,
  type Path,
  stringAt,
  valueAt,
  withValueAt,
} from '../../../kube/json.ts';
import { builtInProfile } from '../built-in-profiles.ts';
import type { Profiles, ResourceEntry } from '../model.ts';
import { type Part, partAt } from '../part.ts';
import { PROFILE_SLOTS, type ProfileSlot } from '../profile-slots.ts';
import { type Rendering, renderText } from './fields.ts';
import { shapeAt, shapeOf } from './shapes.ts';

/** A field of an entry that a profile filled in. */
export interface Supplied {
  readonly field: Path;
  readonly profile: string;
  /** The field in the profile's definition. A built-in profile has none. */
  readonly part?: Part;
  /** Where the entry names the profile. */
  readonly reference: Part;
}

export interface Profiled {
  readonly fields: JsonObject;
  readonly supplied: readonly Supplied[];
  readonly unknown: readonly { readonly slot: ProfileSlot; readonly name: string }[];
}

function isSet(value: Json | undefined): boolean {
  return value !== undefined && value !== '';
}

function withoutField(fields: JsonObject, path: Path): JsonObject {
  const holder = objectAt(fields, ...path.slice(0, -1));
  if (!holder) return fields;
  return objectAt(withValueAt(fields, path.slice(0, -1), { ...holder, [String(path.at(-1))]: undefined })) ?? fields;
}

/**
 * A name from a template is not checked against the fields beside it, which then serve when the name is empty.
 * With a name the profile wins, except over a LimitRange's own list.
 */
function makeRoom(fields: JsonObject, { exclusive, profileClass }: ProfileSlot): JsonObject {
  return profileClass === 'limitRanges' ? fields : exclusive.reduce(withoutField, fields);
}

/** The paths at which a profile sets something. `behavior` is opened, since the entry's holds the reference. */
function pathsOf(body: Json | undefined): Path[] {
  const keys = Object.keys(objectAt(body) ?? {}).filter((key) => key !== 'name' && key !== 'description');
  return keys.flatMap((key) =>
    key === 'behavior' ? pathsOf(valueAt(body, key)).map((path) => [key, ...path]) : [[key]],
  );
}

/** The Katalog's own profiles and its Motifs' come before the built-in ones. */
export function applyProfiles(
  rendering: Rendering,
  entry: ResourceEntry,
  rendered: JsonObject,
  profiles: Profiles,
): Profiled {
  let fields = rendered;
  const supplied: Supplied[] = [];
  const unknown: Profiled['unknown'][number][] = [];
  const render = (field: Path, written: Part | undefined, builtIn: Json | undefined): Json | undefined =>
    written ? renderText(rendering, written, field.reduce(shapeAt, shapeOf(ENTRY_SCHEMAS[entry.list]))) : builtIn;
  for (const slot of (PROFILE_SLOTS[entry.list] ?? []).filter(({ target }) => isObject(valueAt(rendered, ...target)))) {
    const name = stringAt(rendered, ...slot.reference) || slot.fallback;
    if (!name) continue;
    const defined = profiles.get(slot.profileClass)?.get(name);
    const body = defined?.value ?? builtInProfile(slot.profileClass, name);
    if (body) fields = makeRoom(fields, slot);
    else unknown.push({ slot, name });
    for (const path of pathsOf(body).filter((inner) => !isSet(valueAt(fields, ...slot.target, ...inner)))) {
      const [field, part] = [[...slot.target, ...path], defined && partAt(defined, ...path)];
      const value = render(field, part, valueAt(body, ...path));
      if (value === undefined) continue;
      fields = objectAt(withValueAt(fields, field, value)) ?? fields;
      supplied.push({ field, profile: name, part, reference: partAt(entry.part, ...slot.reference) });
    }
  }
  return { fields, supplied, unknown };
}
