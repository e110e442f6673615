import { type JsonObject, listAt, objectAt, scalarText, stringAt } from '../../kube/json.ts';
import { DISRUPTION_BUDGET, SERVICE } from '../../kube/kinds.ts';
import { isKind, type KubeObject } from '../../kube/object.ts';
import { matchesSelector } from '../../kube/selector.ts';
import { podOf } from '../../kube/workload.ts';
import type { Budget } from '../../source/budget.ts';
import { appliedResources } from '../applied.ts';
import { append, oncePer } from '../collections.ts';
import type { App } from '../rule.ts';

/** Labels that a controller gives each pod beyond those of its template. */
const ADDED_LABEL =
  /^(?:(?:rollouts-)?pod-template-hash|controller-revision-hash|job-name|controller-uid|(?:statefulset|apps|batch)\.kubernetes\.io\/.*)$/;

export function podLabelsOf(workload: KubeObject): JsonObject {
  return objectAt(podOf(workload)?.metadata, 'labels') ?? {};
}

/** What a Service or a budget asks of a pod template's labels. Nothing for one that is not meant to select pods. */
export function selectorOf(object: KubeObject): JsonObject | undefined {
  const written = objectAt(object.spec, 'selector');
  const isService = isKind(object, SERVICE) && stringAt(object.spec, 'type') !== 'ExternalName';
  if (!written || !(isService ? Object.keys(written).length > 0 : isKind(object, DISRUPTION_BUDGET))) return undefined;
  const labels = Object.entries(isService ? written : (objectAt(written, 'matchLabels') ?? {}));
  const expressions = isService ? [] : listAt(written, 'matchExpressions');
  return {
    matchLabels: Object.fromEntries(labels.filter(([key]) => !ADDED_LABEL.test(key))),
    matchExpressions: expressions.filter(
      (it) => stringAt(it, 'operator') === 'DoesNotExist' || !ADDED_LABEL.test(stringAt(it, 'key') ?? ''),
    ),
  };
}

/** Workloads by the labels of their pods, so that a selector meets only those that share its rarest label. */
export class PodIndex {
  readonly #workloads = new Map<string, KubeObject[]>();

  constructor(objects: Iterable<KubeObject>) {
    for (const object of objects) {
      if (!podOf(object)) continue;
      const { namespace = '' } = object.metadata;
      append(this.#workloads, namespace, object);
      for (const [key, value] of Object.entries(podLabelsOf(object)))
        append(this.#workloads, `${namespace}/${key}=${scalarText(value)}`, object);
    }
  }

  select(namespace: string | undefined, selector: JsonObject, budget: Budget): KubeObject[] {
    const [fewest = this.#workloads.get(namespace ?? '') ?? []] = Object.entries(
      objectAt(selector, 'matchLabels') ?? {},
    )
      .map(([key, value]) => this.#workloads.get(`${namespace ?? ''}/${key}=${scalarText(value)}`) ?? [])
      .sort((a, b) => a.length - b.length);
    budget.spend('steps', fewest.length);
    return fewest.filter((workload) => matchesSelector(selector, podLabelsOf(workload)));
  }
}

const ownPods = oncePer((app: App) => new PodIndex(appliedResources(app).map(({ object }) => object)));

const selectedIn = oncePer((app: App) =>
  oncePer((object: KubeObject): readonly KubeObject[] => {
    const selector = selectorOf(object);
    return selector ? ownPods(app).select(object.metadata.namespace, selector, app.budget) : [];
  }),
);

/** The app's own workloads that a Service or a budget selects. */
export function selectedBy(object: KubeObject, app: App): readonly KubeObject[] {
  return isKind(object, SERVICE) || isKind(object, DISRUPTION_BUDGET) ? selectedIn(app)(object) : [];
}
