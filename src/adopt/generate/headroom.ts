import { NANOS_PER_UNIT } from '../../kube/quantity.ts';
import { formatAmount } from '../../rules/quota/amounts.ts';

function stepOf(resource: string): bigint {
  if (resource.endsWith('cpu')) return NANOS_PER_UNIT / 1000n;
  return /(?:memory|storage)$/.test(resource) ? NANOS_PER_UNIT << 20n : NANOS_PER_UNIT;
}

/** An amount and `percent` more, rounded up to a millicore, a mebibyte or a whole number. */
export function withHeadroom(resource: string, nanos: bigint, percent: number): string {
  const step = stepOf(resource);
  const steps = (nanos * BigInt(100 + percent) + 100n * step - 1n) / (100n * step);
  return formatAmount(resource, steps * step);
}
