import type { KubeObject } from '../kube/object.ts';
import type { SyncStep } from './order.ts';

/** What an app's definition tells its host about all of its objects. Each is false unless it is given. */
export interface SyncOptions {
  /** An Application's `Replace=true`. */
  readonly replace?: boolean;
  /** A Kustomization's `spec.force`, or an Application's `Force=true`. */
  readonly force?: boolean;
  /** An Application's `ServerSideApply=true`. */
  readonly serverSideApply?: boolean;
}

/** What differs between the programs that apply an app's output. */
export interface Host {
  readonly name: 'argocd' | 'flux';
  /** It is in the output, but never reaches the cluster. */
  drops(object: KubeObject): boolean;
  /** A sync takes it for absent from the output, and so prunes what was applied under its name. */
  ignores(object: KubeObject): boolean;
  /** It is made anew for each sync, rather than updated. */
  isHook(object: KubeObject): boolean;
  /** It is a hook that is not there after a sync that succeeds. */
  isTransient(object: KubeObject): boolean;
  /** When it is applied, if the host waits between steps. */
  stepOf(object: KubeObject): SyncStep | undefined;
  /** The app, or Flux Kustomization, whose mark a live object bears. */
  trackerOf(live: KubeObject): string | undefined;
  /** It stays in the cluster when it leaves the output. */
  keeps(object: KubeObject): boolean;
  /** It is created, but one that exists is left as it is. */
  createsOnly(object: KubeObject): boolean;
  /** It is deleted and made anew where the server refuses to update it. */
  replaces(object: KubeObject, options: SyncOptions): boolean;
  /** The annotation that has it replaced. */
  readonly replaceAnnotation: string;
  /** A copy of it is kept in an annotation, as by `kubectl apply`. */
  appliesClientSide(object: KubeObject, options: SyncOptions): boolean;
  /** The server merges it with what exists, and is stricter about lists. */
  appliesServerSide(object: KubeObject, options: SyncOptions): boolean;
  /** It may hold only some fields of an object that another manager owns. */
  takesPartial(object: KubeObject, options: SyncOptions): boolean;
}
