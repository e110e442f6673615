import { hasRules, hasTransitionRules } from '../../cel/crd/schema.ts';
import { type Violation, violationsOf } from '../../cel/crd/validate.ts';
import { oneLine } from '../../cel/evaluate.ts';
import { possibleHosts } from '../../host/index.ts';
import { formatPath, mergeObjects, startsWithPath } from '../../kube/json.ts';
import { type KubeObject, refOf } from '../../kube/object.ts';
import { checkCustomResource, schemaFor } from '../../kube/schema/crd.ts';
import { preparedKind } from '../../kube/schema/prepared.ts';
import type { Schema } from '../../kube/schema/structural.ts';
import { fieldToEdit, findingAt, type Resource } from '../../source/resource.ts';
import { extentOf } from '../../state/extent.ts';
import type { State } from '../../state/world.ts';
import type { App, ObjectRule, Outcome } from '../rule.ts';
import { anyDefinitionOf } from './definitions.ts';
import { ALREADY_DEPLOYED, type Doubt } from './doubts.ts';
import { isUpdatedInPlace, type Predecessor, predecessorOf } from './predecessor.ts';

const RULE = 'output.schema';
const STEPS_PER_BUDGET_STEP = 4;

const KEPT_FIELDS: Doubt = {
  circumstance: 'partial-object',
  note: 'That is no fault if another manager has set the fields that this leaves out, since those stay.',
};
const HIDDEN_OPTIONS: Doubt = { circumstance: 'hidden-options', note: 'The sync fails unless it is forced.' };

interface Subject {
  readonly resource: Resource;
  readonly crd: KubeObject;
  readonly schema: Schema;
  readonly app: App;
}

/** The server runs no rule on an object of the wrong shape. Here only the rules above the fault are dropped. */
function violationsFor({ crd, schema, app }: Subject, object: KubeObject, old?: KubeObject): Violation[] {
  const { stored, update, problems, steps } = checkCustomResource(crd, object, old);
  app.budget.spend('steps', steps / STEPS_PER_BUDGET_STEP);
  const faults = problems.filter(({ type, isRatcheted }) => !isRatcheted && type !== 'invalid-value');
  if (faults.some(({ type }) => type === 'limit')) return [];
  return violationsOf(schema, stored, update, app.budget).filter(({ self, isRatcheted }) => {
    // The sync has no say in a status that the server keeps.
    if (isRatcheted && self[0] === 'status') return false;
    app.budget.spend('steps', faults.length);
    return !faults.some((fault) => startsWithPath(fault.path, self));
  });
}

function keyOf({ path, rule }: Violation): string {
  return JSON.stringify([path, rule.rule]);
}

function outcomeOf(violation: Violation, doubt: Doubt | undefined, { resource }: Subject): Outcome {
  const { rule, path, culprit, cause, isTransition } = violation;
  const { kind } = resource.object;
  const subject = formatPath(path) || `This ${kind}`;
  if (typeof cause === 'object' && cause.trouble !== 'failed')
    return {
      rule: RULE,
      object: refOf(resource.object),
      reason: `A rule of its CRD could not be run on ${formatPath(path) || 'it'}: ${cause.reason}.`,
    };
  const fault =
    typeof cause === 'object'
      ? `${subject} is refused, because a rule of its CRD fails on it: ${cause.reason}`
      : `${subject} breaks a rule of its CRD${cause ? `: ${cause.replace(/\.$/, '')}` : ''}`;
  const field = culprit.length > 0 ? fieldToEdit(resource, culprit) : `the ${kind}`;
  const where = `where self is ${formatPath(violation.self) || `the ${kind}`}${isTransition ? ' and oldSelf its value before the sync' : ''}`;
  return findingAt(resource, culprit, {
    rule: RULE,
    message: `${fault}.${doubt ? ` ${doubt.note}` : ''}`,
    remedy: `${isTransition ? `Undo the change to ${field}, or have the ${kind} deleted and made anew. This must hold` : `Change ${field} so that this holds`}, ${where}: ${oneLine(rule.rule)}`,
    volatile: true,
    ...(doubt && { circumstance: doubt.circumstance }),
  });
}

function checkUpdate(subject: Subject, { object: old, isDeployed }: Predecessor): Outcome[] {
  const { resource, app } = subject;
  const { object, implied } = resource;
  const violations = violationsFor(subject, object, old);
  if (violations.length === 0) return [];
  const hosts = implied ? [] : possibleHosts(app.host);
  const options = app.syncOptions ?? {};
  // A host that is forced creates the object anew once its update is refused.
  if (hosts.some((host) => host.replaces(object, options)) && violations.some(({ isRatcheted }) => !isRatcheted))
    return violationsFor(subject, object).map((it) => outcomeOf(it, undefined, subject));

  const isPartial = hosts.some((host) => host.takesPartial(object, {}));
  const isFromCluster = old.metadata.uid !== undefined;
  const merged = new Set(violationsFor(subject, mergeObjects(old, object) as KubeObject, old).map(keyOf));
  const doubtOf = (violation: Violation): Doubt | undefined => {
    if (violation.isRatcheted && isDeployed) return ALREADY_DEPLOYED;
    const mayKeepFields = isPartial || (isFromCluster && violation.isTransition);
    if (mayKeepFields && !merged.has(keyOf(violation))) return KEPT_FIELDS;
    return violation.isTransition && !implied && app.host && !app.syncOptions ? HIDDEN_OPTIONS : undefined;
  };
  return violations.map((it) => outcomeOf(it, doubtOf(it), subject));
}

function subjectOf(resource: Resource, app: App, state?: State): Subject | undefined {
  const { object } = resource;
  const crd =
    resource.refused || preparedKind(object.apiVersion, object.kind) ? undefined : anyDefinitionOf(object, app, state);
  const schema = crd && schemaFor(crd, object);
  return crd && schema && { resource, crd, schema, app };
}

export const crdRules: ObjectRule = {
  scope: 'object',
  ids: [RULE],
  // A CRD that is only in the cluster is not known yet, and any CRD ratchets.
  reads: (apps) =>
    apps.flatMap((app) =>
      app.resources
        .filter((it) => !preparedKind(it.object.apiVersion, it.object.kind) && isUpdatedInPlace(it, app))
        .map(({ object }) => ({ ...extentOf(object), isOptional: true })),
    ),
  check(resource, app, { state }) {
    const subject = subjectOf(resource, app, state);
    if (!subject || !hasRules(subject.schema)) return [];
    const old = predecessorOf(resource, subject.crd, app, state);
    if (typeof old === 'object') return checkUpdate(subject, old);
    const outcomes = violationsFor(subject, resource.object).map((it) => outcomeOf(it, undefined, subject));
    if (old === 'absent' || !hasTransitionRules(subject.schema)) return outcomes;
    const reason = `The CRD of ${resource.object.kind} has rules about updates, which need the whole object from --state, --live or diff.`;
    return [...outcomes, { rule: 'output.immutable', reason, object: refOf(resource.object) }];
  },
};
