import { readBoolean } from '../../../api/katalog/scalars.ts';
import { checkDepth } from '../../../template/failure.ts';
import { isMap, isNil, numberOf, textOf, type Value, type ValueMap } from '../../../template/values.ts';
import type { Declaration } from '../model.ts';
import { keyOf, keysOf, type Part, partAt, partsIn, textIn } from '../part.ts';
import { passes } from './conditions.ts';
import { type Instance, reportFailure } from './instance.ts';
import { attempt, PlacedFailure, placing, type TemplateScope } from './scope.ts';
import { typedValue } from './typed.ts';

interface Change {
  readonly keys: readonly string[];
  readonly value: Value;
  readonly part: Part;
}

function withMember(scope: TemplateScope, map: Value, [key = '', ...rest]: readonly string[], value: Value): ValueMap {
  const copy = new Map(isMap(map) ? map : []);
  scope.spend(1 + copy.size);
  return copy.set(key, rest.length === 0 ? value : withMember(scope, copy.get(key), rest, value));
}

function changed(scope: TemplateScope, { keys, value, part }: Change): TemplateScope {
  placing(part, () => checkDepth(keys.length));
  return scope.replaced(withMember(scope, scope.data, keys, value));
}

/** An empty text leaves the field alone, unless text is what is wanted. */
function converted(text: string, type: string, part: Part): Value {
  if (type === '' || type === 'string') return text;
  if (text === '') return undefined;
  const value = type.startsWith('bool') ? readBoolean(text) : numberOf(text);
  if (value !== undefined && (!type.startsWith('int') || typeof value === 'bigint')) return value;
  throw new PlacedFailure('evaluation', `its result is not of the type ${type}`, part);
}

function normalization(scope: TemplateScope, block: Part, part: Part): Change | undefined {
  const type = textIn(block, 'types', keyOf(part)).toLowerCase();
  const value = type ? converted(scope.text(part), type, part) : (typedValue(scope, part) ?? '');
  return type && textOf(value) === '' ? undefined : { keys: ['spec', ...keysOf(keyOf(part))], value, part };
}

function mutation(scope: TemplateScope, rule: Part): Change | undefined {
  const verdict = passes(scope, rule);
  if (verdict instanceof PlacedFailure) throw verdict;
  if (!verdict) return undefined;
  const field = partAt(rule, 'field');
  const path = scope.text(field);
  const part = partAt(rule, partAt(rule, 'override').value === undefined ? 'default' : 'override');
  if (keyOf(part) === 'default' && (scope.lookUp(path, field) ?? '') !== '') return undefined;
  const value = converted(scope.text(part), textIn(rule, 'valueType').toLowerCase(), part);
  return isNil(value) ? undefined : { keys: keysOf(path), value, part };
}

function applied(
  instance: Instance,
  scope: TemplateScope,
  decide: () => Change | undefined,
  { inputs }: Partial<Declaration> = {},
): TemplateScope {
  const next = attempt(() => {
    const change = decide();
    return change ? changed(scope, change) : scope;
  });
  if (!(next instanceof PlacedFailure)) return next;
  reportFailure(instance, next, { inputs });
  return scope;
}

/** Every template reads the resource as it was written, so their order does not matter. */
export function normalize(instance: Instance, written: TemplateScope): TemplateScope {
  let scope = written;
  for (const block of instance.definition.normalizers) {
    for (const part of partsIn(block, 'spec'))
      scope = applied(instance, scope, () => normalization(written, block, part));
  }
  return scope;
}

/** Each rule sees what the ones before it set. */
export function mutate(instance: Instance, normalized: TemplateScope): TemplateScope {
  return instance.definition.mutations.reduce(
    (scope, rule) => applied(instance, scope, () => mutation(scope.withInputs(rule.inputs), rule.part), rule),
    normalized,
  );
}
