import { isList, isObject, jsonEquals } from '../json.ts';
import { goPattern } from '../schema/pattern.ts';
import { schemaOf } from '../schema/structural.ts';
import { surveyFields } from '../schema/unknown-fields.ts';
import { checkValue } from '../schema/values.ts';
import { type Check, DISTINCT, each, filled, oneOf, required, shown, struct, text } from './checks.ts';
import type { Field } from './field.ts';

const PRESERVES = 'x-kubernetes-preserve-unknown-fields';
const EMBEDDED = 'x-kubernetes-embedded-resource';
const INT_OR_STRING = 'x-kubernetes-int-or-string';
const LIST_TYPE = 'x-kubernetes-list-type';
const LIST_KEYS = 'x-kubernetes-list-map-keys';
const MAP_TYPE = 'x-kubernetes-map-type';
const CEL_RULES = 'x-kubernetes-validations';
const JUNCTORS = ['allOf', 'anyOf', 'oneOf'];
const ONLY_OUTSIDE_JUNCTORS = [
  'type',
  'title',
  'description',
  'default',
  'nullable',
  'additionalProperties',
  PRESERVES,
  EMBEDDED,
  INT_OR_STRING,
  LIST_TYPE,
  LIST_KEYS,
  MAP_TYPE,
  CEL_RULES,
];
const STEPS_PER_DEFAULT = 10_000;
const LONGEST_CHECKED_PATTERN = 10_000;

const UNSUPPORTED: Check = (keyword) => {
  if (keyword.value !== false && !jsonEquals(keyword.value, {})) keyword.forbid('in a CRD');
};

const CEL_RULE = struct({
  rule: required(text((rule) => rule.trim() !== '', 'be a CEL expression')),
  message: text((it) => it.trim() !== '' && !/[\r\n]/.test(it.trim()), 'be one line of text'),
  reason: filled(oneOf('FieldValueInvalid FieldValueForbidden FieldValueRequired FieldValueDuplicate')),
});

/** What holds at every level, by keyword. A large CRD has thousands of levels with two or three keywords each. */
const KEYWORDS: ReadonlyMap<string | number, Check> = new Map([
  ...['id', '$ref', '$schema', 'definitions', 'dependencies', 'patternProperties', 'additionalItems'].map(
    (key) => [key, UNSUPPORTED] as const,
  ),
  ['type', oneOf('object array string integer number boolean')],
  ['uniqueItems', (it) => (it.value === true ? it.must('not be true', `Use ${LIST_TYPE}: set instead.`) : undefined)],
  [
    'pattern',
    text(
      (it) => it.length > LONGEST_CHECKED_PATTERN || goPattern(it) !== undefined,
      'be a regular expression in RE2 syntax',
    ),
  ],
  ['items', (it) => (isList(it.value) && it.isFilled ? it.must('be one schema') : undefined)],
  ['additionalProperties', checkOtherMembers],
  [PRESERVES, (it) => (it.value === false ? it.must('be true, or left out') : undefined)],
  [MAP_TYPE, (it) => checkTopology(it, 'object', 'atomic granular')],
  [LIST_TYPE, checkListType],
  [LIST_KEYS, (it) => (it.parent.at(LIST_TYPE).text === 'map' ? undefined : it.forbid(`unless ${LIST_TYPE} is map`))],
  [CEL_RULES, each(CEL_RULE)],
]);

function checkOtherMembers(others: Field): void {
  if (others.value !== true && others.parent.at('properties').members.length > 0) others.forbid('beside properties');
}

function checkTopology(keyword: Field, type: string, values: string): void {
  filled(oneOf(values))(keyword);
  if (keyword.parent.at('type').text !== type) keyword.forbid(`unless the type is ${type}`);
}

function checkListKeys(keys: Field, items: Field): void {
  keys.require(`when ${LIST_TYPE} is map`);
  DISTINCT(keys);
  if (items.at('type').text !== 'object') items.at('type').conflict(`must be object when ${LIST_TYPE} is map`);
  const demanded = new Set(items.at('required').items.map((it) => it.text));
  for (const key of keys.items) {
    const member = items.at('properties', key.text);
    const isScalar = member.isSet && !['object', 'array'].includes(member.at('type').text);
    if (!isScalar) key.conflict(`is ${shown(key)}, but the items have no such scalar property`);
    else if (member.at('nullable').value === true) member.at('nullable').forbid("on a list's key");
    else if (!demanded.has(key.text) && !member.at('default').isSet)
      key.conflict(`is ${shown(key)}, which must be required or have a default`);
  }
}

function checkListType(keyword: Field): void {
  checkTopology(keyword, 'array', 'atomic set map');
  const items = keyword.parent.at('items');
  if (keyword.text !== 'set' && keyword.text !== 'map') return;
  if (items.at('nullable').value === true) items.at('nullable').forbid(`when ${LIST_TYPE} is ${keyword.text}`);
  if (keyword.text === 'map') checkListKeys(keyword.parent.at(LIST_KEYS), items);
  else checkSetItems(items);
}

function checkSetItems(items: Field): void {
  const type = items.at('type').text;
  const topology = type === 'object' ? items.at(MAP_TYPE) : items.at(LIST_TYPE);
  if ((type === 'object' || topology.isSet) && topology.text !== 'atomic')
    topology.conflict('must be atomic in the items of a set');
}

function checkKeywords(schema: Field): void {
  for (const keyword of schema.members) if (keyword.isSet) KEYWORDS.get(keyword.key)?.(keyword);
}

function junctorsOf(schema: Field): Field[] {
  const forms = JUNCTORS.flatMap((key) => schema.at(key).items);
  return schema.at('not').isSet ? [...forms, schema.at('not')] : forms;
}

