import { posix } from 'node:path';
import { matchesGlob } from '../../kube/glob.ts';
import { LimitExceeded } from '../budget.ts';

export type Ignores = (path: string, isFolder: boolean) => boolean;

/** Each multiplies the time that a failing match can take. */
const MOST_WILDCARDS = 3;

function matcherOf(line: string): Ignores {
  const pattern = line.replace(/^!/, '').replace(/\/$/, '');
  const steps = pattern.replace(/^\//, '').split('/');
  if (steps.some((step) => step.split('*').length > MOST_WILDCARDS + 1)) {
    throw new LimitExceeded(`A name in .helmignore may hold at most ${MOST_WILDCARDS} wildcards.`);
  }
  // Go's patterns have no braces and no groups.
  const globs = steps.map((step) => (/[*?[]/.test(step) ? step.replace(/[{}()|+]/g, '\\$&') : step));
  return (path, isFolder) => {
    const names = pattern.includes('/') ? path.split('/') : [posix.basename(path)];
    const matches =
      (isFolder || !line.endsWith('/')) &&
      names.length === globs.length &&
      globs.every((glob, index) => matchesGlob(glob, names[index] ?? ''));
    return matches !== line.startsWith('!');
  };
}

/** Helm's rules, which are not Git's: the first match decides, and `!` ignores all that does not match. */
export function helmIgnore(text: string): Ignores {
  const lines = [...text.split('\n'), 'templates/.?*'].map((line) => line.trim());
  const matchers = lines.filter((line) => line !== '' && !line.startsWith('#')).map(matcherOf);
  return (path, isFolder) => matchers.some((matches) => matches(path, isFolder));
}
