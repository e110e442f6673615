/**
 * What the API server works out about an expression before it stores it: its type, and the most that it could cost.
 * Where we know less than the server, a type is `dyn` and a length is 0, so that whatever is found here is certain.
 */
import type { Path } from '../kube/json.ts';
import { goPattern } from '../kube/schema/pattern.ts';
import type { SchemaProblem } from '../kube/schema/problem.ts';
import { LIST_COST, MAP_COST, times } from './cost.ts';
import { type Estimate, estimateCall, itemOf, sumOf } from './estimate.ts';
import { programOf, troubleIn } from './evaluate.ts';
import { describeCall, type Overload, overloadsOf } from './library/index.ts';
import type { Expr, ExprOf, Item, LoopMacro } from './syntax.ts';
import { refuse, type Trouble } from './trouble.ts';
import { type CelType, commonType, DYN, describeType, mayBeAnything, mayBeSame } from './types.ts';
import { sizeOf, typeOf } from './values.ts';

type Names = ReadonlyMap<string, Estimate>;

const NEVER_NULL = ['bool', 'bytes', 'double', 'int', 'list', 'string', 'uint'];
const BOOL: CelType = { name: 'bool' };

/** What the server adds to each turn for the macro's own bookkeeping. */
const TURN_COSTS: Readonly<Record<LoopMacro, number>> = {
  all: 3,
  exists: 4,
  exists_one: 2,
  existsOne: 2,
  filter: 13,
  map: 12,
  sortBy: 12,
  transformList: 12,
  transformMap: 3,
  transformMapEntry: 2,
};

function checkCondition(expr: Expr, names: Names): Estimate {
  const condition = check(expr, names);
  return mayBeSame(condition.type, BOOL)
    ? condition
    : refuse(`a condition is of type ${describeType(condition.type)}, not bool`);
}

function contentOf(type: CelType): CelType {
  return type.name === 'optional' ? (type.item ?? DYN) : type;
}

function memberType(holder: CelType, { key, form }: ExprOf<'select'>): CelType {
  const isIndex = form.startsWith('[');
  if (holder.field && !isIndex && key.op === 'literal')
    return holder.field(String(key.value)) ?? refuse(`the schema has no field ${key.value} there`);
  const isHolder = mayBeAnything(holder) || (holder.name === 'map' ? !holder.field : holder.name === 'list' && isIndex);
  return isHolder
    ? (holder.item ?? DYN)
    : refuse(`a value of type ${describeType(holder)} has no ${isIndex ? 'items' : 'fields'}`);
}

function checkSelect(select: ExprOf<'select'>, names: Names): Estimate {
  const [owner, key] = [check(select.owner, names), check(select.key, names)];
  const type = memberType(contentOf(owner.type), select);
  if (select.form === 'has') return { type: BOOL, cost: owner.cost, size: 1 };
  const cost = owner.cost + key.cost + (select.form === '.' && owner.type.name !== 'map' ? 0 : 1);
  if (owner.type.name === 'optional' || select.form.includes('?'))
    return { type: { name: 'optional', item: type }, cost, size: 0 };
  return { ...itemOf(owner, type), cost };
}

function checkItems(items: readonly Item[], names: Names): Estimate {
  const estimates = items.map(({ value }) => check(value, names));
  const types = estimates.map(({ type }, at) => (items[at]?.isOptional ? contentOf(type) : type));
  return { type: commonType(types), cost: sumOf(estimates), size: items.length };
}

/** The overload's result, if the arguments fit it. */
function resultOf({ params, result }: Overload, args: readonly Estimate[]): CelType | undefined {
  const bound: CelType[] = [];
  const fits = (param: CelType, type: CelType): boolean => {
    if (param.name === 'A') return bound.push(type) > 0 && bound.every((other) => mayBeSame(other, type));
    return mayBeSame({ name: param.name }, type) && (!param.item || fits(param.item, type.item ?? DYN));
  };
  const filled = (type: CelType): CelType =>
    type.name === 'A' ? commonType(bound) : { ...type, item: type.item && filled(type.item) };
  return params.every((param, at) => fits(param, args[at]?.type ?? DYN)) ? filled(result) : undefined;
}

/** Two mistakes that no signature shows. */
function checkArguments({ name, args: [, second] }: ExprOf<'call'>, estimates: readonly Estimate[]): void {
  const types = estimates.map(({ type }) => type.name);
  if ((name === '==' || name === '!=') && types.includes('null_type') && types.some((it) => NEVER_NULL.includes(it)))
    refuse(`${describeCall(name, types)}; has() tells whether a field is set`);
  if (name === '.matches' && second?.op === 'literal' && !goPattern(String(second.value)))
    refuse('the regular expression is not valid RE2');
}

function checkCall(call: ExprOf<'call'>, names: Names): Estimate {
  const { name, args } = call;
  const estimates = args.map((arg) => check(arg, names));
  checkArguments(call, estimates);
  const fitting = overloadsOf(name, args.length).flatMap((overload) => {
    const type = resultOf(overload, estimates);
    return type ? { type, ...estimateCall(name, overload, estimates) } : [];
  });
  if (fitting.length === 0)
    refuse(
      describeCall(
        name,
        estimates.map(({ type }) => describeType(type)),
      ),
    );
  const least = (part: 'cost' | 'size'): number => Math.min(...fitting.map((it) => it[part]));
  return {
    type: commonType(fitting.map(({ type }) => type)),
    cost: sumOf(estimates) + least('cost'),
    size: least('size'),
  };
}

