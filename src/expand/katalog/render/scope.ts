import { readBoolean } from '../../../api/katalog/scalars.ts';
import { isList, isObject } from '../../../kube/json.ts';
import type { KubeObject } from '../../../kube/object.ts';
import type { Budget, Spend } from '../../../source/budget.ts';
import { evaluatePipeline, executeTemplate, NO_VALUE, type TemplateEnvironment } from '../../../template/evaluator.ts';
import { type FailureKind, needsRuntime, TemplateFailure } from '../../../template/failure.ts';
import { parseTemplate } from '../../../template/parser.ts';
import type { TemplateFunction } from '../../../template/signature.ts';
import { dataPathOf, solePipeline, type Template } from '../../../template/syntax.ts';
import {
  costOf,
  fromJson,
  isMap,
  isNil,
  isSlice,
  memberAt,
  numberOf,
  PartialMap,
  textOf,
  type Value,
  type ValueMap,
} from '../../../template/values.ts';
import { standardFunction } from '../functions/index.ts';
import type { Input, Inputs, Library } from '../model.ts';
import { isTemplate, keyOf, keysOf, type Part, partsIn, textIn } from '../part.ts';

/** What the operator adds to the data of a template. */
const LIVE_DATA = 'status children cross external health metrics request intent ork inrun previous'.split(' ');
const LIVE_METADATA = [
  'uid',
  'resourceVersion',
  'generation',
  'creationTimestamp',
  'deletionTimestamp',
  'managedFields',
  'ownerReferences',
];

/** A failure, with the place in the Katalog that it comes from. */
export class PlacedFailure extends TemplateFailure {
  readonly part: Part;

  constructor(kind: FailureKind, message: string, part: Part) {
    super(kind, message);
    this.part = part;
  }
}

export function placing<T>(part: Part, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const isUnplaced = error instanceof TemplateFailure && !(error instanceof PlacedFailure);
    throw isUnplaced ? new PlacedFailure(error.kind, error.message, part) : error;
  }
}

export function attempt<T>(work: () => T): T | PlacedFailure {
  try {
    return work();
  } catch (error) {
    if (error instanceof PlacedFailure) return error;
    throw error;
  }
}

function withoutLive(map: Value, live: readonly string[], prefix: string): Map<string, Value> {
  const known = isMap(map) ? [...map].filter(([key]) => !live.includes(key)) : [];
  return new PartialMap(known, (key) => live.includes(key) && needsRuntime(`live data (${prefix}.${key})`));
}

function dataOf(members: ValueMap): ValueMap {
  const metadata = withoutLive(members.get('metadata'), LIVE_METADATA, '.metadata');
  return withoutLive(members, LIVE_DATA, '').set('metadata', metadata);
}

function cleaned(output: string): string {
  return output.trim().replaceAll(NO_VALUE, '');
}

/** Evaluates a Katalog's templates for one resource. Results are values, and are never evaluated again. */
export class TemplateScope {
  readonly data: ValueMap;
  readonly spend: Spend;
  readonly #library: Library;
  readonly #budget: Budget;
  /** The scope of the resource alone, which notes and the bindings of inputs see. */
  readonly #root: TemplateScope;
  readonly #environment: TemplateEnvironment;
  readonly #notes = new Map<string, Value>();
  readonly #imports = new Map<Inputs, TemplateScope>();

  private constructor(data: ValueMap, library: Library, budget: Budget, root?: TemplateScope) {
    this.data = data;
    this.spend = (steps) => budget.spend('steps', steps);
    this.#library = library;
    this.#budget = budget;
    this.#root = root ?? this;
    const nesting = root ? root.#environment.nesting : { depth: 0 };
    this.#environment = { spend: this.spend, nesting, functionNamed: (name) => this.#functionNamed(name) };
  }

  static of(resource: KubeObject, library: Library, budget: Budget): TemplateScope {
    // A resource without a spec is one whose fields are all unset.
    const members = fromJson({ ...resource, spec: resource.spec ?? {} });
    return new TemplateScope(dataOf(isMap(members) ? members : new Map()), library, budget);
  }

