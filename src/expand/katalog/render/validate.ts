import { matchesAnyGlob } from '../../../kube/glob.ts';
import { formatPath, type Path } from '../../../kube/json.ts';
import { describeRef, type ObjectRef } from '../../../kube/object.ts';
import { showValueAt } from '../../../kube/schema/problem.ts';
import { quoteValue } from '../../../report/wording.ts';
import { textOf, type Value } from '../../../template/values.ts';
import { canTest, comparisonsOf } from '../comparisons.ts';
import type { Declaration } from '../model.ts';
import { isTemplate, keysOf, type Part, partAt, partsIn, textIn } from '../part.ts';
import { compare, isNegated, passes, subjectOf } from './conditions.ts';
import { describePart, fieldBehind, findingFor, type Instance, reportFailure } from './instance.ts';
import { attempt, PlacedFailure, type TemplateScope } from './scope.ts';
import { holdsSecret, readsSecret } from './secrets.ts';

const LONGEST_MESSAGE = 500;

function subjectOrNothing(scope: TemplateScope, rule: Part): Value {
  const subject = attempt(() => subjectOf(scope, rule));
  if (subject instanceof PlacedFailure && subject.kind !== 'absent') throw subject;
  return subject instanceof PlacedFailure ? undefined : subject;
}

/** `prefix "myorg/"`. */
function describeTests(rule: Part, shown: (part: Part) => string): string {
  const tests = comparisonsOf(rule).map(({ operator, operand }) =>
    operand.value === undefined ? operator : `${operator} ${quoteValue(shown(operand))}`,
  );
  return `${isNegated(rule) ? 'not ' : ''}${tests.join(' and ')}`;
}

function check(instance: Instance, scope: TemplateScope, { part: rule, inputs }: Declaration): void {
  const applies = passes(scope, rule);
  if (applies instanceof PlacedFailure) throw applies;
  if (!applies) return;
  const subject = subjectOrNothing(scope, rule);
  const holds = comparisonsOf(rule).every((test) => canTest(subject, test.operator) && compare(scope, subject, test));
  if (holds !== isNegated(rule)) return;

  const written = textIn(rule, 'field');
  const isPath = !written.startsWith('inputs.') && !isTemplate(written);
  const binding = inputs?.get(keysOf(written)[1] ?? '')?.binding;
  const source = (written.startsWith('inputs.') && binding) || partAt(rule, 'field');
  const field: Path | undefined = isPath ? keysOf(written) : fieldBehind(instance, source, { inputs });
  const shown = (part: Part): string => (readsSecret(instance, part, { inputs }) ? textIn(part) : scope.text(part));
  const tests = describeTests(rule, shown);
  const reason = shown(partAt(rule, 'message')).slice(0, LONGEST_MESSAGE) || `it must pass ${tests}`;
  const isSecret = isPath ? holdsSecret(instance, keysOf(written)) : readsSecret(instance, source, { inputs });
  const got = isSecret ? 'a secret' : showValueAt(field ?? [], textOf(subject));
  const problem = {
    rule: textIn(rule, 'action') === 'warn' ? 'katalog.warned' : 'katalog.denied',
    message: `field "${written}": ${reason} (got ${got})`,
    remedy: `Change ${field ? formatPath(field) : 'the resource'} to pass this rule of ${describePart(rule)}: ${tests}.`,
  } as const;
  instance.findings.push(findingFor(instance, rule, problem, field));
}

/** A rule that only warns must not block a sync just because it cannot be checked. */
function reportUnchecked(instance: Instance, rule: Part, need: string): void {
  const message = `A warning rule of ${describePart(rule)} was not checked, as it needs ${need}.`;
  instance.findings.push(
    findingFor(instance, rule, {
      rule: 'katalog.warned',
      message,
      remedy: 'Remove the rule, or have it read only the resource.',
    }),
  );
}

export function validate(instance: Instance, scope: TemplateScope): void {
  for (const rule of instance.definition.validations) {
    const failure = attempt(() => check(instance, scope.withInputs(rule.inputs), rule));
    if (!failure) continue;
    if (failure.kind === 'runtime' && textIn(rule.part, 'action') === 'warn')
      reportUnchecked(instance, rule.part, failure.message);
    else reportFailure(instance, failure, rule);
  }
}

/** Orkestra skips what is aimed at such a namespace, and a host would then prune it. */
export function checkNamespace(instance: Instance, ref: ObjectRef, field?: Path): void {
  const namespace = ref.kind === 'Namespace' && ref.apiVersion === 'v1' ? ref.name : ref.namespace;
  const { restrictedNamespaces: restricted, allowedNamespaces: allowed } = instance.definition;
  if (namespace === undefined) return;
  const patternsOf = (list: Part): string[] => partsIn(list).map((pattern) => textIn(pattern));
  const matches = (list: Part): boolean => matchesAnyGlob(patternsOf(list), namespace);
  const forbidding = restricted.find(matches);
  const list = forbidding ?? (allowed.some(matches) ? undefined : allowed.at(-1));
  if (!list) return;
  const patterns = (forbidding ? [forbidding] : allowed).flatMap(patternsOf);
  const problem = {
    rule: 'katalog.denied',
    message: `${describeRef(ref)} is in namespace ${namespace}, but ${describePart(list)} ${forbidding ? 'forbids' : 'allows only'} ${patterns.join(', ')}.`,
    remedy: `Use a namespace that the Katalog allows, or ask its owners to change ${list.path.at(-1)}.`,
  } as const;
  instance.findings.push(findingFor(instance, list, problem, field));
}