/** The one place where a form may give a type: in a level's own `anyOf`, or in that of its first `allOf`. */
function isIntOrString({ parent }: Field, depth: number): boolean {
  const isInFirst = parent.parent.key === 0 && parent.parent.parent.key === 'allOf';
  const types = parent.items.map((form) => form.at('type').text).join();
  return parent.key === 'anyOf' && types === 'integer,string' && (depth === 0 || (depth === 1 && isInFirst));
}

/** A form inside `allOf`, `anyOf`, `oneOf` or `not` may only restrict values. */
function checkForm(form: Field, depth = 0): void {
  checkKeywords(form);
  for (const key of ONLY_OUTSIDE_JUNCTORS) {
    if (key === 'type' && isIntOrString(form, depth)) continue;
    if (form.at(key).value !== false)
      form.at(key).forbid('inside allOf, anyOf, oneOf or not', 'Move it outside of them.');
  }
  const below = [...form.at('properties').members, form.at('items')].filter(({ value }) => isObject(value));
  for (const inner of [...below, ...junctorsOf(form)]) checkForm(inner, depth + 1);
}

/** What the root's forms restrict must be declared outside of them too. */
function checkDeclared(form: Field, schema: Field): void {
  for (const inner of junctorsOf(form)) checkDeclared(inner, schema);
  const pairs = form.at('properties').members.map((it) => [it, schema.at('properties', it.key)] as const);
  for (const [inner, declared] of [...pairs, [form.at('items'), schema.at('items')] as const]) {
    if (!inner.isSet) continue;
    if (declared.isSet) checkDeclared(inner, declared);
    else if (!schema.at('additionalProperties').isSet)
      inner.conflict('is not declared outside of allOf, anyOf, oneOf and not', 'Declare it there too.');
  }
}

function checkDefault(given: Field): void {
  const [schema, { value = null }] = [schemaOf(given.parent.value), given];
  const steps = { left: STEPS_PER_DEFAULT };
  const problems = checkValue(schema, value, [], steps);
  const { problems: unknown } = surveyFields(schemaOf({ properties: { value: given.parent.value } }), { value });
  for (const { path, ...problem } of [
    ...(steps.left < 0 ? [] : problems),
    ...unknown.map((it) => ({ ...it, path: it.path.slice(1) })),
  ]) {
    if (problem.type !== 'limit')
      path.reduce((field, step) => field.at(step), given).report({ ...problem, type: 'conflict' });
  }
}

function checkResource(schema: Field): void {
  if (schema.at('type').isFilled) oneOf('object')(schema.at('type'));
  schema.at('additionalProperties').forbid('on a whole resource');
  for (const [key, type] of [
    ['apiVersion', 'string'],
    ['kind', 'string'],
    ['metadata', 'object'],
  ] as const) {
    const member = schema.at('properties', key);
    if (member.isSet) required(oneOf(type))(member.at('type'));
  }
}

function checkType(schema: Field): void {
  const [type, preserves, isEither] = [
    schema.at('type'),
    schema.at(PRESERVES).value === true,
    schema.at(INT_OR_STRING).value === true,
  ];
  const isEmbedded = schema.at(EMBEDDED).value === true;
  if (isEmbedded || (!preserves && !isEither)) type.require('', `Set it, or allow any value with ${PRESERVES}: true.`);
  if (type.text === 'array') schema.at('items').require('for an array');
  if (isEither && (preserves || isEmbedded))
    schema.at(preserves ? PRESERVES : EMBEDDED).forbid(`beside ${INT_OR_STRING}`);
  if (!isEmbedded) return;
  checkResource(schema);
  if (!preserves && schema.at('properties').members.length === 0)
    schema.at('properties').require(`in an embedded resource without ${PRESERVES}`);
}

function checkLevel(schema: Field): void {
  checkKeywords(schema);
  checkType(schema);
  const hasTwoTypes = schema.at('type').isSet && schema.at(INT_OR_STRING).value === true;
  if (schema.at('default').isSet && !hasTwoTypes) checkDefault(schema.at('default'));
  for (const form of junctorsOf(schema)) checkForm(form);
  for (const member of schema.at('properties').members) checkLevel(member);
  for (const key of ['items', 'additionalProperties']) if (isObject(schema.at(key).value)) checkLevel(schema.at(key));
}

function checkRootMetadata(metadata: Field): void {
  const reason = 'here, as a CRD may restrict only name and generateName';
  for (const member of metadata.at('properties').members) {
    if (member.key !== 'name' && member.key !== 'generateName') member.forbid(reason);
    else member.at('default').forbid('in metadata');
  }
  for (const keyword of metadata.members) {
    if (!['type', 'properties', 'externalDocs', 'example'].includes(String(keyword.key)) && keyword.value !== false)
      keyword.forbid(reason);
  }
}

/** The schema must be structural: it gives the type of every field outside of its logical junctors. */
export function checkRootSchema(schema: Field): void {
  checkLevel(schema);
  if (schema.at(EMBEDDED).value !== true) checkResource(schema);
  checkRootMetadata(schema.at('properties', 'metadata'));
  for (const key of ['apiVersion', 'kind']) schema.at('properties', key, 'default').forbid(`for ${key}`);
  if (schema.at('nullable').value === true) schema.at('nullable').forbid('at the root');
  for (const form of junctorsOf(schema)) checkDeclared(form, schema);
  if (!schema.parent.parent.at('subresources', 'status').isSet) return;
  for (const key of [...JUNCTORS, 'not', 'default', 'enum', 'minProperties', 'maxProperties', MAP_TYPE])
    schema.at(key).forbid('at the root beside the status subresource');
}