function loopType(macro: LoopMacro, turn: CelType, body: CelType): CelType {
  if (macro === 'filter' || macro === 'sortBy') return { name: 'list', item: turn };
  if (macro === 'map' || macro === 'transformList') return { name: 'list', item: body };
  if (macro === 'transformMapEntry') return { name: 'map' };
  return macro === 'transformMap' ? { name: 'map', item: body } : BOOL;
}

function checkLoop(loop: ExprOf<'loop'>, names: Names): Estimate {
  const range = check(loop.range, names);
  const { name, field, item = DYN } = range.type;
  if (field || !(name === 'list' || name === 'map' || mayBeAnything(range.type)))
    refuse(`a value of type ${describeType(range.type)} cannot be looped over`);
  // A map of a schema has strings for keys, and a literal one may have any.
  const key = itemOf(
    range,
    name === 'list' ? { name: 'int' } : range.isField && name === 'map' ? { name: 'string' } : DYN,
  );
  const variables = loop.names.length === 1 && name === 'list' ? [itemOf(range, item)] : [key, itemOf(range, item)];
  const inner = new Map([...names, ...loop.names.map((it, at) => [it, variables[at] ?? key] as const)]);
  const isTest = loop.macro === 'filter' || loopType(loop.macro, DYN, DYN) === BOOL;
  const body = (isTest ? checkCondition : check)(loop.body, inner);
  const turn = TURN_COSTS[loop.macro] + body.cost + (loop.filter ? checkCondition(loop.filter, inner).cost : 0);
  const type = loopType(loop.macro, (variables[0] ?? key).type, body.type);
  return { type, cost: range.cost + 1 + times(range.size, turn), size: type === BOOL ? 1 : range.size };
}

function checkBinding({ op, name, value, body }: ExprOf<'bind' | 'optMap' | 'optFlatMap'>, names: Names): Estimate {
  const bound = check(value, names);
  const variable = { type: op === 'bind' ? bound.type : contentOf(bound.type), cost: 0, size: 0 };
  const { type, cost } = check(body, new Map([...names, [name, variable]]));
  return { type: op === 'optMap' ? { name: 'optional', item: type } : type, cost: bound.cost + cost, size: 0 };
}

function checkChoice({ test, yes, no }: ExprOf<'?:'>, names: Names): Estimate {
  const [condition, a, b] = [checkCondition(test, names), check(yes, names), check(no, names)];
  if (!mayBeSame(a.type, b.type)) refuse(`a choice is between ${describeType(a.type)} and ${describeType(b.type)}`);
  return {
    type: commonType([a.type, b.type]),
    cost: condition.cost + Math.max(a.cost, b.cost),
    size: Math.max(a.size, b.size),
  };
}

function check(expr: Expr, names: Names): Estimate {
  switch (expr.op) {
    case 'literal':
      return { type: { name: typeOf(expr.value) }, cost: 0, size: sizeOf(expr.value) };
    case 'name':
      return { ...(names.get(expr.name) ?? refuse(`${expr.name} is not defined`)), cost: 1 };
    case 'select':
      return checkSelect(expr, names);
    case 'list': {
      const { type, cost, size } = checkItems(expr.items, names);
      return { type: { name: 'list', item: type }, cost: LIST_COST + cost, size };
    }
    case 'map': {
      const { type, cost, size } = checkItems(expr.entries, names);
      const keys = sumOf(expr.entries.map(({ key }) => check(key, names)));
      return { type: { name: 'map', item: type }, cost: MAP_COST + keys + cost, size };
    }
    case '&&':
    case '||':
      return { type: BOOL, cost: sumOf(expr.terms.map((term) => checkCondition(term, names))), size: 1 };
    case '?:':
      return checkChoice(expr, names);
    case 'call':
      return checkCall(expr, names);
    case 'loop':
      return checkLoop(expr, names);
    default:
      return checkBinding(expr, names);
  }
}

/** `result` is the name of the type that the expression must have. */
export function checkExpression(
  expression: string,
  inputs: Readonly<Record<string, CelType>>,
  result = 'dyn',
): Estimate | Trouble {
  const program = programOf(expression);
  if ('trouble' in program) return program;
  const names = Object.entries(inputs).map(
    ([name, type]) => [name, { type, cost: 0, size: type.size ?? 0, isField: true }] as const,
  );
  try {
    const estimate = check(program.expr, new Map(names));
    return mayBeSame(estimate.type, { name: result })
      ? estimate
      : refuse(`its result is of type ${describeType(estimate.type)}, not ${result}`);
  } catch (error) {
    return troubleIn(error);
  }
}

/** For an expression that stands in an object. A later Kubernetes may have functions that this one lacks. */
export function notCompiling(path: Path, { reason }: Trouble): SchemaProblem {
  const remedy = 'Correct the expression; docs/cel.md lists the functions.';
  return { type: 'invalid-value', path, message: `does not compile: ${reason}`, remedy, isForbidden: true };
}
