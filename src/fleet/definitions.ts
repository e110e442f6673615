import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { messageOf, systemCodeOf, UsageError } from '../report/errors.ts';
import type { Finding } from '../report/finding.ts';
import { Budget } from '../source/budget.ts';
import { decodeText } from '../source/decode.ts';
import { joinReadings, type Manifest, type Reading } from '../source/document.ts';
import { readStdin } from '../source/file.ts';
import { STDIN } from '../source/root.ts';
import { type FileTree, folderTree, leavesRoot, treePath } from '../source/tree.ts';
import { parseYaml } from '../source/yaml/parse.ts';
import { DEFINING_GROUPS, generatorOf, manifestsOf, readIfMatching, scan } from './scan.ts';

export const DEFINITION = [
  DEFINING_GROUPS,
  /\bkind["']?\s*:\s*["']?(?:Application|ApplicationSet|Render|Kustomization|FluxInstance)\b/i,
];

function generated(file: string, by: string): Finding {
  return {
    rule: 'fleet.not-followed',
    message: `${file} seems to define apps through ${by}, which --all does not run.`,
    remedy: 'Use --fleet, pass its output with --apps, or name the file in .presyncignore.',
    source: { file },
  };
}

/** The files under `paths` that may define an app. A broken one is an error, as it would hide its apps. */
export function findDefinitions(tree: FileTree, paths: readonly string[]): Reading<Manifest> {
  const { claims, findings } = scan(tree, paths);
  const readings = claims.flatMap((claim) => {
    const reading = readIfMatching(tree, claim, DEFINITION);
    const generator = generatorOf(claim);
    if (!reading || !generator) return reading ?? [];
    return { documents: [], findings: [generated(tree.display(claim.file), generator.name)] };
  });
  return joinReadings([{ documents: [], findings }, ...readings]);
}

function readNamed(typed: string, label: string): Reading<Manifest> {
  const budget = new Budget();
  if (typed === STDIN) return manifestsOf(readStdin(readFileSync(0), budget), budget);
  if (statSync(typed).isDirectory()) return findDefinitions(folderTree(typed, label), ['.']);
  const text = decodeText(readFileSync(typed), label);
  if (typeof text !== 'string') return { documents: [], findings: [text] };
  return manifestsOf(parseYaml(text, { file: label, budget }), budget);
}

/** What `--apps` or `--app` names. It may lie outside the root, or be a pipe. */
export function readDefinitions(typed: string, root: string): Reading<Manifest> {
  const inRoot = treePath(root, resolve(typed));
  try {
    return readNamed(typed, leavesRoot(inRoot) ? typed : inRoot);
  } catch (error) {
    const code = systemCodeOf(error);
    if (code === undefined) throw error;
    throw new UsageError(`${typed} ${code === 'ENOENT' ? 'does not exist' : `cannot be read: ${messageOf(error)}`}.`);
  }
}
