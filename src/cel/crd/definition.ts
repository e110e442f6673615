import { type JsonObject, listAt, numberAt, type Path, valueAt } from '../../kube/json.ts';
import type { SchemaProblem } from '../../kube/schema/problem.ts';
import { listKeysOf, memberSchema, type Schema, schemaOf } from '../../kube/schema/structural.ts';
import type { Spend } from '../../source/budget.ts';
import { checkExpression, notCompiling } from '../check.ts';
import { times } from '../cost.ts';
import { programOf } from '../evaluate.ts';
import { type CrdRule, hasRules, parseFieldPath, RULES, rulesOf, schemasBelow } from './schema.ts';
import { LARGEST_REQUEST, smallestSize, typeOfSchema } from './types.ts';

/** The API server's limits on the worst case: of one rule wherever it applies, and of all rules of a version. */
const RULE_COST = 10_000_000;
const SCHEMA_COST = 100_000_000;

interface Level {
  readonly schema: Schema;
  /** In the CRD. */
  readonly path: Path;
  readonly isRoot: boolean;
  /** How many values of an object it can describe. */
  readonly count: number;
  /** It lies in no list without keys, so each value has at most one old one. */
  readonly isPaired: boolean;
}

function* levelsOf(level: Level): Generator<Level> {
  const { schema, path, count, isPaired } = level;
  yield level;
  for (const [steps, below] of schemasBelow(schema)) {
    if (!hasRules(below)) continue;
    const [keyword] = steps;
    const most =
      keyword === 'properties' ? 1 : numberAt(schema.keywords, keyword === 'items' ? 'maxItems' : 'maxProperties');
    yield* levelsOf({
      schema: below,
      path: [...path, ...steps],
      isRoot: false,
      count: times(count, most ?? Infinity),
      isPaired: isPaired && (keyword !== 'items' || listKeysOf(schema).length > 0),
    });
  }
}

function tooCostly(path: Path, cost: number, limit: number): SchemaProblem {
  const factor = cost > 100 * limit ? 'more than 100' : (cost / limit).toFixed(1);
  return {
    type: 'invalid-value',
    path,
    message: `could cost ${factor} times as much as the API server allows`,
    remedy:
      'Set maxItems, maxProperties and maxLength on what its CEL reads and on the lists around it, or simplify the CEL.',
    onlyIfNew: true,
  };
}

function checkOptions(
  { rule, message, fieldPath, optionalOldSelf }: CrdRule,
  path: Path,
  level: Level,
): SchemaProblem[] {
  const program = programOf(rule);
  const readsOld = 'inputs' in program && program.inputs.has('oldSelf');
  const field = parseFieldPath(fieldPath)?.reduce(
    (schema: Schema | undefined, step) => schema && memberSchema(schema, step),
    level.schema,
  );
  const faults: readonly (readonly [holds: boolean, key: string, message: string, remedy: string])[] = [
    [
      readsOld && !level.isPaired,
      'rule',
      'reads oldSelf inside a list whose items cannot be paired with the old ones',
      'Give the list x-kubernetes-list-type: map and keys, or move the rule up to it.',
    ],
    [
      !readsOld && 'inputs' in program && optionalOldSelf !== undefined,
      'optionalOldSelf',
      'is set, but the rule does not read oldSelf',
      'Remove it.',
    ],
    [rule.trim().includes('\n') && !message, 'rule', 'has several lines and no message', 'Give the rule a message.'],
    [
      !field,
      'fieldPath',
      'leads to no field of the schema',
      "Write it from the rule's own place, as in .name or ['a.b'].",
    ],
  ];
  return faults.flatMap(([holds, key, message, remedy]) =>
    holds ? { type: 'invalid-value', path: [...path, key], message, remedy } : [],
  );
}

/** The worst case of each of a rule's expressions, or why it does not compile. */
function costsOf(
  rule: CrdRule,
  path: Path,
  { schema, isRoot, count }: Level,
): (SchemaProblem | readonly [Path, number])[] {
  const self = typeOfSchema(schema, isRoot || schema.embedded);
  const inputs = { self, oldSelf: rule.optionalOldSelf === true ? { name: 'optional', item: self } : self };
  const places = Number.isFinite(count) ? count : Math.floor(LARGEST_REQUEST / (smallestSize(schema) + 1));
  return (['rule', 'messageExpression'] as const).flatMap((key) => {
    const expression = rule[key]?.trim();
    if (!expression) return [];
    const checked = checkExpression(expression, inputs, key === 'rule' ? 'bool' : 'string');
    const at = [...path, key];
    return [
      'trouble' in checked
        ? notCompiling(at, checked)
        : ([at, times(checked.cost, key === 'rule' ? places : 1)] as const),
    ];
  });
}

function checkVersion(root: Level, spend: Spend): SchemaProblem[] {
  const results = [...levelsOf(root)].flatMap((level) =>
    rulesOf(level.schema).flatMap((rule, index) => {
      spend(rule.rule.length + (rule.messageExpression?.length ?? 0));
      const path = [...level.path, RULES, index];
      return [...checkOptions(rule, path, level), ...costsOf(rule, path, level)];
    }),
  );
  const problems: SchemaProblem[] = [];
  let total = 0;
  for (const result of results) {
    if ('message' in result) problems.push(result);
    else if (result[1] > RULE_COST) problems.push(tooCostly(...result, RULE_COST));
    else total += result[1];
  }
  return total > SCHEMA_COST ? [...problems, tooCostly(root.path, total, SCHEMA_COST)] : problems;
}

/** Why the API server would refuse a CRD for its CEL rules. */
export function checkDefinitionRules(crd: JsonObject, spend: Spend): SchemaProblem[] {
  return listAt(crd, 'spec', 'versions').flatMap((_, index) => {
    const path = ['spec', 'versions', index, 'schema', 'openAPIV3Schema'];
    return checkVersion(
      { schema: schemaOf(valueAt(crd, ...path)), path, isRoot: true, count: 1, isPaired: true },
      spend,
    );
  });
}
