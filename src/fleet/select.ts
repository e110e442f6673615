import { posix } from 'node:path';
import { appFromCommandLine, type CommandLine } from '../app/command-line.ts';
import type { Surroundings } from '../app/flux/surroundings.ts';
import type { AppInput } from '../app/input.ts';
import { type BuildInput, readApp, remotesOf } from '../pipeline.ts';
import { UsageError } from '../report/errors.ts';
import type { Finding } from '../report/finding.ts';
import { formatLocation } from '../report/report.ts';
import { listed } from '../report/wording.ts';
import type { Manifest, Reading } from '../source/document.ts';
import { mergedJsonnet } from '../source/jsonnet/options.ts';
import { folderNameOf } from '../source/root.ts';
import { mergedVariables } from '../source/substitution/variables.ts';
import { type FileTree, folderTree } from '../source/tree.ts';
import type { Definition, FollowContext } from './definition.ts';
import { findDefinitions } from './definitions.ts';
import { discover } from './discover.ts';
import { type EntryPoint, findEntryPoints } from './entry-points.ts';
import { definitionsAmong, followAsWritten } from './follow.ts';
import { type Fleet, isMember, isUnread, type Member, type Omission, omissionOf } from './member.ts';
import { objectsInFiles, ReferencedObjects } from './referenced-objects.ts';
import { Repositories } from './repositories.ts';
import { scan } from './scan.ts';
import { surroundingsOf } from './surroundings.ts';

/** Finds the apps in the root's files, or in those of one of its revisions. A diff gives the `later` side's too. */
export type Selection = (files: string, later?: Fleet) => Promise<Fleet>;

export interface Search {
  readonly run: BuildInput;
  /** From `--apps` or `--app`. Without them, the typed paths are searched. */
  readonly definitions?: (files: string) => Reading<Manifest>;
  /** Told of each app that is built in the search. */
  readonly onBuilt?: () => void;
}

type Found = Omit<Fleet, 'whole'>;

const MOST_LISTED = 10;

/** Each call gives a context that knows of no built app. */
function contextsFor(
  scope: FollowContext['scope'],
  { root, cluster, variables }: CommandLine,
  files: string,
  { run, given = [] }: { readonly run: BuildInput; readonly given?: readonly Manifest[] },
): () => FollowContext {
  const checkouts = run.remotes?.checkouts ?? [];
  const remotesFor = (project?: string): ReturnType<typeof remotesOf> => remotesOf({ name: '', project, cluster }, run);
  const repositories = new Repositories({ root, files, checkouts, remotesFor }, scope === 'chosen');
  const inFiles = objectsInFiles(repositories.own);
  return () => ({ scope, repositories, variables, referenced: new ReferencedObjects(given, inFiles) });
}

/** For apps that no definition names. */
export function repositorySurroundings(typed: CommandLine, files: string, run: BuildInput): Surroundings {
  return surroundingsOf(contextsFor('every', typed, files, { run })());
}

/** Whether the repository has no source outside `paths`. */
function coversAll(root: string, paths: readonly string[]): boolean {
  return scan(folderTree(root), ['.'], new Set(paths)).claims.length === 0;
}

/** Each path is an app. It is named after its folder, or after its path where two would share a name. */
export function selectEach(typed: CommandLine, { run }: Search): Selection {
  return async (root) => {
    const names = new Map(typed.paths.map((path) => [path, folderNameOf(root, [path])]));
    const counts = new Map<string, number>();
    for (const name of names.values()) counts.set(name, (counts.get(name) ?? 0) + 1);
    const app = appFromCommandLine({ ...typed, root, surroundings: repositorySurroundings(typed, root, run) });
    const members = [...names].map(([path, name]) => ({
      id: path,
      input: { ...app, paths: [path], name: counts.get(name) === 1 ? name : path },
    }));
    return { tree: app.tree, members, omissions: [], whole: !run.policy && coversAll(root, typed.paths) };
  };
}

