import { posix } from 'node:path';
import type { Finding } from '../../report/finding.ts';
import { argoVariables, expandArgoVariables } from '../../source/argo-variables.ts';
import { subDocument } from '../../source/document.ts';
import type { RemoteFiles } from '../../source/remote.ts';
import type { SourceTool } from '../../source/tool.ts';
import { HELM, KUSTOMIZE } from '../../source/tools.ts';
import type { FileTree } from '../../source/tree.ts';
import type { AppSource } from '../input.ts';
import type { ArgoPlacement, ArgoSource } from './application.ts';
import { directoryOptionsFrom } from './directory-block.ts';
import { helmOptionsOf } from './helm-block.ts';
import type { EffectiveSource } from './source-type.ts';

export interface SourceFiles {
  /** The source's repository, or for a chart the Application's own. */
  readonly tree: FileTree;
  readonly chart?: RemoteFiles;
  /** The other sources' files, by `ref`. */
  readonly lent: ReadonlyMap<string, FileTree>;
}

function environmentOf({ url, path, revision = '' }: ArgoSource, app: ArgoPlacement): Record<string, string> {
  return {
    ARGOCD_APP_NAME: app.name,
    ARGOCD_APP_NAMESPACE: app.namespace ?? '',
    ARGOCD_APP_PROJECT_NAME: app.project ?? '',
    ARGOCD_APP_SOURCE_REPO_URL: url,
    ARGOCD_APP_SOURCE_PATH: path,
    ARGOCD_APP_SOURCE_TARGET_REVISION: revision,
  };
}

/** A source that names no plugin, as Argo CD builds it. */
export function nativeSource(
  source: ArgoSource,
  { document, type }: EffectiveSource,
  { tree, chart, lent }: SourceFiles,
  app: ArgoPlacement,
): AppSource | Finding[] {
  const environment = environmentOf(source, app);
  const expand = (text: string): string => expandArgoVariables(text, argoVariables(environment));
  const holds = ({ markers = [] }: SourceTool): boolean =>
    markers.some((name) => tree.entry(posix.join(source.path, name)).type === 'file');
  const files = { tree, paths: [chart ? '.' : source.path], named: source.named };

  if (!chart && (type ? type === 'kustomize' : holds(KUSTOMIZE))) {
    return { ...files, kustomize: { as: 'argocd', settings: subDocument(document, ['kustomize']), environment } };
  }
  if (chart || (type ? type === 'helm' : holds(HELM))) {
    const helm = helmOptionsOf(subDocument(document, ['helm']), lent, expand);
    if (Array.isArray(helm)) return helm;
    return { ...files, helm: { ...helm, chart, isChosen: true, overrides: chart && helm.overrides } };
  }
  const options = directoryOptionsFrom(subDocument(document, ['directory']), source.path, expand);
  return Array.isArray(options) ? options : { ...files, ...options };
}
