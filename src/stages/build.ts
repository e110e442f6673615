import type { AppInput } from '../app/input.ts';
import { joinReadings, type Reading } from '../source/document.ts';
import { readStdin } from '../source/file.ts';
import { flattenAll } from '../source/identify.ts';
import { STDIN } from '../source/root.ts';
import type { BuildContext } from '../source/tool.ts';
import { SOURCE_TOOLS } from '../source/tools.ts';
import { claimedBy, walk } from '../source/walk.ts';

/** From an app's paths to the documents that its tools make of them. */
export async function build({ paths, stdin, exclude }: AppInput, context: BuildContext): Promise<Reading> {
  const { tree, budget } = context;
  const onDisk = paths.filter((path) => path !== STDIN);
  const inventory = walk(tree, onDisk, { budget, skip: exclude && ((path) => exclude.includes(path)) });
  const readings: Reading[] = [{ documents: [], findings: inventory.findings }];
  for (const tool of SOURCE_TOOLS) {
    const claimed = claimedBy(tool, inventory);
    if (claimed.length > 0) readings.push(await tool.build(claimed, context));
  }
  if (stdin && paths.includes(STDIN)) readings.push(readStdin(stdin, budget));
  return flattenAll(joinReadings(readings), budget);
}
