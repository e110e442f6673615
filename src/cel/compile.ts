import { LIST_COST, MAP_COST } from './cost.ts';
import { describeCall, type Overload, overloadsOf } from './library/index.ts';
import { decide, LOOPS } from './loops.ts';
import type { Meter } from './meter.ts';
import type { Expr, ExprOf, Item } from './syntax.ts';
import { fail } from './trouble.ts';
import {
  asBool,
  type CelMap,
  contentsOf,
  isCelList,
  isCelMap,
  keyOf,
  Opaque,
  Optional,
  sizeOf,
  typeOf,
  type Value,
} from './values.ts';

/** What one evaluation has to itself. */
export interface Frame {
  readonly input: (name: string) => Value;
  readonly meter: Meter;
  /** The variables of macros, the outermost first. */
  readonly locals: Value[];
}

export type Code = (frame: Frame) => Value;

interface Names {
  readonly locals: readonly string[];
  /** Gathers the names that no macro binds. */
  readonly inputs: Set<string>;
}

/** An address, a version, a time or a quantity. */
const WORK_TO_PARSE = 300;

const ESCAPES: Readonly<Record<string, string>> = { underscores: '__', dot: '.', dash: '-', slash: '/' };

/** A CRD's rule writes `x-y` as `x__dash__y`, and a reserved word such as `namespace` as `__namespace__`. */
export function unescapeField(field: string): string {
  return field.replace(/__([a-z]+)__/g, (_, word: string) => (Object.hasOwn(ESCAPES, word) && ESCAPES[word]) || word);
}

function asOptional(value: Value): Optional {
  return value instanceof Optional ? value : fail(`a value of type ${typeOf(value)} is used as an optional`);
}

function memberOf(owner: Value, key: Value): Value | undefined {
  if (isCelMap(owner)) return owner.get(key);
  if (!isCelList(owner)) return undefined;
  return typeof key === 'bigint' ? owner[Number(key)] : fail(`a list is indexed with a value of type ${typeOf(key)}`);
}

function compileSelect({ owner, key, form }: ExprOf<'select'>, names: Names): Code {
  const [ownerOf, keyIn] = [compile(owner, names), compile(key, names)];
  const written = key.op === 'literal' && typeof key.value === 'string' ? key.value : undefined;
  const plain = written?.includes('__') && !form.startsWith('[') ? unescapeField(written) : undefined;
  const missing = (holder: Value): never =>
    fail(isCelList(holder) ? 'an index is out of range' : `no such key${written ? `: ${written}` : ''}`);
  const keyFor = (holder: Value, frame: Frame): Value =>
    plain && isCelMap(holder) && holder.has(plain) ? plain : (written ?? keyOf(keyIn(frame)));
  return (frame) => {
    const whole = ownerOf(frame);
    const holder = whole instanceof Optional ? (whole.content ?? null) : whole;
    const wanted = keyFor(holder, frame);
    if (form === 'has' && isCelMap(holder)) return holder.has(wanted);
    const member = memberOf(holder, wanted);
    if (form === 'has') return false;
    frame.meter.charge(1);
    if (whole instanceof Optional || form === '.?' || form === '[?]') return new Optional(member);
    return member === undefined ? missing(holder) : member;
  };
}

function compileItem({ value, isOptional }: Item, names: Names): (frame: Frame) => Value[] {
  const code = compile(value, names);
  return (frame) => {
    frame.meter.work(1);
    return isOptional ? contentsOf(asOptional(code(frame))) : [code(frame)];
  };
}

function constantList(expr: Expr | undefined): Value[] | undefined {
  if (expr?.op !== 'list') return undefined;
  const values = expr.items.flatMap(({ value, isOptional }) =>
    value.op === 'literal' && !isOptional ? [value.value] : [],
  );
  return values.length === expr.items.length ? values : undefined;
}

function compileList(list: ExprOf<'list'>, names: Names): Code {
  const constant = constantList(list);
  if (constant) return () => constant;
  const items = list.items.map((item) => compileItem(item, names));
  return (frame) => {
    frame.meter.charge(LIST_COST);
    return items.flatMap((item) => item(frame));
  };
}

function compileMap({ entries }: ExprOf<'map'>, names: Names): Code {
  const codes = entries.map((entry) => [compile(entry.key, names), compileItem(entry, names)] as const);
  const isConstant = entries.every(
    ({ key, value }) => key.op === 'literal' && (value.op === 'literal' || constantList(value)),
  );
  return (frame): CelMap => {
    frame.meter.charge(isConstant ? 0 : MAP_COST);
    return new Map(codes.flatMap(([key, item]) => item(frame).map((value) => [keyOf(key(frame)), value] as const)));
  };
}

