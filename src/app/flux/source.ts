import { posix } from 'node:path';
import { objectAt, scalarText, stringAt, valueAt } from '../../kube/json.ts';
import type { KubeObject } from '../../kube/object.ts';
import type { RemoteRef } from '../../source/remote.ts';

const refText = (source: KubeObject, field: string): string | undefined =>
  scalarText(valueAt(source.spec, 'ref', field) ?? '') || undefined;

/** A GitRepository's fields, in the order in which source-controller prefers them. */
export function gitRefOf(source: KubeObject): Extract<RemoteRef, { type: 'git' }> {
  const url = stringAt(source.spec, 'url') ?? '';
  const pinned = refText(source, 'commit') ?? refText(source, 'name');
  const version = pinned ? undefined : refText(source, 'semver');
  const revision = pinned ?? refText(source, 'tag') ?? refText(source, 'branch') ?? 'master';
  return version ? { type: 'git', url, version } : { type: 'git', url, revision };
}

/** The chart that an OCIRepository is. */
export function ociChartOf(source: KubeObject): RemoteRef {
  const address = (stringAt(source.spec, 'url') ?? '').replace(/\/+$/, '');
  const name = posix.basename(address);
  const version = refText(source, 'semver') ?? refText(source, 'tag');
  return { type: 'chart', url: address.slice(0, -name.length - 1), name, version, digest: refText(source, 'digest') };
}

/** One entry of a ConfigMap or Secret. */
export function dataAt(holder: KubeObject, key: string): { text: string; field: string } | undefined {
  const field = (holder.kind === 'Secret' ? ['stringData', 'data'] : ['data']).find((it) =>
    Object.hasOwn(objectAt(holder, it) ?? {}, key),
  );
  if (!field) return undefined;
  const text = scalarText(valueAt(holder, field, key));
  return { field, text: holder.kind === 'Secret' && field === 'data' ? Buffer.from(text, 'base64').toString() : text };
}
