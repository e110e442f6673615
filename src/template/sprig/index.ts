import { builtinFunctions } from '../builtins.ts';
import { fail, needsRuntime } from '../failure.ts';
import { decodeJson, encodeJson } from '../json.ts';
import {
  anything,
  type FunctionTable,
  fixed,
  type Parameter,
  type TemplateFunction,
  variadic,
  whole,
} from '../signature.ts';
import { isMap, isNil, isNumeric, isSlice, isTruthy, numberOf, toJson, type Value } from '../values.ts';
import { each, string, untyped } from './arguments.ts';
import { collectionFunctions } from './collections.ts';
import { patternFunctions } from './patterns.ts';
import { stringFunctions } from './strings.ts';

/** The rest of Sprig 3.3: what needs the clock or randomness, and what is seldom used. */
const NOT_COMPUTED = `abbrev abbrevboth add1f addf adler32sum ago b32dec b32enc bcrypt biggest buildCustomCert
  camelcase ceil chunk date dateInZone dateModify date_in_zone date_modify decryptAES deepEqual derivePassword divf
  duration durationRound encryptAES floor genCA genCAWithKey genPrivateKey genSelfSignedCert
  genSelfSignedCertWithKey genSignedCert genSignedCertWithKey hello htmlDate htmlDateInZone htpasswd initials isAbs
  maxf minf mulf mustAppend mustChunk mustCompact mustDateModify mustDeepCopy mustFirst mustFromJson mustHas
  mustInitial mustLast mustMerge mustMergeOverwrite mustPrepend mustPush mustRegexFind mustRegexFindAll
  mustRegexMatch mustRegexReplaceAll mustRegexReplaceAllLiteral mustRegexSplit mustRest mustReverse mustSlice
  mustToDate mustToJson mustToPrettyJson mustToRawJson mustUniq mustWithout must_date_modify now osBase osClean
  osDir osExt osIsAbs plural randAlpha randAlphaNum randAscii randBytes randInt randNumeric round semver
  semverCompare seq shuffle subf swapcase toDate toDecimal trimall tuple typeIs typeIsLike typeOf unixEpoch
  untilStep untitle urlJoin urlParse uuidv4 wrap wrapWith`;

/** Sprig takes what is no whole number for 0. */
const whole64: Parameter<bigint> = (value) => {
  const number = typeof value === 'boolean' ? BigInt(value) : numberOf(value);
  if (typeof number === 'bigint') return number;
  const isWhole = Number.isInteger(number) || (isNumeric(value) && Number.isFinite(value));
  return isWhole ? BigInt(Math.trunc(number ?? 0)) : 0n;
};

function folding(combine: (a: bigint, b: bigint) => bigint): TemplateFunction {
  return variadic(whole64, whole64, (first, rest) => rest.reduce((a, b) => BigInt.asIntN(64, combine(a, b)), first));
}

function nonZero(divisor: bigint): bigint {
  return divisor === 0n ? fail('division by zero') : divisor;
}

function kindOf(value: Value): string {
  if (isNil(value)) return 'invalid';
  if (isSlice(value) || isMap(value)) return isMap(value) ? 'map' : 'slice';
  return typeof value === 'string'
    ? 'string'
    : typeof value === 'boolean'
      ? 'bool'
      : typeof value === 'number'
        ? 'float64'
        : 'int';
}

/** Lays out compact JSON with two spaces a level. */
function indentJson(compact: string): string {
  let margin = '\n';
  return compact.replace(/"(?:[^"\\]|\\.)*"|\{\}|\[\]|[{}[\],:]/g, (token) => {
    if (token === '{' || token === '[') margin += '  ';
    if (token === '}' || token === ']') margin = margin.slice(0, -2);
    if (token.length > 1) return token;
    return token === ':' ? ': ' : '}]'.includes(token) ? margin + token : token + margin;
  });
}

function scalarFunctions(): FunctionTable {
  const integer = fixed([whole64], (value) => value);
  return {
    default: variadic(anything, anything, (fallback, [value]) => (isTruthy(value) ? value : fallback)),
    empty: fixed([anything], (value) => !isTruthy(value)),
    coalesce: each(anything, (args) => args.find(isTruthy)),
    all: each(anything, (args) => args.every(isTruthy)),
    any: each(anything, (args) => args.some(isTruthy)),
    ternary: fixed([anything, anything, anything], (yes, no, test) =>
      typeof test === 'boolean' ? (test ? yes : no) : fail('its last argument must be true or false'),
    ),
    fail: fixed([string], fail),
    kindOf: fixed([anything], kindOf),
    kindIs: fixed([string, anything], (kind, value) => kindOf(value) === kind),
    toJson: fixed([whole], encodeJson),
    toPrettyJson: fixed([whole], (value) => indentJson(encodeJson(value))),
    toRawJson: fixed([whole], (value) =>
      encodeJson(value).replace(/\\(?:u00(3[ce]|26)|.)/g, (kept, code?: string) =>
        code ? Buffer.from(code, 'hex').toString() : kept,
      ),
    ),
    fromJson: fixed([string], (source) => untyped(toJson(decodeJson(source)))),
    int: integer,
    int64: integer,
    atoi: fixed([string], (value) => (/^[+-]?\d{1,18}$/.test(value) ? BigInt(value) : 0n)),
    float64: fixed([anything], (value) => Number(typeof value === 'boolean' ? value : (numberOf(value) ?? 0))),
    add: folding((a, b) => a + b),
    add1: fixed([whole64], (value) => value + 1n),
    sub: fixed([whole64, whole64], (a, b) => a - b),
    mul: folding((a, b) => a * b),
    div: fixed([whole64, whole64], (a, b) => a / nonZero(b)),
    mod: fixed([whole64, whole64], (a, b) => a % nonZero(b)),
    max: folding((a, b) => (a - b > 0n ? a : b)),
    min: folding((a, b) => (a - b < 0n ? a : b)),
  };
}

/** Go's functions and Sprig's. One that presync does not compute stops the evaluation when it is called. */
export function sprigFunctions(): Map<string, TemplateFunction> {
  const tables = [builtinFunctions(), scalarFunctions(), stringFunctions(), patternFunctions(), collectionFunctions()];
  const functions = new Map(tables.flatMap(Object.entries));
  for (const name of NOT_COMPUTED.split(/\s+/)) {
    // `mustFirst` returns the error with which `first` panics, and either ends the template.
    const plain = functions.get(name.replace(/^must(.)/, (_, initial: string) => initial.toLowerCase()));
    functions.set(name, plain ?? each(anything, () => needsRuntime(`the function ${name}`)));
  }
  return functions;
}
