import type { Finding } from '../report/finding.ts';
import type { RemoteRef } from '../source/remote.ts';
import { describeSource } from './address.ts';
import { isExact, isVersion } from './versions.ts';

/** As far as its words tell. Only a server knows whether a Git revision is a tag or a branch. */
export function looksPinned(ref: RemoteRef): boolean {
  if (ref.type === 'chart') return ref.digest !== undefined || isExact(ref.version);
  if (ref.type === 'file') return /\d+\.\d+\.\d+|[\da-f]{40}|\/refs\/tags\//.test(ref.url.replace(/^.*?\/\/[^/]*/, ''));
  if (ref.version) return isExact(ref.version);
  const revision = ref.revision ?? '';
  return /^[\da-f]{7,}$|^refs\/tags\/|[-/@]v?\d+\.\d+\.\d+$/.test(revision) || isVersion(revision);
}

const REMEDIES = {
  chart: 'Name an exact version',
  git: 'Name a tag or a commit',
  file: 'Use a URL that has a version or a commit in it',
} as const;

/** Volatile, as it depends on where the source came from, and the output must not. */
export function unpinned(
  ref: RemoteRef,
  version: string | undefined,
): Pick<Finding, 'rule' | 'message' | 'remedy' | 'volatile'> {
  const today = version && isExact(version) ? `, such as ${version}` : '';
  return {
    rule: 'input.unpinned',
    message: `Nothing pins ${describeSource(ref)}, so what is deployed can change with no commit here.`,
    remedy: `${REMEDIES[ref.type]}${today}.`,
    volatile: true,
  };
}