  /** For the resource after a change to it. */
  replaced(data: ValueMap): TemplateScope {
    return new TemplateScope(dataOf(data), this.#library, this.#budget);
  }

  with(members: Iterable<readonly [string, Value]>): TemplateScope {
    this.spend(this.data.size);
    const data = withoutLive(this.data, LIVE_DATA, '');
    for (const [name, value] of members) data.set(name, value);
    return new TemplateScope(data, this.#library, this.#budget, this.#root);
  }

  /** An input that cannot be evaluated fails only what reads it. */
  withInputs(inputs: Inputs | undefined): TemplateScope {
    if (!inputs) return this;
    const known = this.#imports.get(inputs);
    if (known) return known;
    const failures = new Map<string, PlacedFailure>();
    const values = new PartialMap([], (name) => {
      if (failures.has(name)) throw failures.get(name);
    });
    for (const [name, input] of inputs) {
      const value = attempt(() => this.#input(name, input));
      if (value instanceof PlacedFailure) failures.set(name, value);
      else values.set(name, value);
    }
    const scope = this.with([['inputs', values]]);
    this.#imports.set(inputs, scope);
    return scope;
  }

  /** What is written for an input, which may be a list or a map with templates in it. */
  #written(part: Part): Value {
    if (isList(part.value)) return partsIn(part).map((item) => this.#written(item));
    if (!isObject(part.value)) return this.value(part);
    return new Map(partsIn(part).map((member) => [keyOf(member), this.#written(member)]));
  }

  /** A field that the resource sets to `""` is set, but any other template that gives no text has found nothing. */
  #bound({ binding, fallback }: Input): Value {
    if (!fallback) return this.#written(binding);
    const value = attempt(() => this.value(binding));
    if (value instanceof PlacedFailure && value.kind !== 'absent') throw value;
    const [first, ...others] = solePipeline(this.templateOf(textIn(binding)))?.commands ?? [];
    const isField = first !== undefined && others.length === 0 && dataPathOf(first.head).length > 0;
    const isUnset = value instanceof PlacedFailure || isNil(value) || (value === '' && !isField);
    return isUnset ? this.#written(fallback) : value;
  }

  #input(name: string, input: Input): Value {
    const { type, binding } = input;
    const value = this.#bound(input);
    if (isMap(value) || isSlice(value)) return value;
    const text = textOf(value);
    if (text === '' || !/^(?:int|integer|number|bool|boolean)$/.test(type)) return text;
    const typed = type.startsWith('bool') ? readBoolean(text) : numberOf(text);
    if (typed !== undefined && !(type.startsWith('int') && typeof typed !== 'bigint')) return typed;
    throw new PlacedFailure('evaluation', `the input "${name}" is not of its type, ${type}`, binding);
  }

  #functionNamed(name: string): TemplateFunction | undefined {
    const note = this.#library.notes.get(name);
    if (note) return { arity: 0, call: () => this.#root.#note(name, note) };
    return name === 'inputs' ? { arity: 0, call: () => this.data.get(name) } : standardFunction(name);
  }

  #note(name: string, expression: Part): Value {
    if (!this.#notes.has(name)) {
      const text = attempt(() => this.text(expression));
      if (text instanceof PlacedFailure && text.kind !== 'absent') throw text;
      if (text instanceof PlacedFailure) this.#notes.set(name, '');
      else this.#notes.set(name, text === 'true' || text === 'false' ? text === 'true' : text);
    }
    return this.#notes.get(name);
  }

  templateOf(source: string): Template {
    const { templates } = this.#library;
    const template = templates.get(source) ?? parseTemplate(source);
    templates.set(source, template);
    return template;
  }

  text(part: Part): string {
    const { value } = part;
    if (!isTemplate(value)) return textIn(part);
    const output = placing(part, () => executeTemplate(this.templateOf(value), this.data, this.#environment));
    this.#budget.spend('bytes', output.length);
    return cleaned(output);
  }

  /** Like `text`, but a template that is a single action gives its value, of whatever type. */
  value(part: Part): Value {
    const template = isTemplate(part.value) ? this.templateOf(part.value) : undefined;
    const pipeline = template && solePipeline(template);
    if (!template || !pipeline) return this.text(part);
    const value = placing(part, () => evaluatePipeline(template, pipeline, this.data, this.#environment));
    this.spend(costOf(value));
    if (typeof value !== 'string') return value;
    this.#budget.spend('bytes', value.length);
    return cleaned(value);
  }

  /** The value at a dotted path such as `spec.tier`, which `part` gives. */
  lookUp(path: string, part: Part): Value {
    return placing(part, () => memberAt(this.data, keysOf(path)));
  }

  knows(path: string): boolean {
    const [root = ''] = keysOf(path);
    return this.data.has(root) || LIVE_DATA.includes(root);
  }
}
