import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

export type ScalarType =
  'base64' | 'time' | 'any' | 'string' | 'boolean' | 'int32' | 'int64' | 'double' | 'quantity' | 'int-or-string';

export interface StructType {
  /** Without its API version: `PodSpec`. */
  readonly name: string;
  readonly fields: Readonly<Record<string, FieldType>>;
}

/** A number is a position in the kind's `structs`. */
export type FieldType = ScalarType | number | { readonly list: FieldType } | { readonly map: FieldType };

/** A built-in kind as the build writes it: the structs that it reaches, its own first. */
export interface PreparedKind {
  readonly structs: readonly StructType[];
}

export interface PreparedIndex {
  /** Such as `1.34`. */
  readonly kubernetes: string;
  /** The kinds of each `apiVersion`. */
  readonly kinds: Readonly<Record<string, readonly string[]>>;
  readonly metadata: PreparedKind;
}

export function preparedName(apiVersion: string, kind: string): string {
  return `${apiVersion.replace('/', '_')}_${kind}`;
}

let folder: string | undefined;
let index: PreparedIndex | undefined;
/** By `apiVersion`, then kind. */
const loaded = new Map<string, Map<string, PreparedKind>>();

function findFolder(): string {
  // Resolving an import alias loads Node's ES module resolver, which takes longer than checking an app.
  const besideBundle = join(import.meta.dirname, 'schemas');
  return existsSync(besideBundle) ? besideBundle : dirname(createRequire(import.meta.url).resolve('#schemas/index'));
}

function load<T>(name: string): T {
  folder ??= findFolder();
  return JSON.parse(readFileSync(`${folder}/${name}.json`, 'utf8'));
}

export function preparedIndex(): PreparedIndex {
  index ??= load<PreparedIndex>('index');
  return index;
}

export function preparedKind(apiVersion: string, kind: string): PreparedKind | undefined {
  const known = loaded.get(apiVersion)?.get(kind);
  if (known) return known;
  const { kinds } = preparedIndex();
  if (!Object.hasOwn(kinds, apiVersion) || !kinds[apiVersion]?.includes(kind)) return undefined;
  const prepared = load<PreparedKind>(preparedName(apiVersion, kind));
  loaded.set(apiVersion, (loaded.get(apiVersion) ?? new Map()).set(kind, prepared));
  return prepared;
}
