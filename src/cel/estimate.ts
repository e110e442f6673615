import { times, traversal } from './cost.ts';
import type { Overload } from './library/index.ts';
import type { CelType } from './types.ts';

/** What is known of a part of an expression without running it. */
export interface Estimate {
  readonly type: CelType;
  readonly cost: number;
  /** The greatest length of its value. */
  readonly size: number;
  /** It is reached from an input by fields and items alone. The server looks up only such lengths in the schema. */
  readonly isField?: boolean;
}

export function sumOf(estimates: readonly Estimate[]): number {
  return estimates.reduce((sum, { cost }) => sum + cost, 0);
}

/** A field, an item or a key of `holder` that has this type. */
export function itemOf({ isField }: Estimate, type: CelType): Estimate {
  return { type, cost: 0, size: isField ? (type.size ?? 0) : 0, isField };
}

const SCALARS = ['bool', 'int', 'uint', 'double', 'timestamp', 'duration'];
const NO_LONGER = ['.lowerAscii', '.upperAscii', '.substring', '.trim', '.find', '.findAll', 'dyn'];
const LIST_READERS = ['.indexOf', '.lastIndexOf', '.isSorted', '.sum', '.min', '.max'];
const VALIDATION_COST_PER_TRAVERSAL = 32;

function joinedSize(list: Estimate, separator: number): number {
  return (
    times(list.size, list.isField ? (list.type.item?.size ?? 0) : 0) + times(Math.max(list.size - 1, 0), separator)
  );
}

function sizeOfResult(name: string, { params, result }: Overload, [first, second, third]: readonly Estimate[]): number {
  if (SCALARS.includes(result.name)) return 1;
  if (!first) return 0;
  if (name === '+') return first.size + (second?.size ?? 0);
  if (name === '.join') return joinedSize(first, second?.size ?? 0);
  // The server does not know how long the text of a number is.
  if (name === 'string' && SCALARS.includes(params[0]?.name ?? '')) return Infinity;
  return NO_LONGER.includes(name) || (name === '.split' && !third) ? first.size : 0;
}

/** The server's estimate is its price at run time for the longest arguments, but for these few. */
function costOfCall(name: string, { cost }: Overload, [first, second]: readonly Estimate[]): number {
  const [a, b] = [first?.size ?? 0, second?.size ?? 0];
  if (name === '.startsWith' || name === '.endsWith') return traversal(b);
  if (name === '.validate') return VALIDATION_COST_PER_TRAVERSAL * traversal(b);
  if (name === '.join' && first) return traversal(joinedSize(first, b));
  if (LIST_READERS.includes(name) && first?.type.name === 'list')
    return times(a, 1 + traversal(itemOf(first, first.type.item ?? first.type).size));
  return cost ? cost(a, b) : 1;
}

export function estimateCall(
  name: string,
  overload: Overload,
  args: readonly Estimate[],
): Pick<Estimate, 'cost' | 'size'> {
  return { cost: costOfCall(name, overload, args), size: sizeOfResult(name, overload, args) };
}
