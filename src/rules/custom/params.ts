import type { CelResult } from '../../cel/evaluate.ts';
import type { Trouble } from '../../cel/trouble.ts';
import { toCel } from '../../cel/values.ts';
import { objectAt, stringAt } from '../../kube/json.ts';
import { isKnownClusterScoped } from '../../kube/kinds.ts';
import { describeObject, groupKindOf, type KubeObject } from '../../kube/object.ts';
import { matchesSelector } from '../../kube/selector.ts';
import type { Extent, State, World } from '../../state/world.ts';
import type { App } from '../rule.ts';
import { definitionOf, trustedDefinitionOf } from '../schema/definitions.ts';
import type { BoundPolicy } from './bindings.ts';
import { admitted, unknown } from './request.ts';

/** A team's CRD must neither move the platform's parameters nor give them defaults. */
function paramsDefinition(
  { binding }: BoundPolicy,
  params: KubeObject,
  app: App,
  state?: State,
): KubeObject | undefined {
  return (binding.layer === 'platform' ? trustedDefinitionOf : definitionOf)(params, app, state);
}

/** Where the parameters for an object in `namespace` are. `undefined` if the policy takes none. */
export function paramsExtent(
  bound: BoundPolicy,
  namespace: string | undefined,
  app: App,
  state?: State,
): Extent | undefined {
  const { paramKind } = bound.policy.value.spec;
  const { paramRef } = bound.binding.value.spec;
  if (!paramKind || !paramRef) return undefined;
  const type = groupKindOf(paramKind);
  const crd = paramsDefinition(bound, { ...paramKind, metadata: {} }, app, state);
  const isClusterScoped = isKnownClusterScoped(type) || stringAt(crd, 'spec', 'scope') === 'Cluster';
  return isClusterScoped ? type : { ...type, namespace: paramRef.namespace || namespace };
}

function search(world: World, extent: Extent, { binding }: BoundPolicy): { objects: KubeObject[]; complete: boolean } {
  const { name, selector = {} } = binding.value.spec.paramRef ?? {};
  if (name) {
    const lookup = world.get(extent, extent.namespace, name);
    // Without its CRD, a cluster-scoped kind is known as such only by having no namespace.
    const found = [lookup, world.get(extent, undefined, name)].find((it) => it.status === 'found');
    return { objects: found ? [found.object] : [], complete: lookup.status !== 'unknown' };
  }
  const { objects, complete } = world.list(extent, extent.namespace);
  return {
    objects: objects.filter(({ metadata }) => matchesSelector(selector, objectAt(metadata, 'labels'))),
    complete,
  };
}

function paramsValue(bound: BoundPolicy, params: KubeObject, app: App, state: State): CelResult {
  const { apiVersion: _version, kind: _kind, metadata: _metadata, ...content } = params;
  if (Object.keys(content).length > 0)
    return { value: toCel(admitted(params, paramsDefinition(bound, params, app, state), app)) };
  return unknown(
    `state holds no values of its parameters, ${describeObject(params)}; put that object in policy's state/`,
  );
}

/** One value of `params` for each time that the policy is to run. A `failed` is a fault in how it is bound. */
export function paramsFor(
  bound: BoundPolicy,
  namespace: string | undefined,
  app: App,
  state: State,
): CelResult[] | Trouble {
  const extent = paramsExtent(bound, namespace, app, state);
  const { paramRef } = bound.binding.value.spec;
  if (!extent || !paramRef) return [{ value: null }];
  // A team must not supply the limits that the platform holds it to.
  const world = bound.binding.layer === 'platform' ? state.before : state.after;
  const { objects, complete } = search(world, extent, bound);
  if (objects.length > 0) return objects.map((params) => paramsValue(bound, params, app, state));
  const wanted = `${extent.kind} ${extent.namespace ? `${extent.namespace}/` : ''}${paramRef.name ?? '(by selector)'}`;
  if (!complete) return unknown(`its parameters, ${wanted}, are not in state; put them in policy's state/`);
  return paramRef.parameterNotFoundAction === 'Allow'
    ? []
    : { trouble: 'failed', reason: `its parameters, ${wanted}, do not exist` };
}
