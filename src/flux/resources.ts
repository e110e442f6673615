import type { SourceRef, VariablesRef } from '../api/render.ts';
import type { JsonObject } from '../kube/json.ts';
import { type KubeObject, nameOf } from '../kube/object.ts';
import type { Connection } from '../state/connection.ts';
import { type ApiResource, asObjectOf, resourcePath } from '../state/resource.ts';

const SOURCE_API = 'source.toolkit.fluxcd.io/v1';

export const RENDERS: ApiResource = { apiVersion: 'presync.dev/v1', kind: 'Render', plural: 'renders' };
export const EVENTS: ApiResource = { apiVersion: 'v1', kind: 'Event', plural: 'events' };
export const ARTIFACTS: ApiResource = { apiVersion: SOURCE_API, kind: 'ExternalArtifact', plural: 'externalartifacts' };
export const KUSTOMIZATIONS: ApiResource = {
  apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
  kind: 'Kustomization',
  plural: 'kustomizations',
};

export const SOURCES: Readonly<Record<SourceRef['kind'], ApiResource>> = {
  GitRepository: { apiVersion: SOURCE_API, kind: 'GitRepository', plural: 'gitrepositories' },
  OCIRepository: { apiVersion: SOURCE_API, kind: 'OCIRepository', plural: 'ocirepositories' },
  Bucket: { apiVersion: SOURCE_API, kind: 'Bucket', plural: 'buckets' },
  ExternalArtifact: ARTIFACTS,
};

/** What a HelmRelease can name besides those. */
export const CHART_SOURCES: Readonly<Record<'HelmRepository' | 'HelmChart', ApiResource>> = {
  HelmRepository: { apiVersion: SOURCE_API, kind: 'HelmRepository', plural: 'helmrepositories' },
  HelmChart: { apiVersion: SOURCE_API, kind: 'HelmChart', plural: 'helmcharts' },
};

export const VARIABLES: Readonly<Record<VariablesRef['kind'], ApiResource>> = {
  ConfigMap: { apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps' },
  Secret: { apiVersion: 'v1', kind: 'Secret', plural: 'secrets' },
};

export const CONTROLLER_NAME = 'presync-controller';
export const MANAGED_BY = 'app.kubernetes.io/managed-by';
export const SHARD_LABEL = 'sharding.fluxcd.io/key';
export const REQUESTED_AT = 'reconcile.fluxcd.io/requestedAt';
/** Flux shows this member of an artifact's metadata as a Kustomization's `lastAppliedOriginRevision`. */
export const ORIGIN_REVISION = 'org.opencontainers.image.revision';

export interface ObjectName {
  readonly namespace: string;
  readonly name: string;
}

export function objectNameOf(object: KubeObject): ObjectName {
  return { namespace: object.metadata.namespace ?? '', name: nameOf(object) };
}

/** `namespace/name`, which a Render shares with its ExternalArtifact. */
export function keyOf(object: KubeObject): string {
  return `${object.metadata.namespace}/${nameOf(object)}`;
}

export function parseKey(key: string): ObjectName {
  const [namespace = '', name = ''] = key.split('/');
  return { namespace, name };
}

/** A merge patch of `status`, or else of the object. It fails if a namesake has replaced the object since it was read. */
export async function patchObject(
  connection: Connection,
  resource: ApiResource,
  object: KubeObject,
  patch: { readonly status: JsonObject } | { readonly metadata: JsonObject },
): Promise<KubeObject> {
  const { namespace, name } = objectNameOf(object);
  const patched = await connection.request({
    method: 'PATCH',
    path: resourcePath(resource, namespace, name) + ('status' in patch ? '/status' : ''),
    query: { fieldManager: CONTROLLER_NAME },
    contentType: 'application/merge-patch+json',
    body: { ...patch, metadata: { ...('metadata' in patch && patch.metadata), uid: object.metadata.uid } },
  });
  return asObjectOf(resource, patched);
}
