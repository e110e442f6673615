import { describeObject, groupOf, type KubeObject, nameOf } from '../../kube/object.ts';
import { hasUnreadablePods, podOf, WORKLOAD_KINDS } from '../../kube/workload.ts';
import { append, oncePer } from '../collections.ts';
import type { App } from '../rule.ts';

/** Kinds that many apps name after themselves, and for which no operator makes pods or Services. */
const INERT_GROUP =
  /(?:^|\.)(?:k8s\.io|cert-manager\.io|external-secrets\.io|bitnami\.com|keda\.sh|istio\.io|traefik\.io|cilium\.io|azure\.com|fluxcd\.io|dorgu\.io|presync\.dev)$/;
const INERT_KIND = /(?:Monitor|Rule|Route|Policy|Secret|SecretProviderClass|Dashboard|Config|Template)$/;

/** Also a workload of a version that Kubernetes has removed. */
function hidesPods(object: KubeObject): boolean {
  return hasUnreadablePods(object) || (!podOf(object) && WORKLOAD_KINDS.some(({ kind }) => kind === object.kind));
}

function mayHaveOperator(object: KubeObject): boolean {
  const group = groupOf(object.apiVersion);
  if (hidesPods(object) || object.kind === 'Gateway') return true;
  return group.includes('.') && !podOf(object) && !INERT_GROUP.test(group) && !INERT_KIND.test(object.kind);
}

const operated = oncePer((app: App): ReadonlyMap<string | undefined, readonly KubeObject[]> => {
  const objects = new Map<string | undefined, KubeObject[]>();
  for (const { object } of app.resources)
    if (mayHaveOperator(object)) append(objects, object.metadata.namespace, object);
  return objects;
});

/**
 * Why pods or a Service that are nowhere to be seen may yet appear.
 * An operator names and labels what it makes after its object or that object's kind, so `words` are searched for those.
 */
export function doubtAboutAbsence(
  app: App,
  namespace: string | undefined,
  words: readonly string[],
): string | undefined {
  if (!app.whole) return 'A part of the app could not be read.';
  const chart = app.unseen.find((it) => it.namespace === namespace);
  if (chart) return `The chart of ${describeObject(chart.resource.object)}, which was not seen, may make that.`;
  const candidates = operated(app).get(namespace) ?? [];
  app.budget.spend('steps', candidates.length * words.length);
  const maker = candidates.find(
    (object) =>
      hidesPods(object) ||
      words.some((word) => word.includes(nameOf(object)) || word.includes(object.kind.toLowerCase())),
  );
  return maker && `${describeObject(maker)} may bring that.`;
}
