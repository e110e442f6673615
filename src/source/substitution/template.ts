import { holdsStandIn, standInFor } from '../../kube/unknown.ts';
import type { Spend } from '../budget.ts';
import { givesDefault, type Placeholder, parseTemplate, type TextPart } from './grammar.ts';
import { costOf, OPERATIONS } from './operators.ts';

export interface VariableScope {
  readonly values: ReadonlyMap<string, string>;
  /** The names whose values must not be shown. */
  readonly secretNames: ReadonlySet<string>;
  /** Whether a name that `values` lacks may be set all the same. */
  readonly mayBeSet?: (name: string) => boolean;
  /** Called before each operation with what it may cost; throws to end the work. */
  readonly spend: Spend;
}

export type Fault =
  | { readonly kind: 'malformed'; readonly problem: string; readonly offset: number }
  | { readonly kind: 'unset'; readonly name: string }
  | { readonly kind: 'inapplicable'; readonly name: string; readonly problem: string };

export interface Filled {
  readonly text: string;
  /** The template was one placeholder and nothing else. */
  readonly isWhole: boolean;
  /** The pieces of `text` that were made from a secret. */
  readonly secrets: readonly string[];
  /** With any, `text` is incomplete. An unset variable is empty in it. */
  readonly faults: readonly Fault[];
}

interface Piece {
  readonly text: string;
  readonly isSecret: boolean;
}

function evaluatePlaceholder({ name, operator, operands }: Placeholder, scope: VariableScope, faults: Fault[]): Piece {
  // As in Flux, a default is evaluated even when it is not needed.
  const pieces = operands.map((operand) => evaluate(operand, scope, faults));
  const texts = pieces.map((piece) => piece.text);
  const value = scope.values.get(name);
  const isUnknown = value === undefined && scope.mayBeSet?.(name);
  if (isUnknown || (scope.mayBeSet && !givesDefault(operator) && texts.some(holdsStandIn)))
    return { text: standInFor(name), isSecret: false };
  if (value === undefined && !givesDefault(operator)) faults.push({ kind: 'unset', name });

  scope.spend(costOf(operator, value ?? '', texts));
  const result = OPERATIONS[operator](value ?? '', texts);
  if (typeof result !== 'string') faults.push({ kind: 'inapplicable', name, problem: result.problem });
  const isSecret = scope.secretNames.has(name) || pieces.some((piece) => piece.isSecret);
  return { text: typeof result === 'string' ? result : '', isSecret };
}

function evaluate(part: TextPart, scope: VariableScope, faults: Fault[]): Piece {
  return typeof part === 'string' ? { text: part, isSecret: false } : evaluatePlaceholder(part, scope, faults);
}

/** Substitutes strictly, and once: a value that holds `${…}` is not expanded again. */
export function fillTemplate(template: string, scope: VariableScope): Filled {
  const parts = parseTemplate(template);
  if ('problem' in parts) return { text: '', isWhole: false, secrets: [], faults: [{ kind: 'malformed', ...parts }] };
  const faults: Fault[] = [];
  const pieces = parts.map((part) => evaluate(part, scope, faults));
  return {
    text: pieces.map((piece) => piece.text).join(''),
    isWhole: parts.length === 1 && typeof parts[0] !== 'string',
    secrets: pieces.filter((piece) => piece.isSecret).map((piece) => piece.text),
    faults,
  };
}
