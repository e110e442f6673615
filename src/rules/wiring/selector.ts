import { type JsonObject, listAt, objectAt, type Path, scalarText, stringAt, valueAt } from '../../kube/json.ts';
import { DEPLOYMENT, POD } from '../../kube/kinds.ts';
import { describeObject, type KubeObject, refOf } from '../../kube/object.ts';
import { podOf, WORKLOAD_KINDS } from '../../kube/workload.ts';
import type { Finding } from '../../report/finding.ts';
import { closestWord, quoteValue } from '../../report/wording.ts';
import { fieldToEdit, findingAt, type Resource } from '../../source/resource.ts';
import { whyUnknown } from '../../state/unknown.ts';
import type { State } from '../../state/world.ts';
import { appliedResources } from '../applied.ts';
import { oncePer } from '../collections.ts';
import type { App, ObjectRule } from '../rule.ts';
import { doubtAboutAbsence } from './operators.ts';
import { PodIndex, podLabelsOf, selectedBy, selectorOf } from './pods.ts';

const RULE = 'wiring.selector';
/** Vault, Patroni and their like label their own pods with the outcome of an election. */
const ELECTED = /role|active|master|leader|primary/i;

/** A pod or a ReplicaSet of a workload that this sync applies, whose labels give way to those of the new template. */
function isSuperseded({ metadata }: KubeObject, { before, after }: State): boolean {
  return listAt(metadata, 'ownerReferences').some((owner) => {
    const [kind, name = ''] = [stringAt(owner, 'kind'), stringAt(owner, 'name')];
    const type = kind === 'ReplicaSet' ? DEPLOYMENT : WORKLOAD_KINDS.find((it) => it.kind === kind);
    const workload = kind === 'ReplicaSet' ? name.replace(/-[^-]+$/, '') : name;
    const [old, next] = [before, after].map((world) => type && world.get(type, metadata.namespace, workload));
    return next?.status === 'found' && (old?.status !== 'found' || old.object !== next.object);
  });
}

const clusterPods = oncePer((state: State) => {
  const workloads = WORKLOAD_KINDS.flatMap((type) => state.after.list(type).objects);
  return new PodIndex(workloads.filter((object) => !isSuperseded(object, state)));
});

function labelsIn(selector: JsonObject): [string, string][] {
  return Object.entries(objectAt(selector, 'matchLabels') ?? {}).map(([key, value]) => [key, scalarText(value)]);
}

interface NearMiss {
  readonly workload: KubeObject;
  readonly key: string;
  readonly value: string;
  readonly actual: string | undefined;
}

/** A workload of the app that one label keeps from matching. */
function nearMissOf({ object }: Resource, selector: JsonObject, app: App): NearMiss | undefined {
  const wanted = labelsIn(selector);
  const workloads = appliedResources(app)
    .map((it) => it.object)
    .filter((it) => it.metadata.namespace === object.metadata.namespace && podOf(it));
  app.budget.spend('steps', app.resources.length * wanted.length);
  const misses = workloads.flatMap((workload) => {
    const labels = podLabelsOf(workload);
    const [miss, ...more] = wanted.filter(([key, value]) => valueAt(labels, key) !== value);
    return miss && more.length === 0
      ? { workload, key: miss[0], value: miss[1], actual: stringAt(labels, miss[0]) }
      : [];
  });
  const isTypo = ({ value, actual }: NearMiss): boolean => closestWord(value, [actual ?? '']) !== undefined;
  return misses.find(isTypo) ?? (wanted.length > 1 || workloads.length === 1 ? misses[0] : undefined);
}

function selectorFinding(resource: Resource, selector: JsonObject, miss: NearMiss | undefined): Finding {
  const { kind, metadata } = resource.object;
  const labels: Path = kind === 'Service' ? ['spec', 'selector'] : ['spec', 'selector', 'matchLabels'];
  const path = miss ? [...labels, miss.key] : ['spec', 'selector'];
  const wanted = labelsIn(selector).map(([key, value]) => `${key}=${value}`);
  const lack =
    wanted.length > 0 && listAt(selector, 'matchExpressions').length === 0
      ? `has ${wanted.join(', ')}`
      : 'matches the selector';
  const near =
    miss &&
    ` Those of ${describeObject(miss.workload)} have ${miss.actual === undefined ? `no ${miss.key}` : `${miss.key}=${miss.actual}`}.`;
  const field = fieldToEdit(resource, path);
  return findingAt(resource, path, {
    rule: RULE,
    message: `No pod in namespace ${metadata.namespace} ${lack}, so this ${kind} would ${kind === 'Service' ? 'have no endpoints' : 'protect nothing'}.${near ?? ''}`,
    remedy: `${miss?.actual ? `Set ${field} to ${quoteValue(miss.actual)}` : `Correct ${field}`}, or label the workload's pod template.`,
  });
}

export const selectors: ObjectRule = {
  scope: 'object',
  ids: [RULE],
  reads: (apps) =>
    apps.flatMap((app) =>
      app.resources
        .filter(({ object }) => selectorOf(object) && selectedBy(object, app).length === 0)
        .flatMap(({ object }) =>
          WORKLOAD_KINDS.map(({ group, kind }) => ({ group, kind, namespace: object.metadata.namespace })),
        ),
    ),
  check(resource, app, { state }) {
    const { object } = resource;
    const { namespace } = object.metadata;
    const selector = selectedBy(object, app).length === 0 && selectorOf(object);
    if (!selector) return [];
    if (clusterPods(state).select(namespace, selector, app.budget).length > 0) return [];
    const unchecked = (doubt: string) =>
      [{ rule: RULE, reason: `It selects no pod of this sync. ${doubt}`, object: refOf(object) }] as const;
    if (!state.after.list(POD, namespace).complete) return unchecked(whyUnknown(state, { ...POD, namespace }));
    const doubt = doubtAboutAbsence(app, namespace, labelsIn(selector).flat());
    if (doubt) return unchecked(doubt);
    const miss = nearMissOf(resource, selector, app);
    if (miss && miss.actual === undefined && ELECTED.test(`${miss.key}=${miss.value}`))
      return unchecked(`The pods may give themselves the label ${miss.key}.`);
    return [selectorFinding(resource, selector, miss)];
  },
};
