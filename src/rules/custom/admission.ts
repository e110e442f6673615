import { oneLine } from '../../cel/evaluate.ts';
import { NAMESPACE } from '../../kube/kinds.ts';
import { groupKindOf, type KubeObject, refOf } from '../../kube/object.ts';
import { workloadKindOf } from '../../kube/workload.ts';
import { appliesTo } from '../../policy/object.ts';
import type { Finding, NotChecked } from '../../report/finding.ts';
import { sourceOf } from '../../source/document.ts';
import { fieldToEdit, findingAt, type Resource } from '../../source/resource.ts';
import type { Extent, State } from '../../state/world.ts';
import { cached } from '../collections.ts';
import type { App, AppRule, Outcome } from '../rule.ts';
import { missingDefinition } from '../schema/kinds.ts';
import { uncheckedByNamespace } from '../unchecked.ts';
import { checking } from '../unknown.ts';
import { type BoundPolicy, bindingsOf, type Needs, needsOf, ruleIdOf } from './bindings.ts';
import { matchOperation, matchRequest } from './match.ts';
import { paramsExtent, paramsFor } from './params.ts';
import { type Request, requestFor, targetOf } from './request.ts';
import { type Objection, runPolicy } from './run.ts';

interface Subject {
  readonly resource: Resource;
  readonly request: Request;
  readonly app: App;
  readonly state: State;
}

interface Enforced extends BoundPolicy {
  readonly needs: Needs;
}

function inScope({ policy, binding }: BoundPolicy, object: KubeObject, app: App): boolean {
  const namespace = object.metadata.namespace ?? app.namespace;
  return appliesTo(policy, namespace) && appliesTo(binding, namespace);
}

