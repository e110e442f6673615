import { posix } from 'node:path';
import { appFromCommandLine, type CommandLine } from '../app/command-line.ts';
import { type AppInput, hasVariables } from '../app/input.ts';
import { UsageError } from '../report/errors.ts';
import { formatLocation } from '../report/report.ts';
import { listed } from '../report/wording.ts';
import type { Manifest, Reading } from '../source/document.ts';
import { folderNameOf } from '../source/root.ts';
import type { Variables } from '../source/substitution/index.ts';
import { folderTree } from '../source/tree.ts';
import { type CheckoutOptions, checkoutsFrom } from './checkouts.ts';
import { findDefinitions } from './definitions.ts';
import { type Followed, follow } from './follow.ts';
import { type Fleet, isUnread, type Member, type Omission } from './member.ts';
import { ReferencedObjects } from './referenced-objects.ts';
import { scan } from './scan.ts';

/** Finds the apps in the root's files, or in those of one of its revisions. A diff gives the `later` side's too. */
export type Selection = (files: string, later?: Fleet) => Fleet;

interface Search extends Pick<CheckoutOptions, 'remotes' | 'others'> {
  /** From `--apps` or `--app`. Without them, the typed paths are searched. */
  readonly definitions?: (files: string) => Reading<Manifest>;
}

const MOST_LISTED = 10;

/** Whether the repository has no source outside `paths`. */
function coversAll(root: string, paths: readonly string[]): boolean {
  return scan(folderTree(root), ['.'], new Set(paths)).claims.length === 0;
}

/** Each path is an app. It is named after its folder, or after its path where two would share a name. */
export function selectEach(typed: CommandLine, underRepoPolicy: boolean): Selection {
  return (root) => {
    const names = new Map(typed.paths.map((path) => [path, folderNameOf(root, [path])]));
    const counts = new Map<string, number>();
    for (const name of names.values()) counts.set(name, (counts.get(name) ?? 0) + 1);
    const app = appFromCommandLine({ ...typed, root });
    const members = [...names].map(([path, name]) => ({
      id: path,
      input: { ...app, paths: [path], name: counts.get(name) === 1 ? name : path },
    }));
    return { tree: app.tree, members, omissions: [], whole: underRepoPolicy && coversAll(root, typed.paths) };
  };
}

function mergedVariables(under: Variables | undefined, over: Variables | undefined): Variables | undefined {
  if (!under || !over) return under ?? over;
  return { values: { ...under.values, ...over.values }, secret: [...(under.secret ?? []), ...(over.secret ?? [])] };
}

function withOptions(app: AppInput, { cluster, destination, allowEmpty, jsonnet }: CommandLine): AppInput {
  return {
    ...app,
    cluster,
    destination,
    allowEmpty: allowEmpty ?? app.allowEmpty,
    jsonnet: {
      libraries: [...(app.jsonnet?.libraries ?? []), ...(jsonnet?.libraries ?? [])],
      externalVariables: { ...app.jsonnet?.externalVariables, ...jsonnet?.externalVariables },
      topLevelArguments: { ...app.jsonnet?.topLevelArguments, ...jsonnet?.topLevelArguments },
    },
  };
}

function search(typed: CommandLine, files: string, how: Search): Followed {
  const tree = folderTree(files);
  const given = how.definitions?.(files);
  return follow(given ?? findDefinitions(tree, typed.paths), {
    checkouts: checkoutsFrom({ ...how, root: typed.root, files }),
    referenced: new ReferencedObjects(given?.documents ?? [], tree),
    chosen: how.remotes === 'any',
    hasVariables: hasVariables(typed.variables),
  });
}

const NO_APPS: Omission = {
  finding: {
    rule: 'fleet.empty',
    message: 'No Argo CD Application or Render was found that uses presync and can be followed to its sources.',
    remedy: 'Run this where they are kept, or pass them with --apps. Name the checkouts of their sources with --repo.',
  },
};

/** The apps that Argo CD Applications and Renders define. */
export function selectAll(typed: CommandLine, how: Search): Selection {
  return (files) => {
    const { tree, members, omissions } = search(typed, files, how);
    const inputOf = ({ input, takesVariables }: Member): AppInput => ({
      ...withOptions(input, typed),
      // Variables would switch substitution on in an app whose host has none.
      variables: mergedVariables(takesVariables ? typed.variables : undefined, input.variables),
    });
    const searchedAll = typed.paths.every((path) => path === '.');
    return {
      tree,
      members: members.map((member) => ({ ...member, input: inputOf(member) })),
      omissions: members.length > 0 ? omissions : [...omissions, NO_APPS],
      whole: searchedAll && omissions.every(({ finding }) => finding.rule === 'fleet.bypass'),
    };
  };
}

function narrowed<T>(all: readonly T[], matches: (item: T) => boolean): readonly T[] {
  const matching = all.filter(matches);
  return matching.length > 0 ? matching : all;
}

function refusal({ finding: { source, message, remedy } }: Omission): UsageError {
  return new UsageError(`${source ? `${formatLocation(source)}: ` : ''}${message} ${remedy}`);
}

function choose({ members, omissions }: Followed, name?: string, paths?: readonly string[]): Member {
  const named = members.filter(({ input }) => input.name === name);
  const isOnlyApp = members.length > 0 && new Set(members.map(({ input }) => input.name)).size === 1;
  const omitted = narrowed(omissions, ({ finding }) => finding.rule !== 'fleet.bypass');
  const obstacle = omitted.find(({ app }) => app === name) ?? (members.length === 0 ? omitted[0] : undefined);
  if (obstacle && named.length === 0) throw refusal(obstacle);
  if (members.length === 0) throw new UsageError('The file given with --app holds no Argo CD Application or Render.');

  const wanted = name === undefined || isOnlyApp ? members : named;
  const [first, second] = narrowed(wanted, ({ input }) => input.paths.join() === paths?.map(posix.normalize).join());
  if (first && !second) return first;
  const choices = members.slice(0, MOST_LISTED).map(({ input }) => `${input.name} (${input.paths.join()})`);
  const more = members.length > MOST_LISTED ? [`${members.length - MOST_LISTED} more`] : [];
  throw new UsageError(`Choose one app with --name or its path. --app holds ${listed([...choices, ...more])}.`);
}

/** What the base has of the app that was chosen in the work tree: nothing, if the app is new. */
function earlierOf({ tree, members, omissions }: Followed, later: Fleet): Followed {
  const isChosen = ({ id }: Member | Omission): boolean => id === later.members[0]?.id;
  return { tree, members: members.filter(isChosen), omissions: omissions.filter((it) => isChosen(it) || isUnread(it)) };
}

/** One defined app. What the command line says wins over its definition. */
export function selectOne(typed: CommandLine, hasPaths: boolean, how: Omit<Search, 'remotes'>): Selection {
  return (files, later) => {
    const paths = hasPaths ? typed.paths : undefined;
    const all = search(typed, files, { ...how, remotes: 'any' });
    const found = later ? earlierOf(all, later) : all;
    if (later && found.members.length === 0) return { ...found, whole: false };
    const { id, input } = choose(found, typed.name, paths);
    const app = {
      ...withOptions(input, typed),
      ...(paths && { paths, stdin: typed.stdin }),
      name: typed.name ?? input.name,
      namespace: typed.namespace ?? input.namespace,
      project: typed.project ?? input.project,
      variables: mergedVariables(input.variables, typed.variables),
    };
    return { tree: all.tree, members: [{ id, input: app }], omissions: [], whole: false };
  };
}
