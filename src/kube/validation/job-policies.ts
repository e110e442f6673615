import {
  all,
  atMostItems,
  type Check,
  each,
  exactlyOne,
  findRepeats,
  NOT_NEGATIVE,
  oneOf,
  required,
  struct,
  unknownName,
} from './checks.ts';
import type { Field } from './field.ts';
import { containersIn } from './pod/template.ts';
import { QUALIFIED_NAME } from './values.ts';

const MOST_RULES = 20;

const EXIT_CODES = struct({
  operator: required(oneOf('In NotIn')),
  values: required(
    all(atMostItems(255), (values) => {
      const codes = values.items;
      findRepeats(codes, (code) => String(code.number ?? 0));
      for (const [index, code] of codes.entries()) {
        if (!code.number && values.parent.at('operator').text === 'In') code.must('not be 0 with the operator In');
        if ((code.number ?? 0) < (codes[index - 1]?.number ?? Number.NEGATIVE_INFINITY))
          code.must('not be below the code before it', 'Sort the codes.');
      }
    }),
  ),
});

const FAILURE_RULE = struct(
  {
    action: required(oneOf('FailJob FailIndex Ignore Count')),
    onExitCodes: EXIT_CODES,
    onPodConditions: each(
      struct({ type: required(QUALIFIED_NAME), status: oneOf('True False Unknown') }),
      atMostItems(MOST_RULES),
    ),
  },
  exactlyOne('onExitCodes onPodConditions'),
);

export const FAILURE_POLICY: Check = struct({ rules: each(FAILURE_RULE, atMostItems(MOST_RULES)) }, (policy) => {
  const job = policy.parent;
  const names = new Set(containersIn(job.at('template', 'spec')).map((container) => container.at('name').text));
  for (const rule of policy.at('rules').items) {
    const container = rule.at('onExitCodes', 'containerName');
    if (container.isSet && !names.has(container.text)) unknownName(container, 'container', names);
    if (rule.at('action').text === 'FailIndex') job.at('backoffLimitPerIndex').require('for the action FailIndex');
  }
  const [restart, replacement] = [job.at('template', 'spec', 'restartPolicy'), job.at('podReplacementPolicy')];
  if (restart.text === 'OnFailure') restart.conflict('must be Never beside a podFailurePolicy');
  if (replacement.text === 'TerminatingOrFailed') replacement.conflict('must be Failed beside a podFailurePolicy');
});

/** How many indexes a text such as `1,3-5` names, if they rise and stay below `completions`. */
function countIndexes(indexes: string, completions: number): number | undefined {
  let [count, previous] = [0, -1];
  for (const range of indexes === '' ? [] : indexes.split(',')) {
    const [, first, last] = /^\+?(\d+)(?:-\+?(\d+))?$/.exec(range) ?? [];
    const [start, end] = [Number(first), Number(last ?? first)];
    if (!(start > previous && end < completions && (last === undefined || end > start))) return undefined;
    [count, previous] = [count + end - start + 1, end];
  }
  return count;
}

function checkSuccessRule(rule: Field): void {
  const [indexes, count] = [rule.at('succeededIndexes'), rule.at('succeededCount')];
  const completions = rule.parent.parent.parent.at('completions').number ?? 1;
  const most = indexes.isSet ? countIndexes(indexes.text, completions) : completions;
  if (most === undefined)
    indexes.conflict(`must list rising indexes below the ${completions} completions, as in "0,2-4"`);
  else if ((count.number ?? 0) > most) count.conflict(`is ${count.number}, but only ${most} indexes can succeed`);
  if (!indexes.isSet) count.require('without succeededIndexes');
  NOT_NEGATIVE(count);
}

export const SUCCESS_POLICY: Check = struct({ rules: required(each(checkSuccessRule, atMostItems(MOST_RULES))) });
