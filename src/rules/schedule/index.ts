import { parseTime } from '../../kube/time.ts';
import { quoteValue } from '../../report/wording.ts';
import { annotationUses, NOT_BEFORE } from '../annotations.ts';
import type { AppRule, RuleFamily } from '../rule.ts';

const notBefore: AppRule = {
  scope: 'app',
  ids: ['schedule.not-before'],
  *check(app, { now }) {
    for (const { value, report } of annotationUses(app, NOT_BEFORE)) {
      const start = parseTime(value.trim());
      if (start === undefined) {
        yield report({
          rule: 'input.invalid',
          message: `${NOT_BEFORE} is ${quoteValue(value)}, but it must be an RFC 3339 time with its zone.`,
          remedy: 'Write it as in 2027-03-01T02:00:00Z or 2027-03-01T03:00:00+01:00.',
        });
      } else if (now < start) {
        yield report({
          rule: 'schedule.not-before',
          message: `It may not start before ${value}, and it is now ${new Date(now).toISOString().replace('.000', '')}.`,
          remedy: `Sync again at that time, or change or remove ${NOT_BEFORE}.`,
        });
      }
    }
  },
};

export const scheduleRules: RuleFamily = () => [notBefore];
