import { type Json, listAt, objectAt, type Path, stringAt, valueAt } from '../../kube/json.ts';
import { AUTOSCALER, LIMIT_RANGE } from '../../kube/kinds.ts';
import { describeObject, isKind, type KubeObject, refOf } from '../../kube/object.ts';
import { containersOf, podOf, WORKLOAD_KINDS } from '../../kube/workload.ts';
import type { Finding } from '../../report/finding.ts';
import { listed } from '../../report/wording.ts';
import { sourceOf } from '../../source/document.ts';
import { fieldToEdit, findingAt, type Resource } from '../../source/resource.ts';
import { whyUnknown } from '../../state/unknown.ts';
import type { State } from '../../state/world.ts';
import { findApplied } from '../applied.ts';
import { isAutoscaler, workloadAt, workloadNamedAt } from '../autoscaler.ts';
import { oncePer } from '../collections.ts';
import { RelatedObjects } from '../persona/related-objects.ts';
import type { App, ObjectRule, Outcome } from '../rule.ts';
import { doubtAboutAbsence } from './operators.ts';
import { scalersByTarget } from './scale.ts';

const RULE = 'wiring.autoscaler';
const TARGET: Path = ['spec', 'scaleTargetRef'];

/** A metric that is a share of what containers request: all of a pod's, or one. */
interface Utilisation {
  readonly resource: string;
  readonly container?: string;
  readonly path: Path;
}

const relatedObjects = oncePer((app: App) => new RelatedObjects(app));

function utilisationsOf(scaler: KubeObject): Utilisation[] {
  if (!isKind(scaler, AUTOSCALER)) {
    return listAt(scaler.spec, 'triggers').flatMap((trigger, index) => {
      const resource = stringAt(trigger, 'type');
      const isShare = (stringAt(trigger, 'metricType') ?? stringAt(trigger, 'metadata', 'type')) === 'Utilization';
      const container = stringAt(trigger, 'metadata', 'containerName');
      return isShare && (resource === 'cpu' || resource === 'memory')
        ? { resource, container, path: ['spec', 'triggers', index] }
        : [];
    });
  }
  const metrics = listAt(scaler.spec, 'metrics');
  if (metrics.length === 0) return [{ resource: 'cpu', path: ['spec'] }];
  return metrics.flatMap((metric, index) => {
    const source = objectAt(metric, 'resource') ?? objectAt(metric, 'containerResource');
    const resource = stringAt(source, 'name');
    if (!resource || valueAt(source, 'target', 'averageUtilization') === undefined) return [];
    return { resource, container: stringAt(source, 'container'), path: ['spec', 'metrics', index] };
  });
}

/** A limit stands in for a request that is not given. */
function requests(holder: Json | undefined, resource: string): boolean {
  return ['requests', 'limits'].some((side) => valueAt(holder, 'resources', side, resource) != null);
}

function hasDefault(scaler: Resource, resource: string, app: App, state: State): boolean {
  const fields = ['defaultRequest', 'default', 'max', 'min'];
  const inState = state.after
    .list(LIMIT_RANGE, scaler.object.metadata.namespace)
    .objects.flatMap((range) => listAt(range.spec, 'limits'))
    .filter((item) => stringAt(item, 'type') === 'Container');
  if (inState.some((item) => fields.some((field) => valueAt(item, field, resource) != null))) return true;
  return relatedObjects(app).rangeDefault(scaler, fields, resource) !== undefined;
}

