import { posix } from 'node:path';
import { Budget } from '../source/budget.ts';
import { readText } from '../source/file.ts';
import { REPO_POLICY_FOLDER } from '../source/root.ts';
import { DIRECTORY } from '../source/tools.ts';
import type { FileTree } from '../source/tree.ts';
import { walk } from '../source/walk.ts';

const SOURCE_GROUPS = /\b(?:gap\.io|dorgu\.io|presync\.dev|orkestra\.orkspace\.io|application\.giantswarm\.io)\//;

function hasRepoPolicy(tree: FileTree, path: string): boolean {
  if (tree.entry(posix.join(path, REPO_POLICY_FOLDER)).type !== 'missing') return true;
  return path !== '.' && hasRepoPolicy(tree, posix.dirname(path));
}

/**
 * Whether an app is ours. A miss hands the raw files to another tool, unchecked, so this reads text rather than
 * parsing it, and claims whatever it cannot see into. A Helm chart is left to Argo CD, which has its values.
 */
export function isOurs(tree: FileTree, path: string): boolean {
  const budget = new Budget();
  const { claims, findings } = walk(tree, [path], { budget });
  if (claims.some(({ file }) => file === posix.join(path, 'Chart.yaml'))) return false;
  if (hasRepoPolicy(tree, path) || findings.length > 0) return true;
  return claims.some(({ tool, file }) => {
    const text = tool === DIRECTORY && readText(tree, file, budget);
    return typeof text !== 'string' || SOURCE_GROUPS.test(text);
  });
}
