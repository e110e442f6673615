/** The number `0.digits` times ten to the power of `point`. Zero has no digits. */
interface Decimal {
  readonly digits: string;
  readonly point: number;
}

function normalised(digits: string, point: number): Decimal {
  let end = digits.length;
  while (digits[end - 1] === '0') end--;
  return { digits: digits.slice(0, end), point: end === 0 ? 0 : point };
}

function shortest(magnitude: number): Decimal {
  const [mantissa = '', exponent = '0'] = magnitude.toExponential().split('e');
  return normalised(mantissa.replace('.', ''), Number(exponent) + 1);
}

function exact(magnitude: number): Decimal {
  let whole = magnitude;
  let doublings = 0;
  for (; !Number.isInteger(whole); doublings++) whole *= 2;
  const digits = String(BigInt(whole) * 5n ** BigInt(doublings));
  return normalised(digits, digits.length - doublings);
}

/** Go rounds a tie to even, where `toFixed` rounds it up. */
function rounded(decimal: Decimal, count: number): Decimal {
  const { digits, point } = decimal;
  if (count >= digits.length) return decimal;
  if (count < 0) return normalised('', 0);
  const kept = BigInt(digits.slice(0, count));
  const rest = digits.slice(count);
  const up = rest === '5' ? kept % 2n === 1n : rest > '5';
  const result = String(up ? kept + 1n : kept);
  return normalised(result, point + result.length - count);
}

function withExponent({ digits, point }: Decimal, decimals: number): string {
  const exponent = digits === '' ? 0 : point - 1;
  const fraction = decimals > 0 ? `.${digits.slice(1).padEnd(decimals, '0')}` : '';
  return `${digits[0] ?? '0'}${fraction}e${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`;
}

function withPoint({ digits, point }: Decimal, decimals: number): string {
  const whole = point > 0 ? digits.slice(0, point).padEnd(point, '0') : '0';
  const fraction = point < 0 ? '0'.repeat(-point) + digits : digits.slice(point);
  return decimals > 0 ? `${whole}.${fraction.padEnd(decimals, '0')}` : whole;
}

function general(magnitude: number, precision: number | undefined): string {
  const significant = Math.max(precision ?? 6, 1);
  const decimal = precision === undefined ? shortest(magnitude) : rounded(exact(magnitude), significant);
  const exponent = decimal.point - 1;
  if (exponent < -4 || exponent >= significant) return withExponent(decimal, decimal.digits.length - 1);
  return withPoint(decimal, decimal.digits.length - decimal.point);
}

/** Go's `%e`, `%f` and `%g`. */
export function formatFloat(value: number, style: 'e' | 'f' | 'g', precision?: number): string {
  if (Number.isNaN(value)) return 'NaN';
  if (!Number.isFinite(value)) return value > 0 ? '+Inf' : '-Inf';
  if (value < 0 || Object.is(value, -0)) return `-${formatFloat(-value, style, precision)}`;
  if (style === 'g') return general(value, precision);
  const decimals = precision ?? 6;
  const decimal = exact(value);
  if (style === 'e') return withExponent(rounded(decimal, decimals + 1), decimals);
  return withPoint(rounded(decimal, decimal.point + decimals), decimals);
}
