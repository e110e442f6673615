import { posix } from 'node:path';
import type { Generator } from '../../../api/application-set.ts';
import { compareText, type Path } from '../../../kube/json.ts';
import { readText } from '../../../source/file.ts';
import type { FileTree } from '../../../source/tree.ts';
import { parseYaml } from '../../../source/yaml/parse.ts';
import { untyped } from '../../../template/sprig/arguments.ts';
import { isMap, isSlice, type Value, type ValueMap } from '../../../template/values.ts';
import { invalid, NotGenerated, notFollowed, type Parameters, type SetContext } from './context.ts';
import { normalize } from './functions.ts';
import { filesMatching, foldersMatching } from './git-paths.ts';
import { flatten, withValues } from './templates.ts';

type GitGenerator = NonNullable<Generator['git']>;

function pathParameters(
  folder: string,
  filename: string | undefined,
  prefix: string,
  isGo: boolean,
): [string, Value][] {
  const names = Object.entries({
    basename: posix.basename(folder),
    ...(filename !== undefined && { filename }),
  }).flatMap(([key, name]): [string, Value][] => [
    [key, name],
    [`${key}Normalized`, normalize(name)],
  ]);
  const segments = folder.split('/');
  if (isGo) {
    const path = new Map([['path', folder], ['segments', segments], ...names]);
    return [prefix ? [prefix, new Map([['path', path]])] : ['path', path]];
  }
  const path = prefix ? `${prefix}.path` : 'path';
  return [
    [path, folder],
    ...names.map(([key, name]): [string, Value] => [`${path}.${key}`, name]),
    ...segments.map((segment, index): [string, Value] => [`${path}[${index}]`, segment]),
  ];
}

/** An exclusion wins wherever it stands. */
function choose(patterns: NonNullable<GitGenerator['files']>, find: (pattern: string) => string[]): string[] {
  const found = (excluding: boolean): Set<string> =>
    new Set(patterns.filter(({ exclude }) => Boolean(exclude) === excluding).flatMap(({ path }) => find(path)));
  const excluded = found(true);
  return [...found(false)].filter((path) => !excluded.has(path)).sort(compareText);
}

/** A file holds one map of parameters, a list of them, or nothing. */
function mapsIn(tree: FileTree, path: string, { budget }: SetContext): ValueMap[] {
  const [file, text] = [tree.display(path), readText(tree, path, budget)];
  if (typeof text !== 'string') throw new NotGenerated(text);
  const { documents, findings } = parseYaml(text, { file, budget, lastKeyWins: true });
  if (findings[0]) throw new NotGenerated(findings[0]);
  const value = untyped(documents[0]?.value ?? {});
  const items = (isSlice(value) ? value : [value]).map((item) => item ?? new Map());
  if (items.every(isMap)) return items;
  throw new NotGenerated({
    rule: 'input.invalid',
    message: `A Git generator takes its parameters from ${file}, which is neither a map nor a list of maps.`,
    remedy: "Correct the file, or narrow the generator's path, in which * also matches /.",
    source: { file },
  });
}

export async function fromGit(generator: GitGenerator, at: Path, context: SetContext): Promise<Parameters[]> {
  const { repoURL, revision, directories, files, pathParamPrefix, values } = generator;
  if (!directories?.length && !files?.length) {
    throw invalid(context, at, {
      message: 'This Git generator names neither directories nor files.',
      remedy: 'Add one of them.',
    });
  }
  const tree = await context.repository(repoURL, revision || undefined);
  if ('rule' in tree) {
    const why = tree.message.replace(/^[A-Z](?=[a-z ])/, (initial) => initial.toLowerCase());
    throw new NotGenerated(notFollowed(context, [...at, 'repoURL'], why, tree.remedy).finding, 'other-repository');
  }
  const { budget, spec } = context;
  const parametersOf = (path: string, content?: ValueMap): Parameters => {
    const [folder, filename] = content ? [posix.dirname(path), posix.basename(path)] : [path, undefined];
    const own = content && (spec.goTemplate ? content : flatten(content));
    const all = new Map([
      ...(own ?? []),
      ...pathParameters(folder, filename, pathParamPrefix ?? '', spec.goTemplate === true),
    ]);
    return withValues({ values: all, source: () => ({ file: tree.display(path) }) }, values, at, context);
  };
  if (directories?.length)
    return choose(directories, (pattern) => foldersMatching(tree, pattern, budget)).map((path) => parametersOf(path));
  return choose(files ?? [], (pattern) => filesMatching(tree, pattern, budget)).flatMap((path) =>
    mapsIn(tree, path, context).map((content) => parametersOf(path, content)),
  );
}
