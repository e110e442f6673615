import { addQuantities, formatQuantity, parseQuantity, type Quantity } from '../../../kube/quantity.ts';
import { fail } from '../../../template/failure.ts';
import { type FunctionTable, fixed, number, type Parameter, text } from '../../../template/signature.ts';

const real: Parameter<number> = (value, spend) => Number(number(value, spend));
const quantity: Parameter<Quantity> = (value, spend) =>
  parseQuantity(text(value, spend)) ?? fail('this is not a quantity');

function narrowed(result: number): bigint | number {
  if (!Number.isFinite(result)) fail('the result is not a finite number');
  return Number.isInteger(result) && Math.abs(result) < 2 ** 63 ? BigInt(result) : result;
}

function nonZero(divisor: number): number {
  return divisor === 0 ? fail('division by zero') : divisor;
}

/** Orkestra computes in floats, and gives a whole result as an integer. */
export function numberFunctions(): FunctionTable {
  return {
    add: fixed([real, real], (a, b) => narrowed(a + b)),
    sub: fixed([real, real], (a, b) => narrowed(a - b)),
    mul: fixed([real, real], (a, b) => narrowed(a * b)),
    div: fixed([real, real], (a, b) => narrowed(a / nonZero(b))),
    mod: fixed([real, real], (a, b) => narrowed(Math.trunc(a) % nonZero(Math.trunc(b)))),
    min: fixed([real, real], (a, b) => narrowed(Math.min(a, b))),
    max: fixed([real, real], (a, b) => narrowed(Math.max(a, b))),
    clamp: fixed([real, real, real], (value, low, high) => narrowed(value < low ? low : Math.min(value, high))),
    abs: fixed([real], (value) => narrowed(Math.abs(value))),
    parseQuantity: fixed([quantity], ({ nanos }) => Number(`${nanos}e-9`)),
    formatQuantity: fixed([real], (value) =>
      formatQuantity({ nanos: BigInt(narrowed(Math.round(value * 1000))) * 1_000_000n, format: 'decimal' }),
    ),
    sumQuantity: fixed([quantity, quantity], (a, b) => formatQuantity(addQuantities(a, b))),
    subtractQuantity: fixed([quantity, quantity], (a, b) =>
      formatQuantity(addQuantities(a, { ...b, nanos: -b.nanos })),
    ),
  };
}
