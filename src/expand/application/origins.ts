import { once } from '../../api/kind.ts';
import { type Path, valueAt } from '../../kube/json.ts';
import type { KubeObject } from '../../kube/object.ts';
import type { Config } from '../../policy/config-checks.ts';
import type { Manifest } from '../../source/document.ts';
import type { Origin, Resource } from '../../source/resource.ts';
import { type Draft, type DraftObject, settle, traceOf } from '../draft.ts';
import { PLATFORM } from './blueprint.ts';

/** The documents that an expansion draws on. */
export interface Sources {
  readonly manifest: Manifest;
  /** In merge order. */
  readonly configs: readonly Config[];
}

function isSet(manifest: Manifest, path: Path): boolean {
  return (valueAt(manifest.value, ...path) ?? undefined) !== undefined;
}

function platformOrigin({ configs }: Sources, setting: Path, rest: Path): Origin | undefined {
  const path = ['spec', 'application', ...setting];
  const config = configs.findLast(({ manifest }) => isSet(manifest, [...path, ...rest]));
  return config && { by: 'platform default', written: { document: config.manifest, path: [...path, ...rest] } };
}

/** Who set a field of the source: its author, the platform's defaults, or nobody. */
export function sourceOrigin(sources: Sources, path: Path): Origin {
  const { manifest } = sources;
  if (isSet(manifest, path)) return { by: 'user', written: { document: manifest, path }, setting: path };
  const inherited = path[0] === 'spec' ? platformOrigin(sources, ['defaults'], path.slice(1)) : undefined;
  return { by: 'built-in default', ...inherited, setting: path };
}

function originOf(sources: Sources, draft: Draft, path: Path): Origin {
  const { field, rest = [] } = traceOf(draft, path) ?? {};
  if (!field) return { by: 'built-in default' };
  const find = (at: Path): Origin | undefined =>
    at[0] === PLATFORM ? platformOrigin(sources, at.slice(1), []) : sourceOrigin(sources, at);
  const exact = find([...field, ...rest]);
  // A list item that was translated rather than copied has other members than its source, and stands for all of them.
  const isTranslated = !exact?.written && field.some((step) => typeof step === 'number');
  return (isTranslated ? find(field) : exact) ?? { by: 'built-in default' };
}

/** Few objects are ever asked for an origin, so a draft is built again for that, and not kept. */
export function resourcesOf<Plan>(
  builders: readonly ((blueprint: Plan) => DraftObject | undefined)[],
  blueprint: Plan,
  sources: Sources,
): Resource[] {
  return builders.flatMap((build): Resource | [] => {
    const object = settle(build(blueprint)) as KubeObject | undefined;
    if (!object) return [];
    const draft = once(() => build(blueprint));
    return { object, manifest: sources.manifest, origin: (path) => originOf(sources, draft(), path) };
  });
}
