import type { Finding } from '../report/finding.ts';
import type { Reading } from './document.ts';
import { readFiles } from './file.ts';
import { flattenAll } from './identify.ts';
import { DIRECTORY } from './tools.ts';
import type { FileTree } from './tree.ts';
import { type Claim, claimedBy, type Inventory, type WalkOptions, walk } from './walk.ts';

/** Reads a folder of policy or state, on which no tool is run, as none could be on a ConfigMap. */
export function readPlain(
  tree: FileTree,
  path: string,
  options: Pick<WalkOptions, 'budget' | 'skip'>,
  noun: 'Policy' | 'State',
): Reading & Pick<Inventory, 'bare'> {
  const inventory = walk(tree, [path], { ...options, ignoreFiles: false });
  const needsTool = ({ tool, file }: Claim): Finding => ({
    rule: 'input.unsupported',
    message: `${noun} is read as plain YAML or JSON; ${tool.name} is not run on it.`,
    remedy: 'Move this out of the folder, and put what it builds there.',
    source: { file: tree.display(file) },
  });
  const refused = inventory.claims.filter(({ tool }) => tool !== DIRECTORY).map(needsTool);
  const read = flattenAll(readFiles(tree, claimedBy(DIRECTORY, inventory), options.budget), options.budget);
  return { ...read, bare: inventory.bare, findings: [...inventory.findings, ...refused, ...read.findings] };
}
