import type { PolicyFolder } from '../policy/layer.ts';
import { loadPlatformPolicy } from '../policy/platform.ts';
import { ToolError } from '../report/errors.ts';
import { stampOf } from './folder-watch.ts';

export type PolicyLoader = typeof loadPlatformPolicy;

/** File times are coarse, so a second write this soon after the first may leave the stamp as it was. */
const SETTLED_MS = 1000;
const MOST_READS = 5;

/** Nothing if the files no longer have that digest: what was read during a swap may be half of each version. */
function loadWhole(location: string, digest: string): PolicyFolder | undefined {
  const isWhole = (): boolean => stampOf([location]).digest === digest;
  try {
    const policy = loadPlatformPolicy(location);
    return isWhole() ? policy : undefined;
  } catch (error) {
    if (isWhole()) throw error;
    return undefined;
  }
}

/** Loads the platform policy only when its files have changed, which it checks on every call. */
export function keepPolicy(): PolicyLoader {
  let kept: { readonly digest: string; readonly policy: PolicyFolder } | undefined;

  return (location) => {
    if (location === undefined) return undefined;
    for (let reads = 0; reads < MOST_READS; reads++) {
      const { digest, changedAt } = stampOf([location]);
      if (kept?.digest === digest) return kept.policy;
      const isSettled = Date.now() - changedAt > SETTLED_MS;
      const policy = loadWhole(location, digest);
      kept = policy && isSettled ? { digest, policy } : undefined;
      if (policy) return policy;
    }
    throw new ToolError(`The platform policy at ${location} changed each time that it was read. Try again.`);
  };
}
