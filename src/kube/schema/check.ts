import { type JsonObject, type Path, valueAt } from '../json.ts';
import { isSopsEncrypted, type KubeObject } from '../object.ts';
import { pathsOfUnknown } from '../unknown.ts';
import { unknownTestOf } from '../unknown-reads.ts';
import type { KindChecks } from '../validation/checks.ts';
import { checkDecoding } from '../validation/decoding.ts';
import { validate } from '../validation/index.ts';
import { checkCustomResource } from './crd.ts';
import { preparedIndex, preparedKind } from './prepared.ts';
import type { SchemaProblem } from './problem.ts';

export interface CheckedObject {
  /** With `none`, only the metadata was checked. */
  readonly schema: 'built-in' | 'crd' | 'none';
  readonly problems: readonly SchemaProblem[];
  /** The work that a CRD took, which its author decides. */
  readonly steps?: number;
}

export interface SchemaContext {
  readonly crdOf: (object: KubeObject) => JsonObject | undefined;
  /** The custom resource that it updates, if that is known. */
  readonly old?: (crd: JsonObject) => KubeObject | undefined;
  /** From `checksFor`. */
  readonly checks: KindChecks;
}

/** The host decrypts the object and removes `sops`, and fills in its variables, before the server sees it. */
function isCertain(object: KubeObject, { type, path }: SchemaProblem): boolean {
  if (path[0] === 'sops' && isSopsEncrypted(object)) return false;
  const isUnknown = unknownTestOf(object);
  if (!isUnknown) return true;
  // The other field of a conflict may be unknown.
  if (type === 'conflict' || path.some(isUnknown)) return false;
  if (type === 'unknown-field') return true;
  const isBelowUnknown = path.some((_, depth) => isUnknown(valueAt(object, ...path.slice(0, depth))));
  return !isBelowUnknown && pathsOfUnknown(valueAt(object, ...path), isUnknown).length === 0;
}

function checkMetadataOf(object: KubeObject, resource: Path): SchemaProblem[] {
  const path = [...resource, 'metadata'];
  return checkDecoding(preparedIndex().metadata, valueAt(object, ...path) ?? {}, path);
}

function checkFields(object: KubeObject, destination: SchemaContext): CheckedObject {
  const builtIn = preparedKind(object.apiVersion, object.kind);
  if (builtIn) return { schema: 'built-in', problems: checkDecoding(builtIn, object) };
  const crd = destination.crdOf(object);
  if (!crd) return { schema: 'none', problems: checkMetadataOf(object, []) };
  const { problems, embedded, steps } = checkCustomResource(crd, object, destination.old?.(crd));
  return {
    schema: 'crd',
    steps,
    problems: [[], ...embedded].flatMap((path) => checkMetadataOf(object, path)).concat(problems),
  };
}

/** What the API server would refuse in an object under strict field validation. */
export function checkObject(object: KubeObject, destination: SchemaContext): CheckedObject {
  const { schema, steps, problems: ofFields } = checkFields(object, destination);
  const check = schema === 'built-in' ? destination.checks[object.kind] : undefined;
  const problems = ofFields.concat(validate(object, { check, hasSchema: schema !== 'none', decoding: ofFields }));
  return { schema, steps, problems: problems.filter((problem) => isCertain(object, problem)) };
}
