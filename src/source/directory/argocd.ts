import { posix } from 'node:path';
import { matchesGlob } from '../../kube/glob.ts';
import { Budget, LimitExceeded, limitFinding } from '../budget.ts';
import { joinReadings, type Reading } from '../document.ts';
import { readText } from '../file.ts';
import { REPO_POLICY_FOLDER } from '../root.ts';
import type { BuildContext } from '../tool.ts';
import { DIRECTORY } from '../tools.ts';
import { type Inventory, toolForFile, walk } from '../walk.ts';
import { SKIP_MARKER } from './files.ts';

const MANIFEST_FILE = /\.(?:ya?ml|json|jsonnet)$/;
const MOST_ALTERNATIVES = 256;
const MOST_WILDCARDS = 4;

/** `{a,b}` spelt out. As in Argo CD, `*` also matches `/`, and `[!a]` is all but `a`. */
function alternativesOf(pattern: string): string[] {
  const found: string[] = [];
  for (const waiting = [pattern.replace(/\*+/g, '*').replaceAll('[!', '[^')]; waiting.length > 0; ) {
    const next = waiting.pop() ?? '';
    const [, before, choices, after] = /^(.*)\{([^{}]*)\}(.*)$/s.exec(next) ?? [];
    if (choices === undefined) found.push(next);
    else waiting.push(...choices.split(',').map((choice) => `${before}${choice}${after}`));
    if (found.length > MOST_ALTERNATIVES || found.at(-1)?.split('*')[MOST_WILDCARDS + 1] !== undefined) {
      throw new LimitExceeded(`include and exclude may hold 256 alternatives, each with ${MOST_WILDCARDS} wildcards.`);
    }
  }
  return found;
}

export function matcherOf(pattern: string | undefined, otherwise: boolean): (path: string) => boolean {
  const alternatives = pattern ? alternativesOf(pattern) : undefined;
  return (path) => alternatives?.some((it) => matchesGlob(it, path)) ?? otherwise;
}

function listFiles(folder: string, { tree, budget, directory = {}, unguarded }: BuildContext): Reading<string> {
  const [included, excluded] = [matcherOf(directory.include, true), matcherOf(directory.exclude, false)];
  const isWanted = (path: string): boolean => {
    const [name, relative] = [posix.basename(path), posix.relative(folder, path)];
    return MANIFEST_FILE.test(name) && !name.startsWith('.argocd-source') && included(relative) && !excluded(relative);
  };
  const skip = (path: string, isFolder: boolean): boolean => {
    const [entry, parent, name] = [tree.entry(path), tree.entry(posix.dirname(path)), posix.basename(path)];
    if (!isFolder) return !isWanted(path) || (entry.type === 'missing' && Boolean(unguarded));
    const isLink = entry.type === 'folder' && parent.type === 'folder' && entry.real !== posix.join(parent.real, name);
    return !directory.recurse || isLink || name === REPO_POLICY_FOLDER;
  };
  const options = { budget, skip, enter: true, hidden: true, ...(unguarded && { ignoreFiles: false as const }) };
  const { claims, findings } = walk(tree, [folder], options);
  return { documents: [...new Set(claims.map(({ file }) => file))].filter(isWanted), findings };
}

/** Every manifest and jsonnet file that the options choose, dot-files too, whatever tool their folder is for. */
export function listDirectories(folders: readonly string[], context: BuildContext): Inventory {
  const { tree } = context;
  const isMarked = (path: string): boolean => {
    const text = readText(tree, path, new Budget());
    return typeof text === 'string' && text.includes(SKIP_MARKER);
  };
  try {
    const { documents: files, findings } = joinReadings(folders.map((folder) => listFiles(folder, context)));
    const claims = files
      .filter((path) => !isMarked(path))
      .map((path) => ({ tool: toolForFile(path) ?? DIRECTORY, path, file: path }));
    return { claims, bare: [], findings };
  } catch (error) {
    if (!(error instanceof LimitExceeded)) throw error;
    return { claims: [], bare: [], findings: [limitFinding(error.message, { file: tree.display(folders[0] ?? '.') })] };
  }
}
