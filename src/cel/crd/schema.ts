import { isObject, type Json, listAt, objectAt, type Path, stringAt } from '../../kube/json.ts';
import { itemSchema, propertiesOf, type Schema, schemaOf } from '../../kube/schema/structural.ts';

export const RULES = 'x-kubernetes-validations';

/** One entry of `x-kubernetes-validations`. */
export interface CrdRule {
  readonly rule: string;
  readonly message: string | undefined;
  readonly messageExpression: string | undefined;
  readonly fieldPath: string;
  readonly optionalOldSelf: Json | undefined;
}

export function rulesOf(schema: Schema): CrdRule[] {
  return listAt(schema.keywords, RULES).map((entry) => ({
    rule: stringAt(entry, 'rule') ?? '',
    message: stringAt(entry, 'message')?.trim(),
    messageExpression: stringAt(entry, 'messageExpression'),
    fieldPath: stringAt(entry, 'fieldPath') ?? '',
    optionalOldSelf: objectAt(entry)?.optionalOldSelf ?? undefined,
  }));
}

/** The schemas one level down, each with its path in this one. */
export function schemasBelow(schema: Schema): (readonly [Path, Schema])[] {
  const { items, additionalProperties } = schema.keywords;
  return [
    ...Object.entries(propertiesOf(schema)).map(([name, member]) => [['properties', name], schemaOf(member)] as const),
    ...(isObject(items) ? [[['items'], itemSchema(schema)] as const] : []),
    ...(isObject(additionalProperties) ? [[['additionalProperties'], schemaOf(additionalProperties)] as const] : []),
  ];
}

/** Asks whether a schema, or any below it, has a rule of some sort. */
function hasAny(isWanted: (rule: CrdRule) => boolean): (schema: Schema) => boolean {
  const known = new WeakMap<Schema, boolean>();
  return function has(schema): boolean {
    const answer =
      known.get(schema) ?? (rulesOf(schema).some(isWanted) || schemasBelow(schema).some(([, it]) => has(it)));
    known.set(schema, answer);
    return answer;
  };
}

export const hasRules = hasAny(() => true);
export const hasTransitionRules = hasAny(({ rule }) => rule.includes('oldSelf'));

const FIELD_STEP = /\.([^.[\]]+)|\['((?:[^'\\]|\\.)*)'\]/gy;

/** A rule's `fieldPath`, such as `.a['b.c']`. Nothing if it is not one. */
export function parseFieldPath(text: string): string[] | undefined {
  const steps = [...text.matchAll(FIELD_STEP)];
  if (steps.reduce((length, [step]) => length + step.length, 0) < text.length) return undefined;
  return steps.map(([, plain, quoted = '']) => plain ?? quoted.replace(/\\(.)/g, '$1'));
}
