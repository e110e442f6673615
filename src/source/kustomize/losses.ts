import type { Problem } from '../../report/finding.ts';
import { LFS_POINTER } from '../data.ts';

// What kustomize would drop or change without a word.

const AFTER_END: Problem = {
  rule: 'input.invalid',
  message: 'Kustomize ignores the document that follows this "...".',
  remedy: 'Write "---" in its place.',
};

export const SECOND_DOCUMENT: Problem = {
  rule: 'input.invalid',
  message: 'Kustomize reads only the first document of this file, and ignores this one.',
  remedy: 'Merge it into the first, or move it to a file of its own and list that.',
};

export const NEXT_LINE: Problem = {
  rule: 'input.invalid',
  message: 'This line holds U+0085, which kustomize turns into a space.',
  remedy: 'Remove the character, or store the value as base64.',
};

const GIT_CRYPT: Problem = {
  rule: 'input.unsupported',
  message: 'This file is encrypted with git-crypt, and the ciphertext would become the value.',
  remedy: 'Unlock the repository, or keep the value in a Secret that is encrypted with SOPS.',
};

/** With the number of its line. */
export function* lossesIn(yaml: string): Generator<[Problem, number]> {
  if (!yaml.includes('\n...') && !yaml.includes('\u0085')) return;
  let end: number | undefined;
  for (const [index, line] of yaml.split('\n').entries()) {
    if (/^\s*(?:#|%|$)/.test(line)) continue;
    if (line.includes('\u0085')) yield [NEXT_LINE, index + 1];
    const isEnd = /^\.\.\.(?:\s|$)/.test(line);
    if (end !== undefined && !isEnd && !line.startsWith('---')) yield [AFTER_END, end];
    end = isEnd ? index + 1 : undefined;
  }
}

/** What a checkout may hold in place of a file's content. */
export function standInForData(content: Buffer): Problem | undefined {
  const start = content.subarray(0, 200).toString().replace(/\s+/g, ' ');
  if (start.startsWith('\0GITCRYPT\0')) return GIT_CRYPT;
  const { pattern, ...problem } = LFS_POINTER;
  return pattern.test(start) ? problem : undefined;
}
