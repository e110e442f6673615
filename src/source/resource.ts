import { formatPath, type Path } from '../kube/json.ts';
import { type KubeObject, type ObjectRef, refOf } from '../kube/object.ts';
import type { Finding, Problem } from '../report/finding.ts';
import { type Document, type Manifest, sourceOf } from './document.ts';

/** Where one value of the output came from. */
export interface Origin {
  readonly by: 'user' | 'platform default' | 'built-in default' | 'profile' | 'patch' | 'katalog';
  /** Where it was written. Built-in values have no such place. */
  readonly written?: { readonly document: Document; readonly path: Path };
  /** The field of the resource's manifest that sets or would override it. */
  readonly setting?: Path;
  /** A profile's name, for instance. */
  readonly detail?: string;
}

/** An object on its way to the output. */
export interface Resource {
  /** As the cluster will see it: a namespace if its kind has one, and none otherwise. */
  readonly object: KubeObject;
  /** What is written out instead, where the user's text must not change although `object` differs from it. */
  readonly verbatim?: KubeObject;
  /** The short source that it was generated from, or the plain manifest itself. */
  readonly manifest: Manifest;
  /** It is not in the output: a controller will make it, as from a HelmRelease. */
  readonly implied?: true;
  /** The HelmRelease that implies it. */
  readonly release?: Resource;
  /** Its source was refused for values that the API server would refuse too, which need not be said twice. */
  readonly refused?: true;
  origin(path: Path): Origin;
}

/** An object that cannot be rendered. Its finding stands unless the app or the cluster supplies it. */
export interface ExpectedObject {
  readonly ref: ObjectRef;
  /** The label that it would have, by which an earlier render of it is known. */
  readonly ownerLabel: readonly [key: string, value: string];
  readonly finding: Finding;
}

export function plainResource(manifest: Manifest): Resource {
  return {
    object: manifest.value,
    manifest,
    origin: (path) => ({ by: 'user', written: { document: manifest, path }, setting: path }),
  };
}

/** A finding about a field of the output, placed at the line that the user must edit. */
export function findingAt(resource: Resource, path: Path, problem: Problem & Partial<Finding>): Finding {
  const { manifest } = resource;
  const { written } = resource.origin(path);
  const isOwn = written?.document === manifest;
  const position = manifest.locate(isOwn ? written.path : []);
  const related = problem.related ?? (written && !isOwn ? sourceOf(written.document, written.path) : position.related);
  return {
    ...problem,
    object: refOf(resource.object),
    ...(path.length > 0 && { field: formatPath(path) }),
    source: position.source,
    ...(related && { related }),
  };
}

/** What a remedy should tell the user to set, in order to change `path` of the output. */
export function fieldToEdit(resource: Resource, path: Path): string {
  const { setting, written } = resource.origin(path);
  if (setting) return resource.manifest.locate(setting).setting ?? formatPath(setting);
  const maker = written ? sourceOf(written.document, written.path).file : resource.manifest.value.kind;
  return `${formatPath(path)} of the ${resource.object.kind} that ${maker} generates`;
}
