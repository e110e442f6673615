import { ARGO_CD } from './argocd.ts';
import { FLUX } from './flux.ts';
import type { Host } from './host.ts';

const HOSTS: readonly Host[] = [ARGO_CD, FLUX];

/** The hosts that may apply an app: its own, or either where that is not known. */
export function possibleHosts(known: Host | undefined): readonly Host[] {
  return known ? [known] : HOSTS;
}
