import { isList, isObject, type Json, type JsonObject, type Path, valueAt } from '../json.ts';
import { isSopsEncrypted, type KubeObject } from '../object.ts';
import { checkBuiltIn } from './built-in.ts';
import { checkCustomResource } from './crd.ts';
import { isCiphertext } from './formats.ts';
import { checkNames } from './metadata.ts';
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
  /** Whether it runs a later Kubernetes than the built-in schemas describe. */
  readonly newer: boolean;
}

function holdsCiphertext(value: Json | undefined): boolean {
  return isList(value) || isObject(value) ? Object.values(value).some(holdsCiphertext) : isCiphertext(value);
}

/** The host decrypts the object and removes `sops` before the server sees it. */
function survivesDecryption(object: KubeObject, { type, path }: SchemaProblem): boolean {
  if (path[0] === 'sops') return false;
  return type === 'unknown-field' || !holdsCiphertext(valueAt(object, ...path));
}

function checkMetadataOf(object: KubeObject, resource: Path): SchemaProblem[] {
  const path = [...resource, 'metadata'];
  return checkBuiltIn(preparedIndex().metadata, valueAt(object, ...path) ?? {}, path);
}

function checkFields(object: KubeObject, destination: SchemaContext): CheckedObject {
  const builtIn = preparedKind(object.apiVersion, object.kind);
  if (builtIn) return { schema: 'built-in', problems: checkBuiltIn(builtIn, object) };
  const crd = destination.crdOf(object);
  if (!crd) return { schema: 'none', problems: checkMetadataOf(object, []) };
  const { problems, embedded, steps } = checkCustomResource(crd, object);
  return {
    schema: 'crd',
    steps,
    problems: [[], ...embedded].flatMap((path) => checkMetadataOf(object, path)).concat(problems),
  };
}

/** What the API server would refuse in an object under strict field validation, as far as schemas tell. */
export function checkObject(object: KubeObject, destination: SchemaContext): CheckedObject {
  const { schema, steps, problems: ofFields } = checkFields(object, destination);
  const problems = ofFields.concat(
    checkNames(object, { unknownKind: schema === 'none', newerCluster: destination.newer }),
  );
  if (problems.length === 0 || !isSopsEncrypted(object)) return { schema, steps, problems };
  return { schema, steps, problems: problems.filter((problem) => survivesDecryption(object, problem)) };
}
