import { APP } from '../../api/giantswarm.ts';
import { isInCluster, specText } from '../../api/giantswarm-app.ts';
import type { Path } from '../../kube/json.ts';
import { annotationOf, describeObject, type KubeObject, nameOf } from '../../kube/object.ts';
import { quoteValue } from '../../report/wording.ts';
import { findingAt } from '../../source/resource.ts';
import type { Outcome } from '../rule.ts';
import { type AppCheck, type AppUnderCheck, unknown } from './check.ts';
import { knowsAppsIn, rivalFinder, soleClaim } from './peers.ts';

// An App's name, and the namespaces that it may name.

const RULE = 'giantswarm.invalid';
const PLATFORM_NAMESPACE = 'giantswarm';
const NAMESPACE_ANNOTATION = 'chart-operator.giantswarm.io/app-namespace';
const LONGEST_RELEASE_NAME = 53;
const NAME: Path = ['metadata', 'name'];
const TARGET: Path = ['spec', 'namespace'];

function invalid({ resource }: AppUnderCheck, path: Path, message: string, remedy: string): Outcome[] {
  return [findingAt(resource, path, { rule: RULE, message, remedy })];
}

function namespaceAnnotation(subject: AppUnderCheck): Outcome[] {
  const written = annotationOf(subject.object, NAMESPACE_ANNOTATION);
  if (!written || written === subject.namespace) return [];
  const message = `${NAMESPACE_ANNOTATION} is ${quoteValue(written)}, but the App is in ${subject.namespace}.`;
  const remedy = `Set the annotation to ${subject.namespace}, or remove it.`;
  return invalid(subject, ['metadata', 'annotations', NAMESPACE_ANNOTATION], message, remedy);
}

function nameLength(subject: AppUnderCheck): Outcome[] {
  const { length } = nameOf(subject.object);
  if (length <= LONGEST_RELEASE_NAME) return [];
  const message = `The name has ${length} characters, but a Helm release's can have at most ${LONGEST_RELEASE_NAME}.`;
  return invalid(subject, NAME, message, 'Shorten metadata.name.');
}

function inClusterTarget(subject: AppUnderCheck): Outcome[] {
  const { object, namespace } = subject;
  const target = specText(object, 'namespace');
  if (!isInCluster(object) || namespace === PLATFORM_NAMESPACE || target === namespace) return [];
  const message = `spec.namespace is ${quoteValue(target)}, but an in-cluster App in ${namespace} can install only there.`;
  return invalid(subject, TARGET, message, `Set spec.namespace to ${namespace}.`);
}

/** The charts of such Apps all land in one namespace of the management cluster, under the App's name. */
function sharesNames(app: KubeObject): boolean {
  return isInCluster(app) || app.metadata.namespace === PLATFORM_NAMESPACE;
}

const findNamesake = rivalFinder((app) => (sharesNames(app) ? [soleClaim(app, nameOf(app))] : []));

function uniqueName(subject: AppUnderCheck): Outcome[] {
  const { object, state } = subject;
  if (!sharesNames(object)) return [];
  const namesake = findNamesake(state.possible, soleClaim(object, nameOf(object)))?.app;
  if (!namesake) return knowsAppsIn(state.before) ? [] : [unknown(subject, RULE, 'whether its name is taken', APP)];
  const message = `${describeObject(namesake)} has the same name, and both are for the management cluster.`;
  return invalid(subject, NAME, message, 'Give this App a name of its own.');
}

function unchangedTarget(subject: AppUnderCheck): Outcome[] {
  const { object, namespace, state } = subject;
  const stored = state.before.get(APP, namespace, nameOf(object));
  if (stored.status === 'unknown')
    return [unknown(subject, RULE, 'whether spec.namespace changes', { ...APP, namespace })];
  const [was, target] = [
    stored.status === 'found' && specText(stored.object, 'namespace'),
    specText(object, 'namespace'),
  ];
  if (!was || was === target) return [];
  const message = `spec.namespace is ${quoteValue(target)}, but the App is installed in ${was}, and that cannot change.`;
  return invalid(
    subject,
    TARGET,
    message,
    `Set it back to ${was}. To move the chart, remove the App and add it again.`,
  );
}

const CHECKS = [namespaceAnnotation, nameLength, inClusterTarget, uniqueName, unchangedTarget];

export const placementCheck: AppCheck = {
  reads: (object) => [{ ...APP, namespace: object.metadata.namespace }, ...(sharesNames(object) ? [APP] : [])],
  check: (subject) => CHECKS.flatMap((check) => check(subject)),
};
