import type { Resource } from '../source/resource.ts';
import { ARGO_CD } from './argocd.ts';
import { FLUX } from './flux.ts';
import { isHelmHook } from './helm.ts';
import type { Host } from './host.ts';

const HOSTS: readonly Host[] = [ARGO_CD, FLUX];

/** The hosts that may apply an app: its own, or either where that is not known. */
export function possibleHosts(known: Host | undefined): readonly Host[] {
  return known ? [known] : HOSTS;
}

/** Whether it is sure to be in the cluster after the sync. No other may lower a charge or satisfy a rule. */
export function isApplied({ object, implied }: Resource, known: Host | undefined): boolean {
  if (implied) return !isHelmHook(object);
  return !possibleHosts(known).some((host) => host.drops(object) || host.isTransient(object));
}
