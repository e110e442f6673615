import type { IdentitySpec } from '../../api/application.ts';
import type { ApplicationSettings } from '../../api/application-settings.ts';
import type { JsonObject, Path } from '../../kube/json.ts';
import { type Draft, type DraftObject, traced, unlessEmpty } from '../draft.ts';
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

/** Starts the mark of a value that comes from the platform's settings. Any other mark is a path of the source. */
export const PLATFORM = 'platform';

export function fromSpec(field: Path | undefined, value: Draft): Draft {
  return field ? traced(['spec', ...field], value) : value;
}

export function fromPlatform(setting: Path, value: Draft): Draft {
  return traced([PLATFORM, ...setting], value);
}

/** Each member with its own mark, for a map that is merged with another. */
export function eachFrom(mark: typeof fromSpec | typeof fromPlatform, field: Path, map: JsonObject = {}): DraftObject {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, mark([...field, key], value)]));
}

/** A Deployment's selector is immutable, so this must never change. */
export function selectorOf({ name }: Blueprint<unknown>): JsonObject {
  return { app: name };
}

export function metadataOf(
  blueprint: Blueprint<unknown>,
  more: { labels?: DraftObject; annotations?: DraftObject } = {},
): Draft {
  const { name, namespace } = blueprint;
  const labels = { ...blueprint.labels, ...more.labels };
  const annotations = unlessEmpty({ ...blueprint.annotations, ...more.annotations });
  return traced(['metadata'], { name, namespace, labels, annotations });
}
