import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { appFromCommandLine, type CommandLine } from '../app/command-line.ts';
import type { FleetEvaluation } from '../fleet/judge.ts';
import type { Fleet } from '../fleet/member.ts';
import type { Selection } from '../fleet/select.ts';
import type { Hooks, RunInput } from '../pipeline.ts';
import { UsageError } from '../report/errors.ts';
import type { Manifest, Reading } from '../source/document.ts';
import { STDIN } from '../source/root.ts';
import { leavesRoot, treePath } from '../source/tree.ts';
import { type AppOptions, repeated } from './options.ts';
import { commandLineFrom, platformFrom, requirePaths } from './run-input.ts';
import { isTerminal, STDERR, write } from './terminal.ts';

export interface SelectionOptions extends AppOptions {
  readonly app?: string;
  readonly ref?: string;
  readonly each?: boolean;
  readonly all?: boolean;
  readonly apps?: readonly string[];
}

/** The apps that a command line names. */
export interface Selected {
  readonly root: string;
  readonly select: Selection;
}

export function withDefinitionOptions(command: Command): Command {
  return command.option(
    '--app <file>',
    'take the path, namespace, project and variables from an Argo CD Application or a Render',
  );
}

export function withRevisionOption(command: Command): Command {
  return command.option('--ref <revision>', 'read the files of this Git revision, in place of the work tree');
}

export function withFleetOptions(command: Command): Command {
  const perApp = ['app', 'each', 'name', 'namespace', 'project'];
  const all = new Option('--all', 'take every Argo CD Application and Render under the paths (default: the root)');
  const apps = new Option('--apps <file>', 'like --all, from this file or folder, or - for stdin; repeatable');
  return withDefinitionOptions(command)
    .addOption(new Option('--each', 'take each path as an app').conflicts(['app', 'name']))
    .addOption(all.conflicts(perApp))
    .addOption(apps.argParser(repeated).conflicts(perApp));
}

function requireSense(paths: readonly string[], { app, each, all, apps }: SelectionOptions): void {
  if (each && paths.length === 0) throw new UsageError('--each needs the paths of the apps, as in --each apps/*/.');
  if (apps && paths.length > 0) throw new UsageError('--apps names the apps, so it takes no paths.');
  if ((each || all || app === STDIN) && paths.includes(STDIN)) {
    throw new UsageError('Manifests on stdin are one app, so - goes with neither --each, --all nor "--app -".');
  }
}

/** Where a path of the work tree is in the copy of a revision, if it is there. */
export function counterpartIn(files: string, root: string, typed: string): string | undefined {
  const path = treePath(root, resolve(typed));
  return !leavesRoot(path) && existsSync(join(files, path)) ? join(files, path) : undefined;
}

/** A file that a revision has is read from there. Any other is read once, as it may be a pipe. */
async function definitionsFrom(named: readonly string[], root: string): Promise<(files: string) => Reading<Manifest>> {
  const { readDefinitions } = await import('../fleet/definitions.ts');
  const asTyped = new Map<string, Reading<Manifest>>();
  const read = (typed: string, files: string): Reading<Manifest> => {
    const committed = files === root ? undefined : counterpartIn(files, root, typed);
    if (committed) return readDefinitions(committed, files);
    const reading = asTyped.get(typed) ?? readDefinitions(typed, root);
    asTyped.set(typed, reading);
    return reading;
  };
  return (files) => {
    const readings = named.map((typed) => read(typed, files));
    return { documents: readings.flatMap((it) => it.documents), findings: readings.flatMap((it) => it.findings) };
  };
}

function selectPaths(typed: CommandLine): Selection {
  return (root) => {
    const input = appFromCommandLine({ ...typed, root });
    return { tree: input.tree, members: [{ id: typed.paths.join(), input }], omissions: [], whole: false };
  };
}

async function selectionOf(typed: CommandLine, hasPaths: boolean, options: SelectionOptions): Promise<Selection> {
  const { app, apps, repo: others = [] } = options;
  // The usual case loads nothing of the fleet's code.
  if (app === undefined && !options.each && !options.all && !apps) return selectPaths(typed);
  const { selectAll, selectEach, selectOne } = await import('../fleet/select.ts');
  if (options.each) return selectEach(typed, platformFrom(options).policy === undefined);
  if (app !== undefined) {
    return selectOne(typed, hasPaths, { others, definitions: await definitionsFrom([app], typed.root) });
  }
  const { remoteUrls } = await import('../source/git/repository.ts');
  const definitions = apps && (await definitionsFrom(apps, typed.root));
  const searched = hasPaths ? typed : { ...typed, paths: ['.'] };
  return selectAll(searched, { others, definitions, remotes: await remoteUrls(typed.root) });
}

/** The paths need not be in the work tree: they may be a revision's. */
export async function selectedBy(paths: readonly string[], options: SelectionOptions): Promise<Selected> {
  requireSense(paths, options);
  const typed = await commandLineFrom(paths, options);
  return { root: typed.root, select: await selectionOf(typed, paths.length > 0, options) };
}

/** Calls `use` with the root's files as of a revision, or with the work tree. */
export async function withFilesAt<T>(
  root: string,
  revision: string | undefined,
  use: (files: string) => Promise<T>,
): Promise<T> {
  if (revision === undefined) return use(root);
  const { atRevision } = await import('../source/git/revision.ts');
  return atRevision(root, revision, use);
}

/** Calls `use` with the apps of the command line, as of `--ref`. Their files last only as long as the call. */
export async function withFleet<T>(
  paths: readonly string[],
  options: SelectionOptions,
  use: (fleet: Fleet, workTree: string) => Promise<T>,
): Promise<T> {
  if (options.ref === undefined) requirePaths(paths);
  const { root, select } = await selectedBy(paths, options);
  return withFilesAt(root, options.ref, (files) => {
    const missing = paths.find((path) => files !== root && path !== STDIN && !counterpartIn(files, root, path));
    if (missing !== undefined) throw new UsageError(`${missing} does not exist in ${options.ref}.`);
    return use(select(files), root);
  });
}

/** With a count on stderr, if a person is watching. */
export async function judgeWithProgress(
  fleet: Fleet,
  run: Omit<RunInput, 'apps'>,
  extraRules?: Hooks['extraRules'],
): Promise<FleetEvaluation> {
  const { judgeFleet } = await import('../fleet/judge.ts');
  const total = fleet.members.length;
  if (total < 2 || !isTerminal(STDERR)) return judgeFleet(fleet, run, { extraRules });
  const show = (text: string): void => write(STDERR, `\r\u001b[K${text}`);
  const onExpanded = (count: number): void =>
    show(count < total ? `Rendered ${count} of ${total} apps` : `Checking ${total} apps`);
  try {
    return await judgeFleet(fleet, run, { extraRules, onExpanded });
  } finally {
    show('');
  }
}
