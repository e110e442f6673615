import type { IdentitySpec } from '../../api/application.ts';
import type { ApplicationSettings } from '../../api/application-settings.ts';
import type { JsonObject, Path } from '../../kube/json.ts';
import type { KubeObject, ObjectMeta } from '../../kube/object.ts';
import type { AzureIdentity } from './onboarding.ts';
import type { EffectiveSpec } from './spec.ts';

export const NAME_LABEL = 'app.kubernetes.io/name';

/** All that a builder may know. */
export interface Blueprint<Spec = EffectiveSpec> {
  readonly name: string;
  readonly namespace: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly annotations: Readonly<Record<string, string>>;
  readonly spec: Spec;
  readonly platform: ApplicationSettings;
  /** Absent where there is no Azure. */
  readonly identity?: AzureIdentity;
}

export type IdentityBlueprint = Blueprint<IdentitySpec>;

/** Says that an output path, and all below it, comes from a path of the source or of the platform's settings. */
export interface Link {
  readonly output: Path;
  readonly from: 'source' | 'platform';
  readonly path: Path;
}

export interface GeneratedObject {
  readonly object: KubeObject;
  /** Asked for only when something has to be located. */
  readonly links: () => readonly Link[];
}

export function fromSpec(output: Path, ...path: Path): Link {
  return { output, from: 'source', path: ['spec', ...path] };
}

export function fromPlatform(output: Path, ...path: Path): Link {
  return { output, from: 'platform', path };
}

/** A Deployment's selector is immutable, so this must never change. */
export function selectorOf({ name }: Blueprint<unknown>): JsonObject {
  return { app: name };
}

export function metadataOf(blueprint: Blueprint<unknown>, more?: JsonObject): ObjectMeta {
  const { name, namespace, labels } = blueprint;
  const annotations = more ? { ...blueprint.annotations, ...more } : blueprint.annotations;
  return { name, namespace, labels, annotations: Object.keys(annotations).length > 0 ? annotations : undefined };
}
