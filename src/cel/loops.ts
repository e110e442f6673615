import { LIST_COST } from './cost.ts';
import { type Meter, TooCostly } from './meter.ts';
import type { LoopMacro } from './syntax.ts';
import { CelError, fail } from './trouble.ts';
import { asBool, compare, isCelMap, type List, type Value, weightOf } from './values.ts';

const WORK_PER_ERROR = 200;

/** A turn is an item of a list, or a key or a position. `step` gives nothing for one that the macro's filter drops. */
type Loop = (turns: List, meter: Meter, step: (turn: Value) => Value | undefined) => Value;

/** What is unknown here might have been decisive in the server, so it outweighs a failure. */
function lessCertain(first: CelError | undefined, next: CelError): CelError {
  return !first || (first.outcome.trouble === 'failed' && next.outcome.trouble !== 'failed') ? next : first;
}

/** `&&`, `||`, `all` and `exists`: one decisive term settles it, even if others have no value. */
export function decide<Term>(
  terms: readonly Term[],
  decisive: boolean,
  meter: Meter,
  valueOfTerm: (term: Term) => Value | undefined,
): boolean {
  let undecided: CelError | undefined;
  for (const term of terms) {
    meter.work(1);
    try {
      if (asBool(valueOfTerm(term) ?? null) === decisive) return decisive;
    } catch (error) {
      if (!(error instanceof CelError) || error instanceof TooCostly) throw error;
      meter.work(WORK_PER_ERROR);
      undecided = lessCertain(undecided, error);
    }
  }
  if (undecided) throw undecided;
  return !decisive;
}

function quantifier(decisive: boolean, costPerTurn: number): Loop {
  return (turns, meter, step) =>
    decide(turns, decisive, meter, (turn) => {
      meter.charge(costPerTurn);
      return step(turn);
    });
}

/** A loop that takes every turn, and makes its value from each turn that is kept and its result. */
function gathering(
  cost: number,
  finish: (results: [Value, Value][], meter: Meter) => Value,
  keeps = (_: Value) => true,
): Loop {
  return (turns, meter, step) => {
    const results: [Value, Value][] = [];
    meter.work(turns.length);
    for (const turn of turns) {
      const result = step(turn);
      if (result === undefined || !keeps(result)) continue;
      meter.charge(cost);
      results.push([turn, result]);
    }
    return finish(results, meter);
  };
}

function merged(results: [Value, Value][], meter: Meter): Value {
  const entries = results.flatMap(([, map]) => {
    meter.work(weightOf(map));
    return isCelMap(map) ? [...map] : fail('transformMapEntry() needs a map for each entry');
  });
  const map = new Map(entries);
  return map.size === entries.length ? map : fail('transformMapEntry() makes one key twice');
}

function sorted(results: [Value, Value][], meter: Meter): Value {
  meter.work(results.reduce((sum, [, key]) => sum + weightOf(key), 0) * Math.log2(results.length + 1));
  return results.sort(([, a], [, b]) => compare(a, b)).map(([turn]) => turn);
}

const APPEND_COST = LIST_COST + 2;
const existsOne = gathering(1, (results) => results.length === 1, asBool);
const mapped = gathering(APPEND_COST, (results) => results.map(([, result]) => result));

export const LOOPS: Readonly<Record<LoopMacro, Loop>> = {
  all: quantifier(false, 3),
  exists: quantifier(true, 4),
  exists_one: existsOne,
  existsOne,
  filter: gathering(APPEND_COST, (results) => results.map(([turn]) => turn), asBool),
  map: mapped,
  sortBy: gathering(APPEND_COST, sorted),
  transformList: mapped,
  transformMap: gathering(2, (results) => new Map(results)),
  transformMapEntry: gathering(2, merged),
};
