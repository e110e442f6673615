import { type CombiningGenerator, type Generator, SERVICE_GENERATORS } from '../../../api/application-set.ts';
import { type Json, type JsonObject, objectAt, type Path } from '../../../kube/json.ts';
import { matchesSelector } from '../../../kube/selector.ts';
import { closestWord, listed } from '../../../report/wording.ts';
import { LimitExceeded } from '../../../source/budget.ts';
import { encodeJson } from '../../../template/json.ts';
import { copyOf } from '../../../template/sprig/arguments.ts';
import { mergeInto } from '../../../template/sprig/collections.ts';
import { costOf, printValue, type Value, type ValueMap } from '../../../template/values.ts';
import { fromClusters } from './clusters.ts';
import { invalid, notFollowed, PASS_APPLICATIONS, type Parameters, type SetContext } from './context.ts';
import { fromGit } from './git.ts';
import { fromList } from './list.ts';
import { fill, fillIfKnown, flatten, mapTexts } from './templates.ts';

const KINDS = ['list', 'clusters', 'git', 'matrix', 'merge', ...SERVICE_GENERATORS] as const;
const MOST_APPLICATIONS = 20_000;

export type GeneratorKind = (typeof KINDS)[number];

export function checkCount(count: number): void {
  if (count > MOST_APPLICATIONS) throw new LimitExceeded('The ApplicationSet makes more than 20,000 Applications.');
}

/** An entry of `generators` has one kind as a rule, but may have several at the top. */
export function kindsOf(generator: Generator, at: Path, context: SetContext): GeneratorKind[] {
  const kinds = KINDS.filter((kind) => generator[kind]);
  if (kinds.length > 0) return kinds;
  const [written = ''] = Object.keys(objectAt(context.set.value, ...at) ?? {}).filter((key) => key !== 'selector');
  const meant = closestWord(written, KINDS);
  throw invalid(context, at, {
    message: 'Argo CD finds no generator here.',
    remedy:
      meant === written
        ? `Write ${meant}: {}, or give it fields.`
        : `Write ${meant ?? `one of ${listed(KINDS, 'or')}`}.`,
  });
}

/** The second generator of a matrix may use the parameters of the first. Its `selector` may not. */
function interpolate(generator: Generator, at: Path, parameters: Parameters, context: SetContext): Generator {
  const filled = mapTexts(generator as unknown as Json, (text, path) => {
    if (path[0] === 'selector' || (path[1] === 'template' && path.length > 1)) return text;
    const isValue =
      path.at(-2) === 'values' && /^(?:git|clusters)$/.test(String(path.at(-3))) && !path.includes('elements');
    return (isValue ? fillIfKnown : fill)(text, [...at, ...path], parameters, context);
  });
  return filled as unknown as Generator;
}

function fromChild(generator: Generator, at: Path, context: SetContext): Promise<Parameters[]> {
  const [kind = 'list', other] = kindsOf(generator, at, context);
  if (other) {
    const message = `This entry is both a ${kind} and a ${other} generator.`;
    throw invalid(context, at, { message, remedy: 'Give each an entry of its own.' });
  }
  if ((kind === 'matrix' || kind === 'merge') && at.filter((step) => step === 'generators').length > 2) {
    const message = 'Argo CD nests matrix and merge generators only one deep.';
    throw invalid(context, at, { message, remedy: 'Flatten them, or split the ApplicationSet.' });
  }
  return generate(generator, kind, at, context);
}

function overlay(under: ValueMap, over: ValueMap, { spec, budget }: SetContext): ValueMap {
  budget.spend('steps', costOf(under) + costOf(over));
  if (!spec.goTemplate) return new Map([...under, ...over]);
  return mergeInto(copyOf(under) as Map<string, Value>, over, true);
}

function asText(values: ValueMap): ValueMap {
  return new Map([...values].map(([key, value]) => [key, printValue(value)]));
}

