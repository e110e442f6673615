import type { MatchResources, ResourceRule } from '../../api/admission.ts';
import type { Trouble } from '../../cel/trouble.ts';
import { type JsonObject, objectAt } from '../../kube/json.ts';
import { NAMESPACE } from '../../kube/kinds.ts';
import { isKind, type KubeObject } from '../../kube/object.ts';
import { preparedKind } from '../../kube/schema/prepared.ts';
import { matchesSelector } from '../../kube/selector.ts';
import type { App } from '../rule.ts';
import { type BoundPolicy, matchesOf, NAME_LABEL, type Needs, selectsByNameAlone } from './bindings.ts';
import { type AdmissionTarget, type Operation, type Request, unknown } from './request.ts';

/** Trouble means that it may or may not match. */
type Match = boolean | Trouble;

function includes(allowed: readonly string[], value: string): boolean {
  return allowed.includes('*') || allowed.includes(value);
}

function namesResource({ resources }: ResourceRule, resource: string): boolean {
  return resources.some((entry) => [resource, `${resource}/*`, '*', '*/*'].includes(entry));
}

function matchesRest(rule: ResourceRule, { object, group }: AdmissionTarget, operation: Operation): boolean {
  return (
    includes(rule.apiGroups, group) &&
    includes(rule.operations, operation) &&
    includes([rule.scope], object.metadata.namespace === undefined ? 'Cluster' : 'Namespaced') &&
    (rule.resourceNames.length === 0 || rule.resourceNames.includes(object.metadata.name ?? ''))
  );
}

/** Another version of a built-in kind counts only if it exists. Of a custom kind, any might. */
function mayExist(version: string, { object, group }: AdmissionTarget): boolean {
  const { apiVersion, kind } = object;
  return !preparedKind(apiVersion, kind) || preparedKind(group ? `${group}/${version}` : version, kind) !== undefined;
}

function matchRules(match: MatchResources, target: AdmissionTarget, operation: Operation): Match {
  const near = (rules: readonly ResourceRule[], ...names: string[]): string[] =>
    rules
      .filter((rule) => matchesRest(rule, target, operation) && names.some((name) => namesResource(rule, name)))
      .flatMap((rule) => rule.apiVersions);
  const isEquivalent = (versions: readonly string[]): boolean =>
    match.matchPolicy === 'Equivalent' && versions.some((version) => mayExist(version, target));
  const excluded = near(match.excludeResourceRules, target.resource);
  if (includes(excluded, target.version) || isEquivalent(excluded)) return false;
  const included = near(match.resourceRules, target.resource, target.claimedResource);
  if (match.resourceRules.length === 0 || includes(included, target.version)) return true;
  return isEquivalent(included) && unknown(`the server would first convert the object to ${included[0]}`);
}

function allOf(matches: readonly Match[]): Match {
  return matches.includes(false) ? false : (matches.find((match) => match !== true) ?? true);
}

/** Whether the resource rules of both the policy and its binding select an operation on the target. */
export function matchOperation(bound: BoundPolicy, target: AdmissionTarget, operation: Operation): Match {
  return allOf(matchesOf(bound).map((match) => matchRules(match, target, operation)));
}

/** An object that state does not know is judged as a new one. */
function matchResource(bound: BoundPolicy, needs: Needs, request: Request): Match {
  const status = needs.history ? request.existing().status : 'absent';
  const match = matchOperation(bound, request, status === 'found' ? 'UPDATE' : 'CREATE');
  if (match !== false || status !== 'unknown' || matchOperation(bound, request, 'UPDATE') === false) return match;
  return unknown('it applies only to updates, which needs state (--state or --live)');
}

function labelsOf(object: KubeObject | undefined, name?: string): JsonObject {
  return { ...objectAt(object?.metadata, 'labels'), ...(name && { [NAME_LABEL]: name }) };
}

function matchNamespace(matches: readonly MatchResources[], request: Request, app: App): Match {
  const { object } = request;
  const selects = (namespace: KubeObject | undefined, name: string | undefined): boolean =>
    matches.every(({ namespaceSelector }) => matchesSelector(namespaceSelector, labelsOf(namespace, name)));
  if (isKind(object, NAMESPACE)) return selects(object, object.metadata.name);
  const name = object.metadata.namespace;
  if (name === undefined) return true;
  if (matches.every(selectsByNameAlone)) return selects(undefined, name);
  const { inCluster, inApp } = request.namespaces();
  if ([inCluster, inApp].some((namespace) => namespace && selects(namespace, name))) return true;
  if (inCluster || (inApp && app.policy.source !== 'platform')) return false;
  return unknown(`its namespaceSelector needs Namespace ${name} in state (--state or --live)`);
}

/** No policy may lock out the policies themselves. */
function isExempt({ group, object }: AdmissionTarget): boolean {
  return group === 'admissionregistration.k8s.io' && /AdmissionPolicy(?:Binding)?$/.test(object.kind);
}

export function matchRequest(bound: BoundPolicy, needs: Needs, request: Request, app: App): Match {
  const byResource = !isExempt(request) && matchResource(bound, needs, request);
  if (byResource === false) return false;
  const matches = matchesOf(bound);
  const labels = labelsOf(request.object);
  return allOf([
    byResource,
    matches.every(({ objectSelector }) => matchesSelector(objectSelector, labels)),
    matchNamespace(matches, request, app),
  ]);
}
