import { isList, isObject, type Json, type Path } from '../json.ts';
import { quantityOf } from '../quantity.ts';
import { isBase64, isTimestamp } from '../schema/formats.ts';
import type { FieldType, PreparedKind, ScalarType, StructType } from '../schema/prepared.ts';
import { invalidValue, type SchemaProblem, unknownField, wrongType } from '../schema/problem.ts';
import { fitsBits } from '../schema/scalars.ts';

interface Walk {
  /** Changed in place, since this runs on every value of every render. A problem takes a copy. */
  readonly path: (string | number)[];
  readonly problems: SchemaProblem[];
}

function checkText(type: 'base64' | 'time', text: string, path: Path): SchemaProblem | undefined {
  if (type === 'base64') {
    return isBase64(text) ? undefined : { type: 'invalid-value', path: [...path], message: 'is not valid base64' };
  }
  return isTimestamp(text) ? undefined : invalidValue(path, text, 'be a time such as 2030-01-31T09:00:00Z');
}

function checkInteger(value: Json, bits: 32 | 64, path: Path, expected: string): SchemaProblem | undefined {
  if (typeof value !== 'bigint' && !(typeof value === 'number' && Number.isInteger(value))) {
    return wrongType(path, value, expected);
  }
  return fitsBits(value, bits) ? undefined : invalidValue(path, value, `fit in ${bits} bits`);
}

function checkQuantity(value: Json, path: Path): SchemaProblem | undefined {
  if (typeof value === 'number' || typeof value === 'bigint') return undefined;
  if (typeof value !== 'string') return wrongType(path, value, 'a quantity');
  if (/^\d+(?:m|[KMG]i)?$/.test(value) || quantityOf(value)) return undefined;
  // The server reads a suffix without digits as 0.
  if (value.trim() !== '' && quantityOf(`0${value.trim()}`)) return undefined;
  return invalidValue(path, value, 'be a quantity such as 500m, 2 or 512Mi');
}

function checkScalar(type: ScalarType, value: Json, path: Path): SchemaProblem | undefined {
  switch (type) {
    case 'any':
      return undefined;
    case 'string':
    case 'boolean':
      return typeof value === type ? undefined : wrongType(path, value, `a ${type}`);
    case 'int32':
      return checkInteger(value, 32, path, 'an integer');
    case 'int64':
      return checkInteger(value, 64, path, 'an integer');
    case 'int-or-string':
      return typeof value === 'string' ? undefined : checkInteger(value, 32, path, 'an integer or a string');
    case 'double':
      return typeof value === 'number' || typeof value === 'bigint' ? undefined : wrongType(path, value, 'a number');
    case 'quantity':
      return checkQuantity(value, path);
    default:
      return typeof value === 'string' ? checkText(type, value, path) : wrongType(path, value, 'a string');
  }
}

/** Returns the problem of the value itself; those of its members go to `walk`. */
type Decoder = (value: Json, walk: Walk) => SchemaProblem | undefined;

const checkString: Decoder = (value, { path }) => checkScalar('string', value, path);

function visit(check: Decoder, step: string | number, value: Json | undefined, walk: Walk): void {
  // Go decodes a null as the field's zero value.
  if (value === null || value === undefined || (check === checkString && typeof value === 'string')) return;
  walk.path.push(step);
  const problem = check(value, walk);
  if (problem) walk.problems.push(problem);
  walk.path.pop();
}

function structCheck(kind: PreparedKind, { fields }: StructType): Decoder {
  // Filled as fields are met, since an object uses few of the hundreds that its kind has.
  const checks = new Map<string, Decoder>();
  const checkOf = (key: string): Decoder | undefined => {
    const type = Object.hasOwn(fields, key) ? fields[key] : undefined;
    return type === undefined ? undefined : checks.set(key, checkFor(kind, type)).get(key);
  };
  return (map, walk) => {
    if (!isObject(map)) return wrongType(walk.path, map, 'a map');
    for (const key in map) {
      const check = checks.get(key) ?? checkOf(key);
      if (check) visit(check, key, map[key], walk);
      else if (map[key] !== undefined) walk.problems.push(unknownField([...walk.path, key], Object.keys(fields)));
    }
    return undefined;
  };
}

function mapCheck(member: Decoder): Decoder {
  return (map, walk) => {
    if (!isObject(map)) return wrongType(walk.path, map, 'a map');
    for (const key in map) visit(member, key, map[key], walk);
    return undefined;
  };
}

function listCheck(item: Decoder): Decoder {
  return (list, walk) => {
    if (!isList(list)) return wrongType(walk.path, list, 'a list');
    for (let index = 0; index < list.length; index++) visit(item, index, list[index], walk);
    return undefined;
  };
}

const structChecks = new WeakMap<StructType, Decoder>();

function checkFor(kind: PreparedKind, type: FieldType): Decoder {
  if (type === 'string') return checkString;
  if (typeof type === 'string') return (value, { path }) => checkScalar(type, value, path);
  if (typeof type === 'number') {
    const struct = kind.structs[type] as StructType;
    if (!structChecks.has(struct)) structChecks.set(struct, structCheck(kind, struct));
    return structChecks.get(struct) as Decoder;
  }
  return 'map' in type ? mapCheck(checkFor(kind, type.map)) : listCheck(checkFor(kind, type.list));
}

/** Checks `value`, which is at `path` in its object, as the API server's strict decoder does. */
export function checkDecoding(kind: PreparedKind, value: Json, path: Path = []): SchemaProblem[] {
  const walk: Walk = { path: [...path], problems: [] };
  const problem = checkFor(kind, 0)(value, walk);
  return problem ? [problem] : walk.problems;
}
