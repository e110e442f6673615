import type { KubeObject } from '../kube/object.ts';

/** What differs between the programs that apply an app's output. */
export interface Host {
  readonly name: 'argocd' | 'flux';
  /** It is in the output, but never reaches the cluster. */
  drops(object: KubeObject): boolean;
  /** It is made anew for each sync, rather than updated. */
  isHook(object: KubeObject): boolean;
  /** It stays in the cluster when it leaves the output. */
  keeps(object: KubeObject): boolean;
}
