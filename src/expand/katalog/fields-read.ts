import { readBoolean } from '../../api/katalog/scalars.ts';
import type { Json } from '../../kube/json.ts';
import type { Declaration, Definition } from './model.ts';
import { isTemplate, keyOf, keysOf, type Part, partAt, partsIn, textIn } from './part.ts';
import { fieldsReadBy } from './render/reads.ts';

export interface ResourceField {
  /** It starts with `spec`. */
  readonly path: readonly string[];
  /** What a mutation rule always fills it in with. */
  readonly preset?: Json;
}

function within(part: Part): Part[] {
  return [part, ...partsIn(part).flatMap(within)];
}

function presetOf({ part }: Declaration): ResourceField[] {
  const { value } = partAt(part, 'default');
  const isPlain = typeof value === 'string' && !isTemplate(value);
  if (!isPlain || partsIn(part).some((field) => ['when', 'or', 'anyOf'].includes(keyOf(field)))) return [];
  const type = textIn(part, 'valueType').toLowerCase();
  const preset = type.startsWith('bool') ? readBoolean(value) : /^(?:string)?$/.test(type) ? value : Number(value);
  return [{ path: keysOf(textIn(part, 'field')), preset }];
}

/** The fields of a resource that its Katalog's templates, conditions and rules name. */
export function resourceFields({ entries, mutations, validations, normalizers, library }: Definition): ResourceField[] {
  const declarations: Declaration[] = [
    ...entries,
    ...mutations,
    ...validations,
    ...normalizers.map((part) => ({ part })),
  ];
  const named = declarations.flatMap(({ part, inputs }) =>
    within(part).flatMap((it) =>
      keyOf(it) === 'field' && !isTemplate(it.value) ? [keysOf(textIn(it))] : fieldsReadBy(it, { library, inputs }),
    ),
  );
  const fields: ResourceField[] = [
    ...named.map((path) => ({ path: path.map(String) })),
    ...mutations.flatMap(presetOf),
  ];
  return fields.filter(({ path }) => path[0] === 'spec' && !path.some(isTemplate));
}