function* checkRequests(scaler: Resource, target: KubeObject, app: App, state: State): Generator<Finding> {
  const pod = podOf(target);
  if (!pod) return;
  for (const { resource, container, path } of utilisationsOf(scaler.object)) {
    const measured = containersOf(pod).filter(({ role, name }) => role !== 'init' && name === (container ?? name));
    app.budget.spend('steps', measured.length);
    if (!container && requests(pod.spec, resource)) continue;
    const lacking = measured.filter(({ spec }) => !requests(spec, resource));
    const [first] = lacking;
    if (!first || hasDefault(scaler, resource, app, state)) continue;
    const isSure = state.after.list(LIMIT_RANGE, target.metadata.namespace).complete;
    const own = findApplied(app, ...workloadNamedAt(scaler.object, 'scaleTargetRef'));
    const request = [...first.path, 'resources', 'requests', resource];
    yield findingAt(scaler, path, {
      rule: RULE,
      message: `It scales on the share of requested ${resource} in use, but ${describeObject(target)} requests none for ${listed(lacking.map(({ name }) => `container ${name}`))}. ${isSure ? 'It' : 'Unless a LimitRange gives a default, it'} could not work out a replica count.`,
      remedy: `${own ? `Set ${fieldToEdit(own, request)} of that ${own.manifest.value.kind}` : `Give each container a ${resource} request`}, or scale on an AverageValue.`,
      ...(own && { related: sourceOf(own.manifest, ['metadata', 'name']) }),
      volatile: true,
    });
  }
}

function* checkTarget(scaler: Resource, app: App, state: State): Generator<Outcome> {
  const [type, namespace, name] = workloadNamedAt(scaler.object, 'scaleTargetRef');
  const path = [...TARGET, 'name'];
  const workloadKind = WORKLOAD_KINDS.find(({ kind }) => kind === type.kind);
  if (workloadKind?.group === type.group && !workloadKind.replicated) {
    const message = `A ${type.kind} has no replicas to scale.`;
    yield findingAt(scaler, [...TARGET, 'kind'], {
      rule: RULE,
      message,
      remedy: 'Remove the autoscaler, or use a Deployment.',
    });
    return;
  }
  const lookup = state.after.get(type, namespace, name);
  if (lookup.status === 'found') return yield* checkRequests(scaler, lookup.object, app, state);
  const doubt =
    lookup.status === 'unknown' ? whyUnknown(state, { ...type, namespace }) : doubtAboutAbsence(app, namespace, [name]);
  if (doubt) {
    yield { rule: RULE, reason: `It scales ${type.kind} ${name}. ${doubt}`, object: refOf(scaler.object) };
    return;
  }
  yield findingAt(scaler, path, {
    rule: RULE,
    message: `${type.kind} ${name} is neither in this sync nor in namespace ${namespace}, so nothing would be scaled.`,
    remedy: `Set ${fieldToEdit(scaler, TARGET)} to the kind and name of the workload.`,
    volatile: true,
  });
}

/** KEDA makes an autoscaler of its own for each ScaledObject, or takes over the one that this names. */
function isAdopted(scaler: KubeObject, by: KubeObject): boolean {
  return stringAt(by.spec, 'advanced', 'horizontalPodAutoscalerConfig', 'name') === scaler.metadata.name;
}

function checkRivals(scaler: Resource, app: App): Finding[] {
  const [first] = scalersByTarget(app).get(workloadAt(scaler.object, 'scaleTargetRef')) ?? [];
  if (!first || first === scaler || isAdopted(first.object, scaler.object) || isAdopted(scaler.object, first.object))
    return [];
  const [{ kind }, , name] = workloadNamedAt(scaler.object, 'scaleTargetRef');
  return [
    findingAt(scaler, [...TARGET, 'name'], {
      rule: RULE,
      message: `${describeObject(first.object)} also scales ${kind} ${name}. Kubernetes stops all autoscalers that share pods.`,
      remedy: 'Keep one autoscaler, with the metrics of both.',
      related: sourceOf(first.manifest, ['metadata', 'name']),
    }),
  ];
}

export const autoscalers: ObjectRule = {
  scope: 'object',
  ids: [RULE],
  reads: (apps) =>
    apps
      .flatMap(({ resources }) => resources.filter(({ object }) => isAutoscaler(object)))
      .flatMap(({ object }) => {
        const [type, namespace] = workloadNamedAt(object, 'scaleTargetRef');
        return [type, LIMIT_RANGE].map((it) => ({ ...it, namespace }));
      }),
  check(scaler, app, { state }) {
    const { object } = scaler;
    if (!isAutoscaler(object) || !stringAt(object, ...TARGET, 'name')) return [];
    return [...checkTarget(scaler, app, state), ...checkRivals(scaler, app)];
  },
};