/** What the command line says of every app. */
function withOptions(app: AppInput, { cluster, destination, allowEmpty, jsonnet }: CommandLine): AppInput {
  return {
    ...app,
    cluster,
    destination,
    allowEmpty: allowEmpty ?? app.allowEmpty,
    jsonnet: mergedJsonnet(app.jsonnet, jsonnet),
  };
}

function sorted(tree: FileTree, findings: readonly Finding[], entries: readonly Omission[]): Found {
  const unread = findings.map((finding) => omissionOf(tree, finding));
  return { tree, members: entries.filter(isMember), omissions: [...unread, ...entries.filter((it) => !isMember(it))] };
}

async function searchAsWritten(
  scope: 'guarded' | 'chosen',
  typed: CommandLine,
  files: string,
  how: Search,
): Promise<Found> {
  const given = how.definitions?.(files);
  const context = contextsFor(scope, typed, files, { run: how.run, given: given?.documents })();
  const { documents, findings } = given ?? findDefinitions(context.repositories.own, typed.paths);
  const entries = await followAsWritten(
    definitionsAmong(documents).map((manifest) => ({ manifest })),
    context,
  );
  const complete = entries.map((entry) => ({ ...entry, input: withOptions(entry.input, typed) }));
  return sorted(context.repositories.own, findings, complete);
}

/** The apps of one definition, followed or not. `given` are the objects beside it. */
export async function followDefinition(
  definition: Definition,
  given: readonly Manifest[],
  typed: CommandLine,
  run: BuildInput,
): Promise<AppInput[]> {
  const entries = await followAsWritten([definition], contextsFor('every', typed, typed.root, { run, given })());
  return entries.filter(({ id }) => id).map(({ input }) => withOptions(input, typed));
}

/** Each file of what `--apps` gives. */
function givenEntries({ documents }: Reading<Manifest>): EntryPoint[] {
  return definitionsAmong(documents).map((manifest) => {
    const { file } = manifest.locate([]).source;
    return { path: file, file, type: 'file', written: { documents: [manifest], findings: [] } };
  });
}

async function searchEvery(typed: CommandLine, files: string, { run, definitions, onBuilt }: Search): Promise<Found> {
  const given = definitions?.(files);
  const newContext = contextsFor('every', typed, files, { run, given: given?.documents });
  const { own: tree } = newContext().repositories;
  const { entries, findings } = given ? { ...given, entries: givenEntries(given) } : findEntryPoints(tree, typed.paths);
  const complete = (app: AppInput): AppInput => withOptions(app, typed);
  const found = await discover(entries, {
    newContext,
    complete,
    read: (app) => readApp(app, run).finally(onBuilt),
    readEntry: ({ path, type, isNamed }, name) => {
      const helm = isNamed && type === 'template' ? typed.helm : undefined;
      return readApp(complete({ tree, paths: [path], name, helm, inFleet: true }), run);
    },
  });
  return { ...sorted(tree, findings, found), asItIs: true };
}

const NO_APPS = {
  guarded: {
    rule: 'fleet.empty',
    message: 'No Argo CD Application or Render was found that uses presync and can be followed to its sources.',
    remedy:
      'Use --fleet to check the apps that do not use presync. Definitions that are kept elsewhere go after --apps.',
  },
  every: {
    rule: 'fleet.empty',
    message: 'No Argo CD Application, Flux Kustomization or Render was found that can be followed to its sources.',
    remedy: 'Run this where they are kept, or pass them with --apps. Get their sources with --fetch or --repo.',
  },
} as const satisfies Record<string, Finding>;

/** The apps that definitions name: those that use presync, or every one. */
export function selectAll(scope: 'guarded' | 'every', typed: CommandLine, how: Search): Selection {
  return async (files) => {
    const found = await (scope === 'every'
      ? searchEvery(typed, files, how)
      : searchAsWritten(scope, typed, files, how));
    const { omissions } = found;
    const hidesApps = ({ rule }: Finding): boolean => rule !== 'fleet.bypass' && rule !== 'input.skipped';
    return {
      ...found,
      ifEmpty: NO_APPS[scope],
      whole:
        typed.paths.every((path) => path === '.') && !omissions.some(({ input }) => input.findings?.some(hidesApps)),
    };
  };
}

