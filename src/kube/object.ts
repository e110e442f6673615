import { compareText, isObject, type Json, type JsonObject, stringAt } from './json.ts';
import { quietly } from './unknown-reads.ts';

export interface ObjectMeta extends JsonObject {
  /** Absent only beside `generateName`, which Argo CD hooks use. */
  readonly name?: string;
  readonly namespace?: string;
}

export interface KubeObject extends JsonObject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: ObjectMeta;
}

/** A kind, whatever its version. The core group is `''`. */
export interface GroupKind {
  readonly group: string;
  readonly kind: string;
}

export interface ObjectRef {
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace?: string;
  readonly name: string;
}

export function groupOf(apiVersion: string): string {
  const slash = apiVersion.indexOf('/');
  return slash < 0 ? '' : apiVersion.slice(0, slash);
}

export function versionOf(apiVersion: string): string {
  return apiVersion.slice(apiVersion.indexOf('/') + 1);
}

type Typed = Pick<ObjectRef, 'apiVersion' | 'kind'>;

export function groupKindOf(object: Typed): GroupKind {
  return { group: groupOf(object.apiVersion), kind: object.kind };
}

/** Kind names repeat across groups, so a kind alone never identifies a type. */
export function isKind(object: Typed, type: GroupKind): boolean {
  return object.kind === type.kind && groupOf(object.apiVersion) === type.group;
}

/** `Deployment.apps`, or `Pod` in the core group. */
export function kindKey(type: GroupKind): string {
  return type.group === '' ? type.kind : `${type.kind}.${type.group}`;
}

export function nameOf(object: KubeObject): string {
  return object.metadata.name ?? stringAt(object.metadata, 'generateName') ?? '';
}

export function refOf(object: KubeObject): ObjectRef {
  const { apiVersion, kind, metadata } = object;
  return quietly(() => ({
    apiVersion,
    kind,
    ...(metadata.namespace && { namespace: metadata.namespace }),
    name: nameOf(object),
  }));
}

/** Equal for two objects that the API server takes for the same one. */
export function identityKey(type: GroupKind, namespace: string | undefined, name: string): string {
  return `${kindKey(type)}/${namespace ?? ''}/${name}`;
}

export function identityOf(object: KubeObject): string {
  return quietly(() => identityKey(groupKindOf(object), object.metadata.namespace, nameOf(object)));
}

/** `Deployment shop/orders`. */
export function describeRef(ref: ObjectRef): string {
  return `${ref.kind} ${ref.namespace ? `${ref.namespace}/` : ''}${ref.name}`;
}

export function describeObject(object: KubeObject): string {
  return describeRef(refOf(object));
}

/** Nothing that a map inherits is text. */
function textIn(map: Json | undefined, key: string): string | undefined {
  const value = isObject(map) ? map[key] : undefined;
  return typeof value === 'string' ? value : undefined;
}

export function labelOf(object: KubeObject, key: string): string | undefined {
  return textIn(object.metadata.labels, key);
}

export function annotationOf(object: KubeObject, key: string): string | undefined {
  return textIn(object.metadata.annotations, key);
}

/** Only the API server gives a uid. An object without one, such as another render's, may be yet to come. */
export function isStored(object: KubeObject): boolean {
  return stringAt(object.metadata, 'uid') !== undefined;
}

/** SOPS signs the whole object, so any change to one makes it undecryptable. */
export function isSopsEncrypted(object: JsonObject): boolean {
  return isObject(object.sops) && object.sops.mac !== undefined;
}

export function compareIdentities(a: KubeObject, b: KubeObject): number {
  return (
    compareText(a.metadata.namespace ?? '', b.metadata.namespace ?? '') ||
    compareText(a.kind, b.kind) ||
    compareText(nameOf(a), nameOf(b)) ||
    compareText(a.apiVersion, b.apiVersion)
  );
}
