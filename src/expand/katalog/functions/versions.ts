import { characters, type FunctionTable, fixed, type TemplateFunction, text } from '../../../template/signature.ts';
import { compareBytes } from '../../../template/values.ts';

interface Version {
  /** Major, minor and patch, as far as they are given. */
  readonly numbers: readonly number[];
  readonly prerelease: readonly string[];
}

const COMPONENTS = ['major', 'minor', 'patch'];
const VERSION = /^v?((?:\d{1,15}|[xX*])(?:\.(?:\d{1,15}|[xX*])){0,2})(?:-([\dA-Za-z.-]+))?(?:\+[\dA-Za-z.-]+)?$/;
const LONGEST = 512;

function parsePattern(spelling: string): (Version & { readonly hasWildcard: boolean }) | undefined {
  const [, core, prerelease] = (spelling.length <= LONGEST && VERSION.exec(spelling)) || [];
  if (core === undefined) return undefined;
  const parts = core.split('.').map(Number);
  const wildcard = parts.findIndex(Number.isNaN);
  const numbers = wildcard < 0 ? parts : parts.slice(0, wildcard);
  return { numbers, prerelease: prerelease?.split('.') ?? [], hasWildcard: wildcard >= 0 };
}

function parseVersion(spelling: string): Version | undefined {
  const pattern = parsePattern(spelling);
  if (!pattern || pattern.hasWildcard) return undefined;
  return { numbers: COMPONENTS.map((_, index) => pattern.numbers[index] ?? 0), prerelease: pattern.prerelease };
}

function compareIdentifiers(a: string, b: string | undefined): number {
  if (b === undefined) return 1;
  const [isNumber, isOtherNumber] = [/^\d+$/.test(a), /^\d+$/.test(b)];
  if (isNumber && isOtherNumber) return Math.sign(Number(a) - Number(b));
  return Number(isOtherNumber) - Number(isNumber) || compareBytes(a, b);
}

function compareNumbers(a: Version, b: Version, count: number): number {
  const differences = a.numbers.slice(0, count).map((number, index) => Math.sign(number - (b.numbers[index] ?? 0)));
  return differences.find(Boolean) ?? 0;
}

/** Compares only the components that `b` gives, so 1.2.3 equals the pattern 1.2. */
function compare(a: Version, b: Version): number {
  const order = compareNumbers(a, b, b.numbers.length);
  if (order !== 0 || b.numbers.length < COMPONENTS.length) return order;
  if (a.prerelease.length === 0 || b.prerelease.length === 0)
    return Math.sign(b.prerelease.length - a.prerelease.length);
  const orders = a.prerelease.map((identifier, index) => compareIdentifiers(identifier, b.prerelease[index]));
  return orders.find(Boolean) ?? Math.sign(a.prerelease.length - b.prerelease.length);
}

function meets(version: Version, term: string): boolean {
  const operator = /^(?:[<>!=]=|=[<>]|~>|[<>=~^])?/.exec(term)?.[0] ?? '';
  const bound = parsePattern(term.slice(operator.length));
  // A prerelease meets only a bound that names one.
  if (!bound || (version.prerelease.length > 0 && bound.prerelease.length === 0)) return false;
  const order = compare(version, bound);
  if (operator === '!=') return order !== 0;
  if (operator === '^' || operator.startsWith('~')) {
    const held = operator === '^' ? bound.numbers.findIndex(Boolean) + 1 || COMPONENTS.length : 2;
    return order >= 0 && compareNumbers(version, bound, Math.min(held, bound.numbers.length)) === 0;
  }
  return (operator || '=').includes('<=>'.charAt(order + 1));
}

/** Masterminds' syntax: `||` between alternatives, and commas or blanks between bounds that must all hold. */
function satisfies(spelling: string, constraint: string): boolean {
  const version = parseVersion(spelling);
  if (!version || constraint.length > LONGEST) return false;
  return constraint.split('||').some((alternative) =>
    alternative
      .replace(/([^\s,]+)\s+-\s+/g, '>=$1 <=')
      .replace(/([<>=~^])\s+/g, '$1')
      .trim()
      .split(/[\s,]+/)
      .every((term) => meets(version, term)),
  );
}

function bump(spelling: string, component: string): string {
  const position = COMPONENTS.indexOf(component);
  const version = parseVersion(spelling);
  if (!version || position < 0) return spelling;
  return version.numbers.map((number, index) => (index > position ? 0 : number + Number(index === position))).join('.');
}

function component(position: number): TemplateFunction {
  return fixed([text], (spelling) => String(parseVersion(spelling)?.numbers[position] ?? ''));
}

export function versionFunctions(): FunctionTable {
  return {
    semverMajor: component(0),
    semverMinor: component(1),
    semverPatch: component(2),
    semverValid: fixed([text], (spelling) => parseVersion(spelling) !== undefined),
    semverCompare: fixed([characters, characters], (first, second) => {
      const [a, b] = [parseVersion(first), parseVersion(second)];
      return BigInt(a && b ? compare(a, b) : 0);
    }),
    semverBump: fixed([text, text], bump),
    semverConstraint: fixed([text, characters], satisfies),
  };
}
