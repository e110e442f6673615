import { mayHoldSecrets, namesSecret } from '../excerpt.ts';
import type { FileTree } from '../tree.ts';
import type { Module } from './modules.ts';

const LITERAL = /\|\|\|[\s\S]*?\|\|\||"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'/g;
const OWN_MESSAGE = /\b(?:error|assert|import\w*)\b/;
const LARGEST_FILE = 64 * 1024;

function literalsIn({ text }: Module, amongSecrets: boolean): string[] {
  const lines = text.split('\n').filter((line) => !OWN_MESSAGE.test(line) && (amongSecrets || namesSecret(line)));
  return (lines.join('\n').match(LITERAL) ?? []).map((literal) => literal.slice(1, -1).trim());
}

/** What jsonnet's error may quote of the secrets in these modules, and in the files that they read as text. */
export function possibleSecrets(modules: readonly Module[], tree: FileTree): string[] {
  const amongSecrets = modules.some(({ text }) => mayHoldSecrets(text));
  const code = new Set(modules.map(({ path }) => path));
  const files = new Set(modules.flatMap(({ links }) => links.flatMap(({ found }) => found?.path ?? [])));
  const texts = [...files]
    .filter((path) => !code.has(path))
    .map((path) => Buffer.from(tree.read(path).subarray(0, LARGEST_FILE)).toString().trim());
  return [...modules.flatMap((module) => literalsIn(module, amongSecrets)), ...texts];
}