function fits({ params }: Overload, args: readonly Value[]): boolean {
  return params.every(({ name }, at) => name === 'A' || name === 'dyn' || name === typeOf(args[at] ?? null));
}

/** The second is evaluated only if the first has no value. */
function compileFallback(name: string, first: Code, second: Code): Code {
  return (frame) => {
    const optional = asOptional(first(frame));
    if (optional.content === undefined) return second(frame);
    return name === '.or' ? optional : optional.content;
  };
}

function invoke(run: Overload['run'], values: readonly Value[], meter: Meter): Value {
  for (const value of values) if (typeof value === 'string' && value.length > 16) meter.work(value.length >> 4);
  const result = run.apply(meter, values as never[]);
  if (result instanceof Opaque) meter.work(WORK_TO_PARSE);
  return result;
}

function compileCall({ name, args }: ExprOf<'call'>, names: Names): Code {
  const overloads = overloadsOf(name, args.length);
  const codes = args.map((arg) => compile(arg, names));
  if (name === '.or' || name === '.orValue') return compileFallback(name, ...(codes as [Code, Code]));
  const needsTypes = overloads.length > 1 && !name.startsWith('.');
  // The server makes a set of a literal list.
  const isFree = name === 'in' && constantList(args[1]) !== undefined;
  return (frame) => {
    const { meter } = frame;
    const values = codes.map((code) => code(frame));
    const { run, cost } =
      overloads.find((overload) => fits(overload, values)) ?? fail(describeCall(name, values.map(typeOf)));
    const isSized = cost && (meter.isTyped || !needsTypes);
    meter.charge(isFree ? 0 : isSized ? cost(sizeOf(values[0]), sizeOf(values[1])) : 1);
    return invoke(run, values, meter);
  };
}

function compileBinding({ op, name, value, body }: ExprOf<'bind' | 'optMap' | 'optFlatMap'>, names: Names): Code {
  const slot = names.locals.length;
  const [bound, result] = [compile(value, names), compile(body, { ...names, locals: [...names.locals, name] })];
  return (frame) => {
    const content = op === 'bind' ? bound(frame) : asOptional(bound(frame)).content;
    if (content === undefined) return new Optional();
    frame.locals[slot] = content;
    return op === 'optMap' ? new Optional(result(frame)) : result(frame);
  };
}

function compileLoop(loop: ExprOf<'loop'>, names: Names): Code {
  const slot = names.locals.length;
  const inner = { ...names, locals: [...names.locals, ...loop.names] };
  const [rangeOf, body, filter] = [
    compile(loop.range, names),
    compile(loop.body, inner),
    loop.filter && compile(loop.filter, inner),
  ];
  const isPair = loop.names.length === 2;
  return (frame) => {
    const { locals, meter } = frame;
    const range = rangeOf(frame);
    if (!isCelList(range) && !isCelMap(range)) fail('only a list or a map can be looped over');
    if (isCelMap(range) || isPair) meter.work(sizeOf(range));
    const turns = isCelMap(range) ? [...range.keys()] : isPair ? range.map((_, at) => BigInt(at)) : range;
    return LOOPS[loop.macro](turns, meter, (turn) => {
      locals[slot] = turn;
      if (isPair) locals[slot + 1] = memberOf(range, turn) ?? null;
      return !filter || asBool(filter(frame)) ? body(frame) : undefined;
    });
  };
}

function compileName(name: string, { locals, inputs }: Names): Code {
  const slot = locals.lastIndexOf(name);
  if (slot < 0) inputs.add(name);
  return (frame) => {
    frame.meter.charge(1);
    return slot < 0 ? frame.input(name) : (frame.locals[slot] as Value);
  };
}

/** Closures, so that an expression is walked once however many objects it meets. */
export function compile(expr: Expr, names: Names): Code {
  switch (expr.op) {
    case 'literal':
      return () => expr.value;
    case 'name':
      return compileName(expr.name, names);
    case 'select':
      return compileSelect(expr, names);
    case 'list':
      return compileList(expr, names);
    case 'map':
      return compileMap(expr, names);
    case '&&':
    case '||': {
      const terms = expr.terms.map((term) => compile(term, names));
      return (frame) => decide(terms, expr.op === '||', frame.meter, (term) => term(frame));
    }
    case '?:': {
      const [test, yes, no] = [compile(expr.test, names), compile(expr.yes, names), compile(expr.no, names)];
      return (frame) => (asBool(test(frame)) ? yes(frame) : no(frame));
    }
    case 'call':
      return compileCall(expr, names);
    case 'loop':
      return compileLoop(expr, names);
    default:
      return compileBinding(expr, names);
  }
}