function narrowed<T>(all: readonly T[], matches: (item: T) => boolean): readonly T[] {
  const matching = all.filter(matches);
  return matching.length > 0 ? matching : all;
}

function refusal({ input: { findings = [] } }: Omission): UsageError {
  const lines = findings.map(
    ({ source, message, remedy }) => `${source ? `${formatLocation(source)}: ` : ''}${message} ${remedy}`,
  );
  return new UsageError(lines.join('\n'));
}

function choose({ members, omissions }: Found, name?: string, paths?: readonly string[]): Member {
  const named = members.filter(({ input }) => input.name === name);
  const isOnlyApp = members.length > 0 && new Set(members.map(({ input }) => input.name)).size === 1;
  const obstacle =
    omissions.find(({ input }) => input.name === name) ?? (members.length === 0 ? omissions[0] : undefined);
  if (obstacle && named.length === 0) throw refusal(obstacle);
  if (members.length === 0) {
    throw new UsageError('The file given with --app holds no Argo CD Application, Flux Kustomization or Render.');
  }

  const wanted = name === undefined || isOnlyApp ? members : named;
  // A Render takes the place of a Kustomization that still reads the source itself.
  const atPath = narrowed(wanted, ({ input }) => input.paths.join() === paths?.map(posix.normalize).join());
  const [first, second] = narrowed(atPath, ({ input }) => input.host?.name !== 'flux' || !input.unguarded);
  if (first && !second) return first;
  const choices = members.slice(0, MOST_LISTED).map(({ input }) => `${input.name} (${input.paths.join()})`);
  const more = members.length > MOST_LISTED ? [`${members.length - MOST_LISTED} more`] : [];
  throw new UsageError(`Choose one app with --name or its path. --app holds ${listed([...choices, ...more])}.`);
}

/** What the base has of the app that was chosen in the work tree: nothing, if the app is new. */
function earlierOf({ tree, members, omissions }: Found, later: Fleet): Found {
  const isChosen = ({ id }: Omission): boolean => id === later.members[0]?.id;
  return { tree, members: members.filter(isChosen), omissions: omissions.filter((it) => isChosen(it) || isUnread(it)) };
}

function withHelmOptions({ helm: own }: AppInput, { helm: typed }: CommandLine): AppInput['helm'] {
  if (!own || !typed) return own ?? typed;
  return {
    ...own,
    values: [...(own.values ?? []), ...(typed.values ?? [])],
    parameters: [...(own.parameters ?? []), ...(typed.parameters ?? [])],
    releaseName: typed.releaseName ?? own.releaseName,
  };
}

/** One defined app. What the command line says wins over its definition. */
export function selectOne(typed: CommandLine, hasPaths: boolean, how: Search): Selection {
  return async (files, later) => {
    const paths = hasPaths ? typed.paths : undefined;
    const all = await searchAsWritten('chosen', typed, files, how);
    const found = later ? earlierOf(all, later) : all;
    if (later && found.members.length === 0) return { ...found, whole: false };
    const { id, input } = choose(found, typed.name, paths);
    // A part of an app would be rendered as if it were all of it.
    const lack = input.findings?.filter(({ rule }) => rule === 'fleet.not-followed');
    if (lack?.length) throw refusal({ input: { ...input, findings: lack } });
    const app = {
      ...input,
      ...(paths &&
        paths.join() !== input.paths.join() && { paths, stdin: typed.stdin, otherSources: [], named: undefined }),
      name: typed.name ?? input.name,
      namespace: typed.namespace ?? input.namespace,
      project: typed.project ?? input.project,
      helm: withHelmOptions(input, typed),
      variables: mergedVariables(input.variables, typed.variables),
    };
    return { tree: all.tree, members: [{ id, input: app }], omissions: [], whole: false };
  };
}
