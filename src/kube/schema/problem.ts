import { formatPath, isList, isObject, type Json, type Path } from '../json.ts';

/** One reason why the API server would refuse an object. */
export interface SchemaProblem {
  /** A `conflict` is with another field. `limit` means that the check was abandoned. */
  readonly type: 'unknown-field' | 'missing-field' | 'wrong-type' | 'invalid-value' | 'conflict' | 'limit';
  /** The field is not allowed where it stands, which is the kind of rule that later releases lift. */
  readonly isForbidden?: true;
  /** The field at fault. For a missing one, where it belongs. */
  readonly path: Path;
  /** Continues a sentence that starts with the field: `is a string, but must be an integer`. */
  readonly message: string;
  /** The known fields or the enum's values, to suggest one from. */
  readonly candidates?: readonly string[];
  /** Where there is more to say than to correct the field. */
  readonly remedy?: string;
  /** What would make it legal on a cluster that is not set up by default: `the feature gate X`. */
  readonly allowedBy?: string;
  /** The server takes the object, and drops the field. */
  readonly isDropped?: true;
  /** Only server-side apply refuses it. */
  readonly onlyServerSide?: true;
  /** An object that exists may be updated in spite of it. */
  readonly onlyIfNew?: true;
  /** It lies in a part of a custom resource that the update leaves as it was, so the server lets it pass. */
  readonly isRatcheted?: true;
  /** The first release that refuses it, such as `1.33`. */
  readonly since?: string;
}

const LONGEST_SHOWN = 80;
const SENSITIVE = /secret|passw|token|credential|private|key$/i;

export function describeProblem(problem: SchemaProblem): string {
  return `${formatPath(problem.path) || 'the object'} ${problem.message}`;
}

function describeType(value: Json): string {
  if (value === null) return 'null';
  if (isList(value)) return 'a list';
  if (isObject(value)) return 'a map';
  if (typeof value === 'bigint' || Number.isInteger(value)) return 'an integer';
  return typeof value === 'number' ? 'a fraction' : `a ${typeof value}`;
}

export function showValue(value: Json): string {
  if (typeof value === 'object') return describeType(value);
  if (typeof value !== 'string') return String(value);
  return JSON.stringify(value.length > LONGEST_SHOWN ? `${value.slice(0, LONGEST_SHOWN)}...` : value);
}

/** Text that may be a credential is left out: by its field's name, or as a URL with a user in it. */
export function showValueAt(path: Path, value: Json): string {
  const field = path.findLast((step) => typeof step === 'string') ?? '';
  const concealed = typeof value === 'string' && (SENSITIVE.test(field) || /:\/\/[^/]*@/.test(value));
  return concealed ? 'a string' : showValue(value);
}

export function unknownField(path: Path, candidates: readonly string[]): SchemaProblem {
  return { type: 'unknown-field', path: [...path], message: 'is not a known field', candidates };
}

export function missingField(path: Path): SchemaProblem {
  return { type: 'missing-field', path: [...path], message: 'is required' };
}

export function wrongType(path: Path, value: Json, expected: string): SchemaProblem {
  return { type: 'wrong-type', path: [...path], message: `is ${describeType(value)}, but must be ${expected}` };
}

export function invalidValue(path: Path, value: Json, demand: string): SchemaProblem {
  return { type: 'invalid-value', path: [...path], message: `is ${showValueAt(path, value)}, but must ${demand}` };
}

export function notInEnum(path: Path, value: Json, allowed: readonly Json[]): SchemaProblem {
  return {
    ...invalidValue(path, value, `be one of ${allowed.slice(0, 30).map(showValue).join(', ')}`),
    candidates: allowed.filter((item) => typeof item === 'string'),
  };
}
