import { NANOS_PER_UNIT, parseQuantity } from '../kube/quantity.ts';
import { fitsBits } from '../kube/schema/scalars.ts';
import { CelFailure, type CelFunctions, compare } from './values.ts';

/** The CEL library tells types apart by their class. */
export class CelQuantity {
  readonly #nanos: bigint;

  constructor(nanos: bigint) {
    this.#nanos = nanos;
  }

  valueOf(): bigint {
    return this.#nanos;
  }
}

function quantity(text: string): CelQuantity {
  const parsed = parseQuantity(text);
  if (!parsed) throw new CelFailure('quantity() was given text that is not a quantity');
  return new CelQuantity(parsed.nanos);
}

function nanosOf(amount: CelQuantity | bigint): bigint {
  return typeof amount === 'bigint' ? amount * NANOS_PER_UNIT : amount.valueOf();
}

function isInteger(amount: CelQuantity): boolean {
  return nanosOf(amount) % NANOS_PER_UNIT === 0n && fitsBits(nanosOf(amount) / NANOS_PER_UNIT, 64);
}

function asInteger(amount: CelQuantity): bigint {
  if (!isInteger(amount)) throw new CelFailure('the quantity is not an integer');
  return nanosOf(amount) / NANOS_PER_UNIT;
}

export function quantityFunctions(): CelFunctions {
  const add = (a: CelQuantity, b: CelQuantity | bigint): CelQuantity => new CelQuantity(nanosOf(a) + nanosOf(b));
  const sub = (a: CelQuantity, b: CelQuantity | bigint): CelQuantity => new CelQuantity(nanosOf(a) - nanosOf(b));
  return {
    'quantity(string): Quantity': quantity,
    'isQuantity(string): bool': (text: string) => parseQuantity(text) !== undefined,
    'sign(Quantity): int': (amount: CelQuantity) => BigInt(compare(amount, 0n)),
    'Quantity.isInteger(): bool': isInteger,
    'Quantity.asInteger(): int': asInteger,
    'Quantity.asApproximateFloat(): double': (amount: CelQuantity) => Number(nanosOf(amount)) / Number(NANOS_PER_UNIT),
    'Quantity.add(Quantity): Quantity': add,
    'Quantity.add(int): Quantity': add,
    'Quantity.sub(Quantity): Quantity': sub,
    'Quantity.sub(int): Quantity': sub,
    'Quantity.compareTo(Quantity): int': (a: CelQuantity, b: CelQuantity) => BigInt(compare(a, b)),
    'Quantity.isGreaterThan(Quantity): bool': (a: CelQuantity, b: CelQuantity) => compare(a, b) > 0,
    'Quantity.isLessThan(Quantity): bool': (a: CelQuantity, b: CelQuantity) => compare(a, b) < 0,
  };
}
