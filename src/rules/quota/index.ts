import { limitRangeFlaws, resourceQuotaFlaws } from '../../api/quota-checks.ts';
import { formatPath, objectAt, valueAt } from '../../kube/json.ts';
import { LIMIT_RANGE } from '../../kube/kinds.ts';
import { isKind } from '../../kube/object.ts';
import { quoteValue } from '../../report/wording.ts';
import { fieldToEdit, findingAt } from '../../source/resource.ts';
import type { ObjectRule, RuleFamily } from '../rule.ts';
import { isLimited, isLimiting } from './limited.ts';
import { contradictionFindings } from './refusal.ts';

const wellFormed: ObjectRule = {
  scope: 'object',
  ids: ['output.schema'],
  check(resource) {
    const { object } = resource;
    if (!isLimiting(object)) return [];
    const flawsOf = isKind(object, LIMIT_RANGE) ? limitRangeFlaws : resourceQuotaFlaws;
    return flawsOf(objectAt(object.spec)).map((flaw) => {
      const path = ['spec', ...flaw.path];
      return findingAt(resource, path, {
        rule: 'output.schema',
        message: `${formatPath(path)} is ${quoteValue(valueAt(object, ...path))}, but it ${flaw.requirement}.`,
        remedy: `Change ${fieldToEdit(resource, path)}: the API server would refuse this ${object.kind}.`,
      });
    });
  },
};

const consistent: ObjectRule = {
  scope: 'object',
  ids: ['output.schema'],
  check(resource, { whole }) {
    // A source that was refused may have been refused for just this, in its own terms.
    const isGenerated = resource.manifest.value.kind !== resource.object.kind;
    return isGenerated && !whole ? [] : contradictionFindings(resource);
  },
};

export const quotaRules: RuleFamily = async (apps, hasState) => {
  if (!hasState && !apps.some(isLimited)) return [wellFormed, consistent];
  const { limitsAreKnown, withinLimits } = await import('./limits.ts');
  return [wellFormed, consistent, limitsAreKnown, withinLimits];
};
