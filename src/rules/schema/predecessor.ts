import { isHelmHook } from '../../host/helm.ts';
import { possibleHosts } from '../../host/index.ts';
import { type JsonObject, stringAt } from '../../kube/json.ts';
import { identityOf, type KubeObject } from '../../kube/object.ts';
import type { Resource } from '../../source/resource.ts';
import { hasContent, isRedacted } from '../../state/redact.ts';
import type { State } from '../../state/world.ts';
import { oncePer } from '../collections.ts';
import type { App } from '../rule.ts';
import { liveVersionOf } from './doubts.ts';

/** The custom resource that a sync would update. */
export interface Predecessor {
  readonly object: KubeObject;
  /** It is from state. One at the base of a diff may never have been applied, so it excuses nothing. */
  readonly isDeployed: boolean;
}

/** Whether its host will try to update it, if it exists. Helm applies a HelmRelease's objects, whatever the host. */
export function isUpdatedInPlace({ object, implied }: Resource, app: App): boolean {
  if (!object.metadata.name) return false;
  if (implied) return !isHelmHook(object);
  return !possibleHosts(app.host).some((host) => host.drops(object) || host.isHook(object) || host.createsOnly(object));
}

const inBase = oncePer((app: App) => new Map(app.base?.objects.map((object) => [identityOf(object), object])));

export function predecessorOf(
  resource: Resource,
  crd: JsonObject,
  app: App,
  state: State,
): Predecessor | 'absent' | 'unknown' {
  const { object } = resource;
  const live = isUpdatedInPlace(resource, app) ? liveVersionOf(object, state) : undefined;
  if (!live || live.status === 'absent') return 'absent';
  const deployed =
    live.status === 'found' && hasContent(live.object) && !isRedacted(live.object) ? live.object : undefined;
  const old = deployed ?? inBase(app).get(identityOf(object));
  if (!old) return app.base ? 'absent' : 'unknown';
  const needsWebhook =
    old.apiVersion !== object.apiVersion && stringAt(crd, 'spec', 'conversion', 'strategy') === 'Webhook';
  return needsWebhook ? 'unknown' : { object: { ...old, apiVersion: object.apiVersion }, isDeployed: old === deployed };
}

export function deployedVersionOf(resource: Resource, crd: JsonObject, app: App, state: State): KubeObject | undefined {
  const old = predecessorOf(resource, crd, app, state);
  return typeof old === 'object' && old.isDeployed ? old.object : undefined;
}