function pair(a: Parameters, b: Parameters, at: Path, context: SetContext): Parameters {
  // A file says more about which Application this is than a line of the set does.
  const source: Parameters['source'] = () => (a.source().line === undefined ? a.source() : b.source());
  if (context.spec.goTemplate) return { values: overlay(b.values, a.values, context), source };
  const [first, second] = [asText(a.values), asText(b.values)];
  const [clash] = [...second].find(([key, value]) => first.has(key) && first.get(key) !== value) ?? [];
  if (clash === undefined) return { values: overlay(second, first, context), source };
  throw invalid(context, at, {
    message: `Both generators of this matrix give the parameter ${clash}, with different values.`,
    remedy: 'Rename one. For two Git generators, set pathParamPrefix.',
    related: source(),
  });
}

async function fromMatrix({ generators }: CombiningGenerator, at: Path, context: SetContext): Promise<Parameters[]> {
  const [outer, inner, third] = generators;
  if (!outer || !inner || third) {
    const message = `A matrix takes two generators, and this has ${generators.length}.`;
    throw invalid(context, [...at, 'generators'], {
      message,
      remedy: 'Give it two. One of them may be a matrix itself.',
    });
  }
  const pairs: Parameters[] = [];
  const innerAt = [...at, 'generators', 1];
  for (const a of await fromChild(outer, [...at, 'generators', 0], context)) {
    const own = a.values.size > 0 ? interpolate(inner, innerAt, a, context) : inner;
    for (const b of await fromChild(own, innerAt, context)) checkCount(pairs.push(pair(a, b, at, context)));
  }
  return pairs;
}

async function fromMerge(
  { generators, mergeKeys }: CombiningGenerator,
  at: Path,
  context: SetContext,
): Promise<Parameters[]> {
  if (generators.length < 2 || !mergeKeys?.length) {
    throw invalid(context, at, {
      message: 'A merge needs mergeKeys, and two generators or more.',
      remedy: 'Add what is missing.',
    });
  }
  const merged = new Map<string, Parameters>();
  for (const [index, generator] of generators.entries()) {
    const path = [...at, 'generators', index];
    const seen = new Set<string>();
    for (const parameters of await fromChild(generator, path, context)) {
      const key = encodeJson(mergeKeys.map((name) => parameters.values.get(name)));
      if (seen.has(key)) {
        const remedy = 'Choose keys that tell them apart. With goTemplate, a key cannot be a nested parameter.';
        const message = `This generator gives two sets of parameters with the same ${listed(mergeKeys)}.`;
        throw invalid(context, path, { message, remedy, related: parameters.source() });
      }
      seen.add(key);
      const base = merged.get(key);
      if (index === 0) merged.set(key, parameters);
      else if (base) merged.set(key, { ...parameters, values: overlay(base.values, parameters.values, context) });
    }
  }
  return [...merged.values()];
}

function unselected(
  generator: Generator,
  kind: GeneratorKind,
  at: Path,
  context: SetContext,
): Parameters[] | Promise<Parameters[]> {
  const { list, clusters, git, matrix, merge } = generator;
  if (kind === 'list' && list) return fromList(list, at, context);
  if (kind === 'clusters' && clusters) return fromClusters(clusters, at, context);
  if (kind === 'git' && git) return fromGit(git, at, context);
  if (kind === 'matrix' && matrix) return fromMatrix(matrix, at, context);
  if (kind === 'merge' && merge) return fromMerge(merge, at, context);
  throw notFollowed(context, at, `its ${kind} generator needs a service to answer.`, PASS_APPLICATIONS);
}

/** The parameters of one kind of generator in the entry at `at`, which its `selector` lets through. */
export async function generate(
  generator: Generator,
  kind: GeneratorKind,
  at: Path,
  context: SetContext,
): Promise<Parameters[]> {
  const all = await unselected(generator, kind, [...at, kind], context);
  checkCount(all.length);
  const selector = generator.selector as JsonObject | undefined;
  return selector ? all.filter(({ values }) => matchesSelector(selector, Object.fromEntries(flatten(values)))) : all;
}
