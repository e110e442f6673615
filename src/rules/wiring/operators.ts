import { describeObject, groupOf, type KubeObject, nameOf } from '../../kube/object.ts';
import { hasUnreadablePods, podOf, WORKLOAD_KINDS } from '../../kube/workload.ts';
import { oncePer } from '../collections.ts';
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

const operated = oncePer((app: App) => app.resources.map(({ object }) => object).filter(mayHaveOperator));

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
  app.budget.spend('steps', operated(app).length * words.length);
  const maker = operated(app).find((object) => {
    // An operator may make its pods in a namespace of its own, as Envoy Gateway does.
    if (object.metadata.namespace !== namespace) return words.includes(nameOf(object));
    return (
      hidesPods(object) ||
      words.some((word) => word.includes(nameOf(object)) || word.includes(object.kind.toLowerCase()))
    );
  });
  return maker && `${describeObject(maker)} may bring that.`;
}
