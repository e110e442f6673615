import type { Document } from '../document.ts';

/** What an app's definition says to kustomize. */
export interface KustomizeOptions {
  /**
   * Whose words `settings` is in. `argocd` and `flux` stand for a build that the host runs without presync. With the
   * other two the path is read as ever, by any tool, and the settings apply to the result.
   */
  readonly as: 'argocd' | 'flux' | 'argocd-plugin' | 'render';
  /** An Application's `kustomize` block, a Flux Kustomization's `spec`, the plugin parameter, or `spec.kustomize`. */
  readonly settings: Document;
  /** Argo CD's `ARGOCD_APP_*` variables, as far as they are known. */
  readonly environment?: Readonly<Record<string, string>>;
}

/** The build stands for one that a host runs without presync, so it must give just what that host's gives. */
export const isHostsOwn = (options: KustomizeOptions | undefined): boolean =>
  options?.as === 'argocd' || options?.as === 'flux';
