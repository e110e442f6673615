import { isList, isObject, type Json, type Path } from '../../kube/json.ts';
import type { Correlation } from '../../kube/schema/correlation.ts';
import { itemSchema, memberSchema, type Schema } from '../../kube/schema/structural.ts';
import type { Budget } from '../../source/budget.ts';
import { type Activation, evaluateCondition, evaluateMessage, programOf } from '../evaluate.ts';
import { Meter } from '../meter.ts';
import type { Trouble } from '../trouble.ts';
import { isCelMap, Optional, type Value, watched, weightOf } from '../values.ts';
import { type CrdRule, hasRules, parseFieldPath, rulesOf } from './schema.ts';
import { TypedValues } from './values.ts';

const STEPS_PER_RULE = 6;
const STEPS_PER_VIOLATION = 100;

/** A rule that did not come out true. */
export interface Violation {
  readonly rule: CrdRule;
  /** The value that the rule is on. */
  readonly self: Path;
  /** That, or the rule's `fieldPath` within it. */
  readonly path: Path;
  /** The field that the rule read last, if it names none itself. */
  readonly culprit: Path;
  /** Its message if it was false. */
  readonly cause: string | undefined | Trouble;
  /** It compares the value with the old one. */
  readonly isTransition: boolean;
  /** The update leaves the value as it was, so the server lets it pass. */
  readonly isRatcheted: boolean;
}

interface Place {
  readonly schema: Schema;
  readonly value: Json;
  readonly path: Path;
  readonly correlation: Correlation | undefined;
  /** Of the nearest value, at or above this one, that has a counterpart in the old object. */
  readonly nearest: Correlation | undefined;
}

function placesBelow({ schema, value, path, correlation, nearest }: Place): Place[] {
  const members = isList(value) ? [...value.entries()] : isObject(value) ? Object.entries(value) : [];
  return members.flatMap(([step, member]) => {
    const below = typeof step === 'number' ? itemSchema(schema) : memberSchema(schema, step);
    if (!below || member == null || !hasRules(below)) return [];
    const own = correlation?.at(step);
    return { schema: below, value: member, path: [...path, step], correlation: own, nearest: own ?? nearest };
  });
}

class Validator {
  readonly #values = new TypedValues();
  readonly #budget: Budget;
  readonly #meter: Meter;

  constructor(budget: Budget) {
    this.#budget = budget;
    this.#meter = new Meter(budget, 'typed');
  }

  /** The items of a list are not told apart: a loop reads the last one last, whichever is at fault. */
  #lastFieldRead(rule: string, self: Value, { input }: Activation): Path {
    if (!isCelMap(self)) return [];
    this.#budget.spend('steps', weightOf(self));
    let last: Path = [];
    const value = watched(self, (path) => {
      if (path.every((step) => typeof step === 'string')) last = path;
    });
    const meter = new Meter(this.#budget, 'typed');
    evaluateCondition(rule, { input: (name) => (name === 'self' ? { value } : input(name)), meter });
    return last;
  }

  #apply(rule: CrdRule, { schema, value, path, correlation, nearest }: Place): Violation | undefined {
    const program = programOf(rule.rule);
    const isTransition = 'inputs' in program && program.inputs.has('oldSelf');
    const old = correlation?.old ?? undefined;
    if (isTransition && old === undefined && rule.optionalOldSelf !== true) return undefined;
    const self = this.#values.of(schema, value);
    const oldSelf = old === undefined ? old : this.#values.of(schema, old);
    const activation = (before: Value | undefined): Activation => ({
      meter: this.#meter,
      input(name) {
        const known = name === 'self' ? self : name === 'oldSelf' ? before : undefined;
        return known === undefined ? known : { value: known };
      },
    });
    const forRule = activation(rule.optionalOldSelf === true ? new Optional(oldSelf) : oldSelf);
    const result = evaluateCondition(rule.rule, forRule);
    if (result === true) return undefined;
    this.#budget.spend('steps', STEPS_PER_VIOLATION);
    const named = parseFieldPath(rule.fieldPath) ?? [];
    return {
      rule,
      self: path,
      path: [...path, ...named],
      culprit: [...path, ...(named.length > 0 ? named : this.#lastFieldRead(rule.rule, self, forRule))],
      cause: result || (evaluateMessage(rule.messageExpression, activation(oldSelf)) ?? rule.message),
      isTransition,
      isRatcheted: result === false && !isTransition && nearest?.isUnchanged === true,
    };
  }

  *visit(place: Place): Generator<Violation> {
    for (const rule of rulesOf(place.schema)) {
      this.#budget.spend('steps', STEPS_PER_RULE);
      const violation = this.#meter.isExhausted || rule.rule.trim() === '' ? undefined : this.#apply(rule, place);
      if (violation) yield violation;
    }
    for (const below of placesBelow(place)) yield* this.visit(below);
  }
}

/** Runs a CRD's rules on an object that has its defaults. `update` pairs it with the one that it replaces. */
export function violationsOf(
  schema: Schema,
  value: Json,
  update: Correlation | undefined,
  budget: Budget,
): Violation[] {
  return [...new Validator(budget).visit({ schema, value, path: [], correlation: update, nearest: undefined })];
}
