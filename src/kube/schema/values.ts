import { isList, isObject, type Json, type JsonObject, jsonEquals, listAt, type Path, valueAt } from '../json.ts';
import { describeProblem, missingField, notInEnum, type SchemaProblem, wrongType } from './problem.ts';
import { checkNumber, checkSize, checkString } from './scalars.ts';
import { itemSchema, listKeysOf, memberSchema, type Schema, type Steps, schemaOf } from './structural.ts';

function isInteger(value: Json): boolean {
  return typeof value === 'bigint' || Number.isInteger(value);
}

/** What the value should have been, if its type is wrong. */
function expectedType(type: string | undefined, value: Json): string | undefined {
  const unless = (fits: boolean, name: string): string | undefined => (fits ? undefined : name);
  switch (type) {
    case 'object':
      return unless(isObject(value), 'a map');
    case 'array':
      return unless(isList(value), 'a list');
    case 'string':
    case 'boolean':
      return unless(typeof value === type, `a ${type}`);
    case 'integer':
      return unless(isInteger(value), 'an integer');
    case 'number':
      return unless(typeof value === 'number' || typeof value === 'bigint', 'a number');
    case 'int-or-string':
      return unless(isInteger(value) || typeof value === 'string', 'an integer or a string');
    default:
      return undefined;
  }
}

function fingerprint(value: Json | undefined): string {
  if (isList(value)) return `[${value.map(fingerprint)}]`;
  if (!isObject(value)) return typeof value === 'string' ? JSON.stringify(value) : String(value);
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${fingerprint(value[key])}`)}}`;
}

function findRepeats(schema: Schema, list: readonly Json[], path: Path, steps: Steps): SchemaProblem[] {
  const listType = schema.keywords['x-kubernetes-list-type'];
  if (listType !== 'set' && listType !== 'map') return [];
  const keys = listKeysOf(schema);
  const what = listType === 'set' ? 'item' : `the ${keys.join(' and ')} of item`;
  const firsts = new Map<string, number>();
  return list.flatMap((item, index): SchemaProblem[] => {
    if (steps.left < 0) return [];
    const identity = fingerprint(listType === 'set' ? item : keys.map((key) => valueAt(item, key) ?? null));
    steps.left -= identity.length >> 4;
    const first = firsts.get(identity);
    if (first !== undefined)
      return [{ type: 'invalid-value', path: [...path, index], message: `repeats ${what} ${first}` }];
    firsts.set(identity, index);
    return [];
  });
}

function checkList(schema: Schema, list: readonly Json[], path: Path, steps: Steps): SchemaProblem[] {
  const items = itemSchema(schema);
  return [
    ...checkSize(schema, list.length, 'items', path),
    ...list.flatMap((item, index) => checkValue(items, item, [...path, index], steps)),
    ...findRepeats(schema, list, path, steps),
  ];
}

function checkMap(schema: Schema, map: JsonObject, path: Path, steps: Steps): SchemaProblem[] {
  const members = Object.entries(map);
  const required = schema.embedded ? [...new Set(['apiVersion', 'kind', ...schema.required])] : schema.required;
  steps.left -= members.length + required.length;
  return [
    ...checkSize(schema, members.length, 'fields', path),
    ...required.filter((key) => valueAt(map, key) === undefined).map((key) => missingField([...path, key])),
    ...members.flatMap(([key, value]) => {
      const member = memberSchema(schema, key);
      return member && value !== undefined ? checkValue(member, value, [...path, key], steps) : [];
    }),
  ];
}

function noFormFits(path: Path, outcomes: readonly SchemaProblem[][]): SchemaProblem {
  const reasons = outcomes.slice(0, 6).flatMap(([first]) => {
    if (!first) return [];
    return first.path.length > path.length
      ? describeProblem({ ...first, path: first.path.slice(path.length) })
      : `it ${first.message}`;
  });
  return {
    type: 'invalid-value',
    path,
    message: `fits none of its allowed forms (${[...new Set(reasons)].join('; or ')})`,
  };
}

function checkAlternatives(schema: Schema, value: Json, path: Path, steps: Steps): SchemaProblem[] {
  const { allOf, anyOf, oneOf, not } = schema.keywords;
  if (!allOf && !anyOf && !oneOf && !not) return [];
  const outcomesOf = (forms: Json | undefined): SchemaProblem[][] =>
    listAt(forms).map((form) => checkValue(schemaOf(form), value, path, steps));
  const problems = outcomesOf(allOf).flat();
  for (const forms of [anyOf, oneOf]) {
    const outcomes = outcomesOf(forms);
    const fitting = outcomes.filter((outcome) => outcome.length === 0).length;
    if (fitting === 0 && outcomes.length > 0) problems.push(noFormFits(path, outcomes));
    if (fitting > 1 && forms === oneOf) {
      problems.push({ type: 'invalid-value', path, message: `fits ${fitting} forms that exclude each other` });
    }
  }
  if (isObject(not) && checkValue(schemaOf(not), value, path, steps).length === 0) {
    problems.push({ type: 'invalid-value', path, message: 'has a form that its CRD rules out' });
  }
  return problems;
}

function checkByType(schema: Schema, value: Json, path: Path, steps: Steps): SchemaProblem[] {
  if (typeof value === 'string') return checkString(schema, value, path, steps);
  if (typeof value === 'number' || typeof value === 'bigint') return checkNumber(schema, value, path);
  if (isList(value)) return checkList(schema, value, path, steps);
  return isObject(value) ? checkMap(schema, value, path, steps) : [];
}

/** Checks a value whose defaults have been applied. Undeclared fields pass. */
export function checkValue(schema: Schema, value: Json, path: Path, steps: Steps): SchemaProblem[] {
  steps.left -= 1 + (schema.enum.length >> 3);
  if (steps.left < 0 || (value === null && schema.nullable)) return [];
  const expected = expectedType(schema.type, value);
  if (expected) return [wrongType(path, value, expected)];
  if (schema.enum.length > 0 && !schema.enum.some((allowed) => jsonEquals(allowed, value))) {
    return [notInEnum(path, value, schema.enum)];
  }
  const problems = checkByType(schema, value, path, steps);
  return value === null ? problems : problems.concat(checkAlternatives(schema, value, path, steps));
}
