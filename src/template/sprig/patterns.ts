import type { Matcher, RE2JS } from 're2js';
import { goPattern } from '../../kube/schema/pattern.ts';
import type { Spend } from '../../source/budget.ts';
import { checkLength, fail } from '../failure.ts';
import { type FunctionTable, fixed, integer, type Parameter, type TemplateFunction } from '../signature.ts';
import type { Value } from '../values.ts';
import { string } from './arguments.ts';

/** It stands at the next match. As in Go, an empty match right after another is none. */
function* matchesOf(pattern: RE2JS, value: string, spend: Spend): Generator<Matcher> {
  const matcher = pattern.matcher(value);
  // A search may read all that is left, once for each state of the pattern.
  const pay = (from: number): void => spend(1 + ((value.length - from) * pattern.pattern().length) / 16);
  pay(0);
  for (let end = -1; matcher.find(); pay(end)) {
    if (matcher.end() !== end) yield matcher;
    end = matcher.end();
  }
}

function searching<T>(
  last: Parameter<T> | undefined,
  body: (matches: Iterable<Matcher>, value: string, last: T) => Value,
): TemplateFunction {
  return {
    arity: last ? 3 : 2,
    call([source, subject, extra], spend) {
      const pattern = goPattern(string(source, spend)) ?? fail('this is not a regular expression');
      const value = string(subject, spend);
      return body(matchesOf(pattern, value, spend), value, last?.(extra, spend) as T);
    },
  };
}

/** `$1x` is the group named `1x`, and a group that is not there is empty. */
function expand(replacement: string, match: Matcher): string {
  let length = 0;
  return replacement.replace(/\$(?:\$|\{(\w+)\}|(\w+))/g, (_, braced?: string, bare?: string) => {
    const name = braced ?? bare;
    if (name === undefined) return '$';
    const index = /^\d+$/.test(name) ? Number(name) : match.pattern().namedGroups()[name];
    const group = typeof index === 'number' && index <= match.groupCount() ? (match.group(index) ?? '') : '';
    length += group.length;
    checkLength(length);
    return group;
  });
}

function replacing(fill: (replacement: string, match: Matcher) => string): TemplateFunction {
  return searching(string, (matches, value, replacement) => {
    let [result, end] = ['', 0];
    for (const match of matches) {
      result += value.slice(end, match.start()) + fill(replacement, match);
      checkLength(result.length);
      end = match.end();
    }
    return result + value.slice(end);
  });
}

function findAll(matches: Iterable<Matcher>, most: number): string[] {
  const found: string[] = [];
  for (const match of most === 0 ? [] : matches) if (found.push(match.group() ?? '') === most) break;
  return found;
}

function splitAt(matches: Iterable<Matcher>, value: string, most: number): string[] {
  if (most === 0) return [];
  const parts: string[] = [];
  let [start, end] = [0, -1];
  for (const match of value === '' ? [] : matches) {
    if (parts.length === most - 1) break;
    end = match.start();
    if (match.end() > 0) parts.push(value.slice(start, end));
    start = match.end();
  }
  return end === value.length ? parts : [...parts, value.slice(start)];
}

export function patternFunctions(): FunctionTable {
  return {
    regexMatch: searching(undefined, (matches) => findAll(matches, 1).length > 0),
    regexFind: searching(undefined, (matches) => findAll(matches, 1)[0] ?? ''),
    regexFindAll: searching(integer, (matches, _, most) => findAll(matches, most)),
    regexSplit: searching(integer, splitAt),
    regexReplaceAll: replacing(expand),
    regexReplaceAllLiteral: replacing((replacement) => replacement),
    regexQuoteMeta: fixed([string], (value) => value.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&')),
  };
}
