import { isList, isObject, type Json, type Path } from '../../../kube/json.ts';
import { closestWord } from '../../../report/wording.ts';
import { LimitExceeded } from '../../../source/budget.ts';
import { executeTemplate, type TemplateEnvironment } from '../../../template/evaluator.ts';
import { TemplateFailure } from '../../../template/failure.ts';
import { parseTemplate } from '../../../template/parser.ts';
import { functionOf, operandsOf } from '../../../template/syntax.ts';
import { isMap, isSlice, printValue, type Value, type ValueMap } from '../../../template/values.ts';
import { invalid, notFollowed, PASS_APPLICATIONS, type Parameters, type SetContext } from './context.ts';
import { templateFunctions } from './functions.ts';

type MissingKey = TemplateEnvironment['missingKey'];

/** Go's `map[string]string`, in which `index` finds empty text for any key. */
export class TextMap extends Map<string, Value> {
  override get(key: string): Value {
    return super.get(key) ?? '';
  }
}

/** `{a: {b: [1]}}` as `a.b.0: "1"`, which is how selectors and the plain syntax see parameters. */
export function flatten(values: ValueMap): Map<string, string> {
  const flat = new Map<string, string>();
  const add = (name: string, value: Value): void => {
    if (isMap(value) || isSlice(value)) for (const [key, member] of value.entries()) add(`${name}.${key}`, member);
    else flat.set(name, printValue(value));
  };
  for (const [name, value] of values) add(name, value);
  return flat;
}

/** `{{name}}`, which stays as it is unless a parameter has that name. */
function fillPlain(text: string, values: ValueMap, { budget }: SetContext): string {
  const [first = '', ...rest] = text.split('{{');
  const parts = rest.map((part) => {
    const end = part.indexOf('}}');
    const value = end < 0 ? undefined : values.get(part.slice(0, end).trim());
    if (typeof value !== 'string') return `{{${part}`;
    budget.spend('bytes', value.length);
    return value + part.slice(end + 2);
  });
  return first + parts.join('');
}

function missingKeyOf({ spec }: SetContext): MissingKey {
  const option = spec.goTemplateOptions?.at(-1);
  return option === 'missingkey=error' ? 'error' : option === 'missingkey=zero' ? 'zero' : 'invalid';
}

function fillGo(text: string, values: ValueMap, { budget }: SetContext, missingKey: MissingKey): string {
  const functions = templateFunctions();
  const template = parseTemplate(text);
  // Go refuses these as it parses, even in a branch that is not taken.
  for (const name of operandsOf(template).map(functionOf)) {
    if (name === undefined || functions.has(name)) continue;
    const meant = values.has(name) ? `.${name}` : closestWord(name, functions.keys());
    throw new TemplateFailure('syntax', `there is no function ${name}${meant ? `; ${meant} may be meant` : ''}`);
  }
  const spend = (amount: number): void => budget.spend('steps', amount);
  const filled = executeTemplate(template, values, {
    functionNamed: (name) => functions.get(name),
    spend,
    nesting: { depth: 0 },
    missingKey,
  });
  budget.spend('bytes', filled.length);
  return filled;
}

function explain(error: unknown, at: Path, { values, source }: Parameters, context: SetContext): unknown {
  // `set` can nest maps without end.
  if (error instanceof RangeError) return new LimitExceeded('A template nests its values too deeply.');
  if (!(error instanceof TemplateFailure)) return error;
  if (error.kind === 'limit') return new LimitExceeded(`A template cannot be filled in: ${error.message}.`);
  if (error.kind === 'runtime') {
    return notFollowed(
      context,
      at,
      `its template needs ${error.message}, which presync does not compute.`,
      PASS_APPLICATIONS,
    );
  }
  const message = `Argo CD cannot fill in this template: ${error.message}.`;
  if (error.kind === 'syntax')
    return invalid(context, at, {
      message,
      remedy: 'Correct it. With goTemplate, a parameter is written {{ .name }}.',
    });
  const names = [...values.keys()].slice(0, 20).join(', ');
  return invalid(context, at, {
    message,
    remedy: `Correct the template, or the parameters (${names}).`,
    related: source(),
  });
}

/** One text of the set, at `at`, in the set's syntax. */
export function fill(text: string, at: Path, parameters: Parameters, context: SetContext): string {
  context.budget.spend('steps', 1 + (text.length >>> 3));
  if (!text.includes('{{')) return text;
  try {
    return context.spec.goTemplate
      ? fillGo(text, parameters.values, context, missingKeyOf(context))
      : fillPlain(text, parameters.values, context);
  } catch (error) {
    throw explain(error, at, parameters, context);
  }
}

/** A generator's `values` under a matrix: what the other generator cannot fill in is left for its own parameters. */
export function fillIfKnown(text: string, at: Path, parameters: Parameters, context: SetContext): string {
  if (!context.spec.goTemplate) return fill(text, at, parameters, context);
  try {
    return fillGo(text, parameters.values, context, 'error');
  } catch (error) {
    if (error instanceof TemplateFailure && /^(?:\.|cannot read )/.test(error.message)) return text;
    throw explain(error, at, parameters, context);
  }
}

/** Keys are templates too. Argo CD drops `null` members on the way. */
export function mapTexts(value: Json, convert: (text: string, path: Path) => string, path: Path = []): Json {
  if (typeof value === 'string') return convert(value, path);
  if (isList(value)) return value.map((item, index) => mapTexts(item, convert, [...path, index]));
  if (!isObject(value)) return value;
  const members = Object.entries(value).flatMap(([key, member]) =>
    member === null || member === undefined
      ? []
      : [[convert(key, [...path, key]), mapTexts(member, convert, [...path, key])]],
  );
  return Object.fromEntries(members);
}

/** With a generator's `values`, which see its other parameters but not each other. */
export function withValues(
  parameters: Parameters,
  values: Readonly<Record<string, string>> | null | undefined,
  generator: Path,
  context: SetContext,
): Parameters {
  const filled = Object.entries(values ?? {}).map(
    ([key, text]) => [key, fill(text, [...generator, 'values', key], parameters, context)] as const,
  );
  if (filled.length === 0) return parameters;
  const added: [string, Value][] = context.spec.goTemplate
    ? [['values', new TextMap(filled)]]
    : filled.map(([key, text]) => [`values.${key}`, text]);
  return { ...parameters, values: new Map([...parameters.values, ...added]) };
}
