import { posix } from 'node:path';
import { ARGO_CD } from '../../host/argocd.ts';
import { listAt, objectAt, type Path, stringAt } from '../../kube/json.ts';
import { type GroupKind, nameOf } from '../../kube/object.ts';
import type { SourceLocation } from '../../report/finding.ts';
import { type Document, type Manifest, sourceOf, subDocument, textAt } from '../../source/document.ts';
import { withoutExcerpt } from '../../source/excerpt.ts';
import type { RemoteRef } from '../../source/remote.ts';
import type { AppInput } from '../input.ts';

export const ARGO_APPLICATION: GroupKind = { group: 'argoproj.io', kind: 'Application' };
export const APPLICATION_SET: GroupKind = { group: 'argoproj.io', kind: 'ApplicationSet' };

/** The destination that is the cluster which holds the Application. */
export const IN_CLUSTER = 'in-cluster';

export type ArgoPlacement = Pick<AppInput, 'name' | 'namespace' | 'project' | 'server' | 'host' | 'syncOptions'>;

/** One entry of an Application's sources. */
export interface ArgoSource {
  readonly document: Document;
  /** In the Application. */
  readonly at: Path;
  readonly url: string;
  readonly revision?: string;
  readonly path: string;
  /** Where the path is written. A URL on that line may carry a token, so it is not shown. */
  readonly named: SourceLocation;
  /** Set if it is a chart in a repository of charts. */
  readonly chart?: RemoteRef;
  /** The name by which other sources' values files reach its files. */
  readonly ref?: string;
  /** False for one that only lends its files. */
  readonly renders: boolean;
}

/** `ARGOCD_APP_NAME`. Only a live Application says which namespace is Argo CD's own. */
function instanceName({ value }: Manifest): string {
  const { namespace } = value.metadata;
  const controller = stringAt(value, 'status', 'controllerNamespace');
  return namespace && controller && namespace !== controller ? `${namespace}_${nameOf(value)}` : nameOf(value);
}

export function placementOf(manifest: Manifest): ArgoPlacement {
  const { spec } = manifest.value;
  const server = stringAt(spec, 'destination', 'server')?.replace(/\/$/, '') || stringAt(spec, 'destination', 'name');
  const has = (option: string): boolean => listAt(spec, 'syncPolicy', 'syncOptions').includes(`${option}=true`);
  return {
    name: instanceName(manifest),
    namespace: stringAt(spec, 'destination', 'namespace') || undefined,
    project: stringAt(spec, 'project') || 'default',
    server: /^https:\/\/kubernetes\.default\.svc(?:\.cluster\.local)?(?::443)?$/.test(server ?? '')
      ? IN_CLUSTER
      : server,
    host: ARGO_CD,
    syncOptions: { replace: has('Replace'), force: has('Force'), serverSideApply: has('ServerSideApply') },
  };
}

/** A registry's URL has no scheme beside `chart`, and names the chart itself without it. */
function chartAt(url: string, name: string, version: string | undefined): RemoteRef | undefined {
  if (name) return { type: 'chart', url: url.includes('://') ? url : `oci://${url}`, name, version };
  const [, folder, last = ''] = /^(oci:\/\/.*)\/([^/]+)\/?$/.exec(url) ?? [];
  return folder ? { type: 'chart', url: folder, name: last, version } : undefined;
}

function sourceAt(manifest: Manifest, at: Path): ArgoSource {
  const document = subDocument(manifest, at);
  const [url = '', path = '', chart = '', ref] = ['repoURL', 'path', 'chart', 'ref'].map((field) =>
    stringAt(document.value, field),
  );
  const revision = textAt(document, ['targetRevision']) || undefined;
  return {
    ...{ document, at, url, revision, ref },
    path: posix.normalize(path || '.').replace(/(.)\/$/, '$1'),
    named: withoutExcerpt(sourceOf(document, ['path'])),
    chart: chartAt(url, chart, revision),
    renders: !ref || path !== '' || chart !== '',
  };
}

/** `sourceHydrator` wins over `sources`, and that over `source`. */
export function sourcesOf(manifest: Manifest): ArgoSource[] {
  const { spec } = manifest.value;
  if (objectAt(spec, 'sourceHydrator', 'drySource'))
    return [sourceAt(manifest, ['spec', 'sourceHydrator', 'drySource'])];
  const several = listAt(spec, 'sources').map((_, index) => sourceAt(manifest, ['spec', 'sources', index]));
  return several.length > 0 ? several : [sourceAt(manifest, ['spec', 'source'])];
}
