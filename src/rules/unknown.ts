import { CONFIG } from '../api/config.ts';
import { matchesAnyGlob } from '../kube/glob.ts';
import { formatPath, type Path, parsePath, valueAt } from '../kube/json.ts';
import { groupKindOf, identityKey, identityOf, isSopsEncrypted, type KubeObject, refOf } from '../kube/object.ts';
import { holdsStandIn, isCiphertext } from '../kube/unknown.ts';
import { pathsRead, quietly, recording, unknownTestOf, watchUnknown } from '../kube/unknown-reads.ts';
import { type RuleId, ruleRecord } from '../report/catalogue/index.ts';
import type { Finding, NotChecked } from '../report/finding.ts';
import { oncePer } from './collections.ts';
import type { App, Outcome } from './rule.ts';

// A rule that reads a value which only the cluster knows is not checked, and what it made of the value is no finding.

/** The rules at stake, for an object in this namespace. */
export type RulesAtStake = (namespace: string) => Iterable<RuleId>;

/** Watches the app's unknown values, and returns what ends that. A stand-in counts only where presync may have put it. */
export function watchApp({ resources }: App, lacksVariables: boolean): (() => void)[] {
  return resources.flatMap(({ object, manifest, implied }) => {
    const [isSigned, hasStandIns] = [isSopsEncrypted(object), lacksVariables || implied === true];
    if (!isSigned && !hasStandIns) return [];
    const isUnknown = (value: unknown): boolean =>
      (isSigned && isCiphertext(value)) || (hasStandIns && holdsStandIn(value));
    return [...new Set([object, manifest.value])].flatMap((it) => watchUnknown(it, isUnknown));
  });
}

/** `stringData.token, which is encrypted`. */
export function describeUnknown(object: KubeObject, paths: readonly Path[]): string {
  const [first = []] = paths;
  const isEncrypted = isCiphertext(quietly(() => valueAt(object, ...first)));
  const why = isEncrypted ? 'is encrypted' : 'comes from a value that is not at hand';
  return `${formatPath(first)}${paths.length > 1 ? ` (and ${paths.length - 1} more)` : ''}, which ${why}`;
}

/** An object whose namespace is unknown may be in any that policy speaks of. */
function possibleNamespaces(object: KubeObject, app: App): string[] {
  const { namespace = app.namespace } = refOf(object);
  if (!unknownTestOf(object)?.(namespace)) return [namespace];
  return [...new Set([app.namespace, ...app.policy.objects(CONFIG).flatMap(({ scope }) => scope.namespaces ?? [])])];
}

export function uncheckedValues(
  app: App,
  rules: RulesAtStake,
  object: KubeObject,
  paths: readonly Path[],
): NotChecked[] {
  const [ref, reason] = [refOf(object), `It reads ${describeUnknown(object, paths)}.`];
  const entries = new Map<RuleId, NotChecked>();
  for (const namespace of possibleNamespaces(object, app)) {
    for (const rule of quietly(() => [...rules(namespace)])) {
      if (entries.has(rule) && !matchesAnyGlob(app.policy.grading(namespace).require, rule)) continue;
      entries.set(rule, {
        rule,
        reason,
        object: ref,
        ...(namespace !== (ref.namespace ?? namespace) && { namespace }),
      });
    }
  }
  return [...entries.values()];
}

const objectsOf = oncePer(({ resources }: App) => new Map(resources.map(({ object }) => [identityOf(object), object])));

/** It objects to a value that is there and known, which no unknown one beside it is likely to excuse. */
function isDefinite({ rule, object: ref, field }: Finding, app: App): boolean {
  if (rule === 'input.limit') return true;
  if (!ref || field === undefined || ruleRecord(rule).absentFrom) return false;
  const object = objectsOf(app).get(identityKey(groupKindOf(ref), ref.namespace, ref.name));
  const value = quietly(() => valueAt(object, ...parsePath(field)));
  return object !== undefined && value !== undefined && typeof value !== 'object' && !unknownTestOf(object)?.(value);
}

/** The outcomes of `check`, allowing for the unknown values that it reads. The smaller the check, the less is lost. */
export function checking<Result extends Outcome>(
  app: App,
  rules: RulesAtStake,
  check: () => Iterable<Result>,
): (Result | NotChecked)[] {
  const { value: outcomes, reads } = recording(() => [...check()]);
  if (reads.size === 0) return outcomes;
  const stands = (outcome: Result): boolean => !('message' in outcome) || isDefinite(outcome, app);
  const withdrawn = outcomes.flatMap((outcome) => ('message' in outcome && !stands(outcome) ? outcome.rule : []));
  const atStake: RulesAtStake = (namespace) => [...rules(namespace), ...withdrawn];
  return [
    ...outcomes.filter(stands),
    ...[...pathsRead(reads)].flatMap(([object, paths]) => uncheckedValues(app, atStake, object, paths)),
  ];
}

/** As `checking`, for a rule that sees all apps. Each app answers for its own unknown values. */
export function checkingAll(
  apps: readonly App[],
  rulesOf: (app: App) => RulesAtStake,
  check: () => Iterable<readonly [App, Outcome]>,
): (readonly [App, Outcome])[] {
  const { value: outcomes, reads } = recording(() => [...check()]);
  if (reads.size === 0) return outcomes;
  const read = pathsRead(reads);
  const sources = apps.flatMap((app) =>
    [...new Set(app.resources.flatMap(({ object, manifest }) => [object, manifest.value]))].flatMap((object) => {
      const paths = read.get(object);
      return paths ? { app, object, paths } : [];
    }),
  );
  const doubtful = new Set(sources.map(({ app }) => app));
  const namespaces = new Set(sources.flatMap(({ app, object }) => possibleNamespaces(object, app)));

  const allowFor = (outcome: Outcome, app: App): Outcome => {
    if ('usage' in outcome) {
      const { usage } = outcome;
      const isOpen = usage.app ? doubtful.has(app) : !usage.namespace || namespaces.has(usage.namespace);
      return { usage: { ...usage, complete: usage.complete && !isOpen } };
    }
    if (!('message' in outcome) || isDefinite(outcome, app)) return outcome;
    const { rule, object } = outcome;
    const mayBeSupplied = ruleRecord(rule).absentFrom && namespaces.has(object?.namespace ?? '');
    const reason = 'The verdict depends on a value that is encrypted or not at hand.';
    return doubtful.has(app) || mayBeSupplied ? { rule, object, reason } : outcome;
  };
  return [
    ...outcomes.map(([app, outcome]) => [app, allowFor(outcome, app)] as const),
    ...sources.flatMap(({ app, object, paths }) =>
      uncheckedValues(app, rulesOf(app), object, paths).map((entry) => [app, entry] as const),
    ),
  ];
}
