import { once } from '../../../api/kind.ts';
import { toYaml } from '../../../emit/serialise.ts';
import { chooseVersion, isVersion } from '../../../remote/versions.ts';
import { Budget } from '../../../source/budget.ts';
import { parseYaml } from '../../../source/yaml/parse.ts';
import { fail } from '../../../template/failure.ts';
import { anything, fixed, type TemplateFunction, whole } from '../../../template/signature.ts';
import { each, string, untyped } from '../../../template/sprig/arguments.ts';
import { sprigFunctions } from '../../../template/sprig/index.ts';
import { trimEnds } from '../../../template/strings.ts';
import { isMap, isSlice, toJson, type Value } from '../../../template/values.ts';

const SLUG_LENGTH = 50n;

/** What Argo CD makes of a name so that Kubernetes takes it. */
export function normalize(name: string): string {
  return trimEnds(
    name
      .toLowerCase()
      .replace(/[^-a-z0-9.]/gu, '-')
      .slice(0, 253),
    '-.',
  );
}

/** `slugify [LENGTH [WHOLE-WORDS]] NAME`. */
function slugify(args: readonly Value[]): string {
  const [length = SLUG_LENGTH, wholeWords = true] = args.slice(0, -1);
  const name = args.at(-1) ?? '';
  if (typeof name !== 'string' || typeof length !== 'bigint') return fail('it needs a length, true or false, and text');
  const slug = normalize(name).replace(/[.-]+/g, '-');
  const most = Number(length);
  if (most <= 0 || slug.length <= most) return slug;
  const wordEnd = wholeWords ? slug.lastIndexOf('-', most) : -1;
  return trimEnds(slug.slice(0, wordEnd > 0 ? wordEnd : most), '-');
}

/** Nothing, if it is not YAML. As in Go, documents after the first do not count. */
export function yamlValue(text: string, budget = new Budget()): Value {
  const { documents, findings } = parseYaml(text, { file: '', budget, lastKeyWins: true });
  return findings.length > 0 ? undefined : untyped(documents[0]?.value ?? null);
}

function parsing(fits: (value: Value) => boolean, empty: () => Value, what: string): TemplateFunction {
  return fixed([string], (text) => {
    const value = yamlValue(text);
    return value === null ? empty() : fits(value) ? value : fail(`the text is not ${what} in YAML`);
  });
}

/** The serialiser writes maps, so another value is written as a member and taken out again. */
function yamlOf(value: Value): string {
  const json = toJson(value);
  if (isMap(value)) return toYaml(json as Record<string, never>).replace(/\n$/, '');
  const member = toYaml({ a: json }).slice('a:'.length + 1, -1);
  return isSlice(value) && member.startsWith('  ') ? member.replace(/^ {2}/gm, '') : member;
}

/** The functions of an ApplicationSet's Go templates. */
export const templateFunctions = once(
  () =>
    new Map([
      ...sprigFunctions(),
      ...Object.entries({
        normalize: fixed([string], normalize),
        slugify: each(anything, slugify),
        toYaml: fixed([whole], yamlOf),
        fromYaml: parsing(isMap, () => new Map(), 'a map'),
        fromYamlArray: parsing(isSlice, () => [], 'a list'),
        semverCompare: fixed([string, string], (range, version) =>
          isVersion(version) ? chooseVersion([version], range) !== undefined : fail('this is not a version'),
        ),
      }),
    ]),
);