/** The 5 of `object.spec.replicas <= 5`, where that is the only comparison of amounts. */
function boundIn(expression: string): string | undefined {
  const comparison =
    /[<>]=?\s*(\d[\d.]*)?|(?:isLessThan|isGreaterThan|compareTo)\(quantity\(["']([\w.]+)["']\)\)(?:\s*[<>]=?\s*0)?/g;
  const [only, ...others] = expression.matchAll(comparison);
  return others.length === 0 ? (only?.[1] ?? only?.[2]) : undefined;
}

function wordObjection(
  { cause, field }: Objection,
  name: string,
  resource: Resource,
): Pick<Finding, 'message' | 'remedy'> {
  const target = field.length > 0 ? fieldToEdit(resource, field) : 'the object';
  if (!('trouble' in cause)) {
    const remedy = `Change ${target} so that this holds: ${oneLine(cause.expression)}`;
    return { message: cause.message || `The object fails policy ${name}.`, remedy };
  }
  const message = `Policy ${name} could not be evaluated, and its failurePolicy is Fail: ${cause.reason}.`;
  return {
    message,
    remedy: `${field.length > 0 ? `Set or correct ${target}, or ask` : 'Ask'} the policy's owner to mend it.`,
  };
}

function outcomeOf(
  objection: Objection,
  { rule, policy, binding, needs }: Enforced,
  { resource, app }: Subject,
): Outcome {
  const { cause } = objection;
  const { object } = resource;
  if ('trouble' in cause && cause.trouble === 'unknown')
    return { rule, reason: `It cannot be decided: ${cause.reason}.` };
  if ('trouble' in cause && policy.value.spec.failurePolicy === 'Ignore') {
    return {
      rule,
      object: refOf(object),
      reason: `Its failurePolicy is Ignore, and it could not be evaluated: ${cause.reason}.`,
    };
  }
  const actions = binding.value.spec.validationActions;
  const mayUseStateCrd = missingDefinition(object, app).length > 0;
  // The server refuses a request outright when a binding's parameters are missing.
  const isMisbound = objection.path[1] === 'paramKind';
  return findingAt(resource, objection.field, {
    rule,
    ...wordObjection(objection, policy.value.metadata.name, resource),
    related: sourceOf(policy.manifest, objection.path),
    measure: 'expression' in cause ? { limit: boundIn(cause.expression) } : undefined,
    circumstance: isMisbound ? 'Deny' : (['Deny', 'Warn', 'Audit'] as const).find((action) => actions.includes(action)),
    ...((needs.history || needs.namespace || needs.params || needs.serverFields || mayUseStateCrd) && {
      volatile: true,
    }),
  });
}

function objectionsTo({ request, app, state }: Subject, enforced: Enforced): readonly Objection[] {
  const match = matchRequest(enforced, enforced.needs, request, app);
  if (match === false) return [];
  if (match !== true) return [{ cause: match, path: ['spec', 'matchConstraints'], field: [] }];
  const paramSets = paramsFor(enforced, request.object.metadata.namespace, app, state);
  if (!Array.isArray(paramSets)) return [{ cause: paramSets, path: ['spec', 'paramKind'], field: [] }];
  return paramSets.flatMap((params) => runPolicy(enforced.policy.value.spec, request, params, app.budget));
}

/** Several bindings or parameters often say the same. */
function distinct(outcomes: readonly Outcome[]): Iterable<Outcome> {
  return new Map(outcomes.map((outcome) => [JSON.stringify(outcome), outcome])).values();
}

/** A controller makes a workload's pods after the sync, from more than its template. */
function unseenPods(bound: BoundPolicy, app: App): NotChecked[] {
  const missed = app.resources
    .map(({ object }) => object)
    .filter((object) => {
      if (
        !workloadKindOf(object) ||
        !inScope(bound, object, app) ||
        matchOperation(bound, targetOf(object, app), 'CREATE')
      )
        return false;
      const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { namespace: object.metadata.namespace } };
      return matchOperation(bound, targetOf(pod, app), 'CREATE') === true;
    });
  const reason = "The policy matches Pods but not the app's workloads, whose pods are made only after the sync.";
  return uncheckedByNamespace(app, bound.rule, missed, () => reason);
}

function extentsFor(bound: BoundPolicy, app: App): Extent[] {
  const needs = needsOf(bound);
  const { paramKind } = bound.policy.value.spec;
  return app.resources.flatMap(({ object }) => {
    const operations = ['CREATE', 'UPDATE'] as const;
    const target = targetOf(object, app);
    if (!inScope(bound, object, app) || !operations.some((it) => matchOperation(bound, target, it))) return [];
    const { namespace } = object.metadata;
    const params = paramsExtent(bound, namespace, app);
    return [
      ...(needs.history || needs.serverFields ? [{ ...groupKindOf(object), namespace }] : []),
      ...(needs.namespace ? [NAMESPACE] : []),
      ...(params && paramKind ? [params, ...missingDefinition({ ...paramKind, metadata: {} }, app)] : []),
    ];
  });
}

export const admission: AppRule = {
  scope: 'app',
  reads: (apps) => apps.flatMap((app) => bindingsOf(app.policy).bound.flatMap((bound) => extentsFor(bound, app))),
  guards: (namespace, app) =>
    bindingsOf(app.policy)
      .bound.filter(({ policy, binding }) => appliesTo(policy, namespace) && appliesTo(binding, namespace))
      .map(({ rule }) => rule),
  *check(app, facts) {
    const { state } = facts;
    const { bound, unbound, dangling } = bindingsOf(app.policy);
    for (const { value } of unbound) {
      yield { rule: ruleIdOf(value.metadata.name), reason: 'The policy has no ValidatingAdmissionPolicyBinding here.' };
    }
    for (const { value } of dangling) {
      yield {
        rule: ruleIdOf(value.spec.policyName),
        reason: `The binding ${value.metadata.name} names a policy that is missing.`,
      };
    }
    yield* bound.flatMap((it) => unseenPods(it, app));

    const enforced = bound.map((it) => ({ ...it, needs: needsOf(it) }));
    const undecided = new Map<string, { entry: NotChecked; objects: KubeObject[] }>();
    for (const resource of app.resources) {
      app.budget.spend('steps', enforced.length);
      const subject = { resource, request: requestFor(resource.object, app, facts), app, state };
      const outcomes = enforced
        .filter((it) => inScope(it, resource.object, app))
        .flatMap((it) =>
          checking(
            app,
            () => [it.rule],
            () => objectionsTo(subject, it).map((objection) => outcomeOf(objection, it, subject)),
          ),
        );
      for (const outcome of distinct(outcomes)) {
        if (!('reason' in outcome) || outcome.object) yield outcome;
        else
          cached(undecided, JSON.stringify(outcome), () => ({ entry: outcome, objects: [] })).objects.push(
            resource.object,
          );
      }
    }
    for (const { entry, objects } of undecided.values())
      yield* uncheckedByNamespace(app, entry.rule, objects, () => entry.reason);
  },
};
