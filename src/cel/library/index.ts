import { once } from '../../api/kind.ts';
import { type Cost, costOf } from '../cost.ts';
import { refuse } from '../trouble.ts';
import { type CelType, parseType } from '../types.ts';
import { addressFunctions } from './addresses.ts';
import { authorizerFunctions } from './authorizer.ts';
import { conversionFunctions } from './conversions.ts';
import { formatFunctions } from './formats.ts';
import type { Handler } from './functions.ts';
import { listFunctions } from './lists.ts';
import { operatorFunctions } from './operators.ts';
import { optionalFunctions } from './optionals.ts';
import { printFunctions } from './print.ts';
import { quantityFunctions } from './quantities.ts';
import { stringFunctions } from './strings.ts';
import { timeFunctions } from './time.ts';
import { urlFunctions } from './urls.ts';
import { versionFunctions } from './versions.ts';

export interface Overload {
  /** A method's receiver is the first. */
  readonly params: readonly CelType[];
  readonly result: CelType;
  readonly run: Handler;
  readonly cost: Cost | undefined;
}

const LIBRARIES = [
  operatorFunctions,
  conversionFunctions,
  timeFunctions,
  stringFunctions,
  printFunctions,
  listFunctions,
  optionalFunctions,
  quantityFunctions,
  urlFunctions,
  addressFunctions,
  versionFunctions,
  formatFunctions,
  authorizerFunctions,
];

/** A function in a namespace, such as `sets::contains`, is written with a dot in an expression. */
const SIGNATURE = /^(?:([\w<>]+)(?=\.))?(.+?)\((.*)\): (.+)$/;

const overloads = once((): ReadonlyMap<string, readonly Overload[]> => {
  const byName = new Map<string, Overload[]>();
  for (const [signature, run] of LIBRARIES.flatMap((library) => Object.entries(library()))) {
    const [, receiver, written = '', rest = '', result = ''] = SIGNATURE.exec(signature) ?? [];
    const name = written.replace('::', '.');
    const params = [receiver, ...rest.split(', ')].flatMap((type) => (type ? parseType(type) : []));
    const overload = { params, result: parseType(result), run, cost: costOf(name, params.at(-1)?.name) };
    byName.set(name, [...(byName.get(name) ?? []), overload]);
  }
  return byName;
});

function spell(name: string): string {
  return /\w$/.test(name) && name !== 'in' ? `${name.replace(/^\./, '')}()` : `the operator ${name}`;
}

export function overloadsOf(name: string, count: number): readonly Overload[] {
  const named =
    overloads().get(name) ?? refuse(`there is no ${name.startsWith('.') ? 'method' : 'function'} ${spell(name)}`);
  const fitting = named.filter(({ params }) => params.length === count);
  return fitting.length > 0 ? fitting : refuse(`${spell(name)} has the wrong number of arguments`);
}

/** Why a call has no overload. */
export function describeCall(name: string, types: readonly string[]): string {
  return `${spell(name)} does not apply to ${types.join(' and ')}`;
}
