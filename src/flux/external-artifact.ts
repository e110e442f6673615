import { type Json, type JsonObject, jsonEquals, listAt, objectAt, stringAt } from '../kube/json.ts';
import { describeObject, type KubeObject, labelOf, nameOf } from '../kube/object.ts';
import { hasStatus } from '../state/cluster-error.ts';
import type { Connection } from '../state/connection.ts';
import { asObjectOf, resourcePath } from '../state/resource.ts';
import { artifactOf } from './artifact.ts';
import { type ReadyState, readyCondition } from './conditions.ts';
import { Failure } from './failure.ts';
import {
  ARTIFACTS,
  CONTROLLER_NAME,
  MANAGED_BY,
  objectNameOf,
  patchObject,
  RENDERS,
  SHARD_LABEL,
} from './resources.ts';

function namesItsRender(ref: Json | undefined, external: KubeObject): boolean {
  const [apiVersion, kind, name] = ['apiVersion', 'kind', 'name'].map((field) => stringAt(ref, field));
  return apiVersion === RENDERS.apiVersion && kind === RENDERS.kind && name === nameOf(external);
}

function ownersOf(external: KubeObject): readonly Json[] {
  return listAt(external.metadata, 'ownerReferences');
}

/** Whatever the uid, since a restored backup has new ones. */
function isOwned(external: KubeObject): boolean {
  return ownersOf(external).some((owner) => namesItsRender(owner, external));
}

function desiredFor(render: KubeObject): KubeObject {
  const { namespace, name } = objectNameOf(render);
  const ref = { apiVersion: RENDERS.apiVersion, kind: RENDERS.kind, name };
  const labels = { [MANAGED_BY]: CONTROLLER_NAME, [SHARD_LABEL]: labelOf(render, SHARD_LABEL) };
  // An owner rather than a finalizer: nothing is stuck deleting when the controller is down or removed.
  const ownerReferences = [{ ...ref, uid: render.metadata.uid, controller: true }];
  return {
    apiVersion: ARTIFACTS.apiVersion,
    kind: ARTIFACTS.kind,
    metadata: { name, namespace, labels, ownerReferences },
    spec: { sourceRef: { ...ref, namespace } },
  };
}

/** Makes the Render's ExternalArtifact, or takes back one that a Render of this name made. */
export async function claim(connection: Connection, render: KubeObject, found?: KubeObject): Promise<KubeObject> {
  const desired = desiredFor(render);
  if (!found) {
    const path = resourcePath(ARTIFACTS, render.metadata.namespace);
    const query = { fieldManager: CONTROLLER_NAME };
    return asObjectOf(ARTIFACTS, await connection.request({ method: 'POST', path, query, body: desired }));
  }
  if (!isOwned(found) && !namesItsRender(objectAt(found, 'spec', 'sourceRef'), found)) {
    const remedy = 'delete it, or give the Render another name';
    throw new Failure('PublishFailed', `${describeObject(found)} belongs to something else: ${remedy}`);
  }
  const others = ownersOf(found).filter((owner) => !namesItsRender(owner, found));
  const ownerReferences = [...ownersOf(desired), ...others];
  const labelled = [MANAGED_BY, SHARD_LABEL].every((label) => labelOf(found, label) === labelOf(desired, label));
  if (labelled && jsonEquals(ownersOf(found), ownerReferences)) return found;
  const labels = { [MANAGED_BY]: CONTROLLER_NAME, [SHARD_LABEL]: labelOf(render, SHARD_LABEL) ?? null };
  return patchObject(connection, ARTIFACTS, found, { metadata: { labels, ownerReferences } });
}

export async function announce(
  connection: Connection,
  external: KubeObject,
  artifact: JsonObject | undefined,
  verdict: ReadyState,
): Promise<void> {
  const conditions = [readyCondition(external, verdict)];
  if (jsonEquals(artifactOf(external), artifact) && jsonEquals(listAt(external, 'status', 'conditions'), conditions)) {
    return;
  }
  await patchObject(connection, ARTIFACTS, external, { status: { artifact: artifact ?? null, conditions } });
}

/** Leaves one that was orphaned on purpose, or that something else made. */
export async function withdraw(connection: Connection, external: KubeObject): Promise<void> {
  if (!isOwned(external)) return;
  const { namespace, name } = objectNameOf(external);
  const body = { preconditions: { uid: external.metadata.uid } };
  await connection
    .request({ method: 'DELETE', path: resourcePath(ARTIFACTS, namespace, name), body })
    .catch((error) => {
      // The garbage collector was quicker.
      if (!hasStatus(error, 404)) throw error;
    });
}
