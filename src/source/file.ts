import { messageOf, systemCodeOf } from '../report/errors.ts';
import type { Finding } from '../report/finding.ts';
import { type Budget, LIMITS, LimitExceeded, limitFinding } from './budget.ts';
import { decodeText } from './decode.ts';
import { joinReadings, type Reading } from './document.ts';
import { STDIN_LABEL } from './root.ts';
import type { Entry, FileTree } from './tree.ts';
import { parseYaml } from './yaml/parse.ts';

/** Why `entry` cannot be read as a file. */
export function unreadableFinding(file: string, entry: Entry): Finding {
  if (entry.type === 'outside') {
    const remedy = 'Move what it names into the repository. Locally, pass --root if the root was guessed wrongly.';
    return { rule: 'input.outside-root', message: `${file} leads outside the root.`, remedy, source: { file } };
  }
  if (entry.type === 'unreadable' && entry.isLimit) {
    const remedy = 'Move it up, or name its folder in .presyncignore.';
    return { rule: 'input.limit', message: `This cannot be read: ${entry.reason}.`, remedy, source: { file } };
  }
  const reasons = {
    missing: 'it does not exist, or is a link to nothing',
    folder: 'it is a folder',
    file: 'it is a file',
  };
  return {
    rule: 'input.invalid',
    message: `${file} cannot be read: ${entry.type === 'unreadable' ? entry.reason : reasons[entry.type]}.`,
    remedy: 'Correct the path or the link, or name it in .presyncignore.',
    source: { file },
  };
}

function overLimit(file: string, size: number, budget: Budget): Finding | undefined {
  if (size > LIMITS.fileBytes) return limitFinding(`${file} is larger than the 32 MiB that a file may hold.`, { file });
  try {
    budget.spend('input', size);
    return undefined;
  } catch (error) {
    if (error instanceof LimitExceeded) return limitFinding(error.message, { file });
    throw error;
  }
}

/** A file's content, undecoded, or why it cannot be had. */
export function readBytes(tree: FileTree, path: string, budget: Budget): Uint8Array | Finding {
  const file = tree.display(path);
  const entry = tree.entry(path);
  if (entry.type !== 'file') return unreadableFinding(file, entry);
  const tooLarge = overLimit(file, entry.size, budget);
  if (tooLarge) return tooLarge;
  try {
    return tree.read(path);
  } catch (error) {
    return unreadableFinding(file, { type: 'unreadable', reason: systemCodeOf(error) ?? messageOf(error) });
  }
}

export function readText(tree: FileTree, path: string, budget: Budget): string | Finding {
  const content = readBytes(tree, path, budget);
  return 'rule' in content ? content : decodeText(content, tree.display(path));
}

/** The documents of one YAML or JSON file, whatever they hold. */
export function readDocuments(tree: FileTree, path: string, budget: Budget): Reading {
  const text = readText(tree, path, budget);
  if (typeof text !== 'string') return { documents: [], findings: [text] };
  return parseYaml(text, { file: tree.display(path), home: { tree, path }, budget });
}

export function readFiles(tree: FileTree, paths: readonly string[], budget: Budget): Reading {
  return joinReadings(paths.flatMap((path) => (budget.exhausted ? [] : [readDocuments(tree, path, budget)])));
}

export function readStdin(content: Uint8Array, budget: Budget): Reading {
  const file = STDIN_LABEL;
  const text = overLimit(file, content.length, budget) ?? decodeText(content, file);
  return typeof text === 'string' ? parseYaml(text, { file, budget }) : { documents: [], findings: [text] };
}
