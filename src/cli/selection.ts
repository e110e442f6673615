import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { once } from '../api/kind.ts';
import { appFromCommandLine, type CommandLine } from '../app/command-line.ts';
import type { Surroundings } from '../app/flux/surroundings.ts';
import type { FleetEvaluation } from '../fleet/judge.ts';
import type { Fleet } from '../fleet/member.ts';
import type { Selection } from '../fleet/select.ts';
import type { Hooks, RunInput } from '../pipeline.ts';
import { UsageError } from '../report/errors.ts';
import type { Manifest, Reading } from '../source/document.ts';
import { STDIN } from '../source/root.ts';
import { leavesRoot, treePath } from '../source/tree.ts';
import { type AppOptions, repeated } from './options.ts';
import { commandLineFrom, requirePaths, runInputFrom } from './run-input.ts';
import { isTerminal, STDERR, write } from './terminal.ts';

export interface SelectionOptions extends AppOptions {
  readonly app?: string;
  readonly ref?: string;
  readonly each?: boolean;
  readonly all?: boolean;
  readonly fleet?: boolean;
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
    'take the app from an Argo CD Application or ApplicationSet, a Flux Kustomization or a Render',
  );
}

export function withRevisionOption(command: Command): Command {
  return command.option('--ref <revision>', 'read the files of this Git revision, in place of the work tree');
}

export function withFleetOptions(command: Command): Command {
  const perApp = ['app', 'each', 'name', 'namespace', 'project'];
  const fleet = new Option('--fleet', 'take every app that Argo CD or Flux definitions under the paths deploy');
  const all = new Option('--all', 'take only the apps that use presync, by their definitions as written');
  const apps = new Option('--apps <file>', 'read the definitions from this file or folder, or - for stdin; repeatable');
  return withDefinitionOptions(command)
    .addOption(new Option('--each', 'take each path as an app').conflicts(['app', 'name']))
    .addOption(fleet.conflicts([...perApp, 'all']))
    .addOption(all.conflicts(perApp))
    .addOption(apps.argParser(repeated).conflicts(perApp));
}

function requireSense(paths: readonly string[], { app, each, all, fleet, apps }: SelectionOptions): void {
  if (each && paths.length === 0) throw new UsageError('--each needs the paths of the apps, as in --each apps/*/.');
  if (apps && paths.length > 0) throw new UsageError('--apps names the apps, so it takes no paths.');
  if ((each || all || fleet || app === STDIN) && paths.includes(STDIN)) {
    throw new UsageError(
      'Manifests on stdin are one app, so - goes with none of --each, --all, --fleet and "--app -".',
    );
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

const show = (text: string): void => write(STDERR, `\r\u001b[K${text}`);

const isOneApp = ({ each, all, fleet, apps }: SelectionOptions): boolean => !each && !all && !fleet && !apps;

/** The usual case, which loads nothing of the fleet's code unless a HelmRelease names what its app lacks. */
function selectPaths(typed: CommandLine, options: SelectionOptions): Selection {
  return async (root) => {
    const load = once(async () =>
      (await import('../fleet/select.ts')).repositorySurroundings(typed, root, runInputFrom(options)),
    );
    const surroundings: Surroundings = {
      object: async (...request) => (await load()).object(...request),
      chart: async (request) => (await load()).chart(request),
    };
    const input = appFromCommandLine({ ...typed, root, surroundings });
    return { tree: input.tree, members: [{ id: typed.paths.join(), input }], omissions: [], whole: false };
  };
}

async function selectionOf(typed: CommandLine, hasPaths: boolean, options: SelectionOptions): Promise<Selection> {
  const { app, apps } = options;
  if (app === undefined && isOneApp(options)) return selectPaths(typed, options);
  const { selectAll, selectEach, selectOne } = await import('../fleet/select.ts');
  const named = app === undefined ? apps : [app];
  const search = { run: runInputFrom(options), definitions: named && (await definitionsFrom(named, typed.root)) };
  if (options.each) return selectEach(typed, search);
  if (app !== undefined) return selectOne(typed, hasPaths, search);
  let count = 0;
  const onBuilt = isTerminal(STDERR) ? () => show(`Built ${++count} apps`) : undefined;
  const select = selectAll(options.fleet ? 'every' : 'guarded', hasPaths ? typed : { ...typed, paths: ['.'] }, {
    ...search,
    onBuilt,
  });
  return (files) => select(files).finally(() => onBuilt && show(''));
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
  return withFilesAt(root, options.ref, async (files) => {
    const missing = paths.find((path) => files !== root && path !== STDIN && !counterpartIn(files, root, path));
    if (missing !== undefined) throw new UsageError(`${missing} does not exist in ${options.ref}.`);
    const work = async (): Promise<T> => use(await select(files), root);
    return isOneApp(options) ? work() : (await import('../source/sandbox.ts')).sharingBuilds(work);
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
  const onExpanded = (count: number): void =>
    show(count < total ? `Rendered ${count} of ${total} apps` : `Checking ${total} apps`);
  try {
    return await judgeFleet(fleet, run, { extraRules, onExpanded });
  } finally {
    show('');
  }
}
