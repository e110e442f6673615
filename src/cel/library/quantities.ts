import { NANOS_PER_UNIT, parseQuantity } from '../../kube/quantity.ts';
import { fitsBits } from '../../kube/schema/scalars.ts';
import { fail } from '../trouble.ts';
import { compare, Opaque } from '../values.ts';
import { type Functions, forTypes, orderedBy } from './functions.ts';

/** In billionths. */
type Quantity = Opaque<bigint>;

function quantity(nanos: bigint): Quantity {
  return new Opaque('Quantity', nanos);
}

function nanosOf(amount: Quantity | bigint): bigint {
  return typeof amount === 'bigint' ? amount * NANOS_PER_UNIT : amount.identity;
}

function isInteger({ identity }: Quantity): boolean {
  return identity % NANOS_PER_UNIT === 0n && fitsBits(identity / NANOS_PER_UNIT, 64);
}

export function quantityFunctions(): Functions {
  return {
    'quantity(string): Quantity': (text: string) =>
      quantity((parseQuantity(text) ?? fail('the text is not a quantity')).nanos),
    'isQuantity(string): bool': (text: string) => parseQuantity(text) !== undefined,
    'sign(Quantity): int': ({ identity }: Quantity) => BigInt(compare(identity, 0n)),
    'Quantity.isInteger(): bool': isInteger,
    'Quantity.asInteger(): int': (amount: Quantity) =>
      isInteger(amount) ? amount.identity / NANOS_PER_UNIT : fail('the quantity is not an integer'),
    'Quantity.asApproximateFloat(): double': ({ identity }: Quantity) => Number(identity) / Number(NANOS_PER_UNIT),
    ...forTypes('Quantity int', 'Quantity.add(T): Quantity', (a: Quantity, b: Quantity | bigint) =>
      quantity(a.identity + nanosOf(b)),
    ),
    ...forTypes('Quantity int', 'Quantity.sub(T): Quantity', (a: Quantity, b: Quantity | bigint) =>
      quantity(a.identity - nanosOf(b)),
    ),
    ...orderedBy('Quantity', compare),
  };
}
