import type { AppInput, AppSource } from '../app/input.ts';
import type { Finding, SourceLocation } from '../report/finding.ts';
import { joinReadings, type Reading } from '../source/document.ts';
import { readStdin } from '../source/file.ts';
import { flattenAll } from '../source/identify.ts';
import { STDIN } from '../source/root.ts';
import type { BuildContext, SourceTool } from '../source/tool.ts';
import { SOURCE_TOOLS } from '../source/tools.ts';
import { type FileTree, leavesRoot } from '../source/tree.ts';
import { claimedBy, walk } from '../source/walk.ts';

function nothingToBuild({ name, markers = [] }: SourceTool, file: string): Finding {
  return {
    rule: 'input.invalid',
    message: `The app has options for ${name}, but ${file} holds no ${markers[0]} for it to build.`,
    remedy: 'Correct the path, or remove the options.',
    source: { file },
  };
}

function noSuchPath(path: string, source: SourceLocation): Finding {
  return {
    rule: 'input.invalid',
    message: `The app's path, ${path}, is not among the files of its source.`,
    remedy: 'Correct the path, or commit the folder. Git keeps no empty one, and Flux none that .sourceignore names.',
    source,
  };
}

function leavesRepository(path: string, source: SourceLocation): Finding {
  return {
    rule: 'input.outside-root',
    message: `The app's path, ${path}, leads outside its repository.`,
    remedy: `Write it from the repository's root, with no "/" or ".." in front.`,
    source,
  };
}

function faultOfPath(tree: FileTree, path: string, named: SourceLocation): Finding | undefined {
  if (path.startsWith('/') || leavesRoot(path)) return leavesRepository(path, named);
  return tree.entry(path).type === 'missing' ? noSuchPath(path, named) : undefined;
}

async function buildSource(
  { paths, named, stdin, exclude }: AppSource & Partial<AppInput>,
  context: BuildContext,
): Promise<Reading> {
  const { tree, budget } = context;
  const [path = '.'] = paths;
  const fault = named && faultOfPath(tree, path, named);
  if (fault) return { documents: [], findings: [fault] };
  const chosen = SOURCE_TOOLS.find((tool) => tool.isChosen?.(context));
  if (chosen) return flattenAll(await chosen.build(paths, context), budget);
  const onDisk = paths.filter((it) => it !== STDIN);
  const inventory = context.directory
    ? (await import('../source/directory/argocd.ts')).listDirectories(onDisk, context)
    : walk(tree, onDisk, { budget, skip: exclude && ((it) => exclude.includes(it)) });
  const readings: Reading[] = [{ documents: [], findings: inventory.findings }];
  const outer = SOURCE_TOOLS.find((tool) => tool.overlay?.(context));
  for (const tool of SOURCE_TOOLS.filter((it) => it !== outer)) {
    const claimed = claimedBy(tool, inventory);
    if (claimed.length > 0) readings.push(await tool.build(claimed, context));
    else if (tool.isExpected?.(context) && inventory.findings.length === 0)
      readings.push({ documents: [], findings: [nothingToBuild(tool, tree.display(path))] });
  }
  if (stdin && paths.includes(STDIN)) readings.push(readStdin(stdin, budget));
  const others = flattenAll(joinReadings(readings), budget);
  return outer?.overlay?.(context)?.({ path, claimed: claimedBy(outer, inventory), others }) ?? others;
}

/** A host may have tools and leave that presync lacks, such as a plugin for kustomize. */
function beyondUs(finding: Finding): Finding {
  return finding.rule === 'input.unsupported' ? { ...finding, rule: 'fleet.not-followed', cause: 'plugin' } : finding;
}

/** From an app's paths to the documents that its tools make of them. */
export async function build(app: AppInput, context: BuildContext): Promise<Reading> {
  const { name, namespace, destination, budget, remotes, unguarded } = context;
  const readings = [await buildSource(app, context)];
  for (const source of app.otherSources ?? []) {
    readings.push(await buildSource(source, { ...source, name, namespace, destination, budget, remotes, unguarded }));
  }
  const { documents, findings } = joinReadings(readings);
  return { documents, findings: unguarded && app.inFleet ? findings.map(beyondUs) : findings };
}
