import type { PolicyKind } from '../api/kind.ts';
import { isGlob, matchesAnyGlob } from '../kube/glob.ts';
import { objectAt } from '../kube/json.ts';
import { annotationOf } from '../kube/object.ts';
import type { Finding } from '../report/finding.ts';
import { closestWord, quoteValue } from '../report/wording.ts';
import { findingIn, type Manifest } from '../source/document.ts';
import { parseManifest } from '../source/parse-manifest.ts';

export interface Standing {
  readonly layer: 'platform' | 'repo' | 'app';
  /** Only the governing layer may loosen rules or state facts and defaults. The others add constraints. */
  readonly governing: boolean;
}

/** Globs from the `presync.dev/for-*` annotations. Absent means all. */
export interface PolicyScope {
  readonly clusters?: readonly string[];
  readonly projects?: readonly string[];
  readonly namespaces?: readonly string[];
}

export interface PolicyObject<T = unknown> extends Standing {
  readonly type: PolicyKind<T>;
  /** As it was written. */
  readonly manifest: Manifest;
  /** As its schema parsed it. */
  readonly value: T;
  readonly scope: PolicyScope;
}

const SCOPE_PREFIX = 'presync.dev/for-';
const DIMENSIONS = ['clusters', 'projects', 'namespaces'] as const;

export function scopePath(dimension: keyof PolicyScope): string[] {
  return ['metadata', 'annotations', SCOPE_PREFIX + dimension];
}

function globsOf(manifest: Manifest, dimension: keyof PolicyScope): string[] | undefined {
  return annotationOf(manifest.value, SCOPE_PREFIX + dimension)
    ?.split(',')
    .map((glob) => glob.trim());
}

/** A misspelt or empty annotation would silently widen or switch off the object. */
function scopeFindings(manifest: Manifest): Finding[] {
  const known = DIMENSIONS.map((dimension) => SCOPE_PREFIX + dimension);
  const misspelt = Object.keys(objectAt(manifest.value.metadata, 'annotations') ?? {}).flatMap((key) => {
    const meant = known.includes(key) ? undefined : closestWord(key, known);
    if (!meant) return [];
    const problem = {
      rule: 'input.invalid',
      message: `${key} is not a known annotation.`,
      remedy: `Rename it to ${meant}.`,
    } as const;
    return [findingIn(manifest, ['metadata', 'annotations', key], problem)];
  });
  const malformed = DIMENSIONS.flatMap((dimension) => {
    const bad = globsOf(manifest, dimension)?.find((glob) => !isGlob(glob));
    if (bad === undefined) return [];
    const message = `${quoteValue(bad)} in ${SCOPE_PREFIX}${dimension} is not a name or a glob.`;
    const remedy = 'List names or globs with commas between them, as in "prod,team-*".';
    return [findingIn(manifest, scopePath(dimension), { rule: 'input.invalid', message, remedy })];
  });
  return [...misspelt, ...malformed];
}

export function parsePolicyObject(
  type: PolicyKind,
  manifest: Manifest,
  standing: Standing,
): { readonly object?: PolicyObject; readonly findings: readonly Finding[] } {
  const { value, findings } = parseManifest(type, manifest);
  const badScope = manifest.value.metadata.annotations ? scopeFindings(manifest) : [];
  if (value === undefined || badScope.length > 0) return { findings: [...findings, ...badScope] };
  const [clusters, projects, namespaces] = DIMENSIONS.map((dimension) => globsOf(manifest, dimension));
  return { object: { type, manifest, value, scope: { clusters, projects, namespaces }, ...standing }, findings };
}

/** The one namespace that a policy object names, if its kind has one. */
export function ownNamespace({ type, manifest }: PolicyObject): string | undefined {
  return (type.namespaced && manifest.value.metadata.namespace) || undefined;
}

export function appliesTo(object: PolicyObject, namespace: string): boolean {
  const { namespaces } = object.scope;
  return (ownNamespace(object) ?? namespace) === namespace && (!namespaces || matchesAnyGlob(namespaces, namespace));
}
