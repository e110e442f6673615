import { type Path, startsWithPath, valueAt } from '../../kube/json.ts';
import type { Config } from '../../policy/config-checks.ts';
import type { Manifest } from '../../source/document.ts';
import type { Origin, Resource } from '../../source/resource.ts';
import type { GeneratedObject, Link } from './blueprint.ts';

/** The documents that an expansion draws on. */
export interface Sources {
  readonly manifest: Manifest;
  /** In merge order. */
  readonly configs: readonly Config[];
}

const METADATA: Link = { output: ['metadata'], from: 'source', path: ['metadata'] };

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

/** A list item that was translated rather than copied has other members than its source, and stands for all of them. */
function narrowed(link: Link, rest: Path, find: (path: Path) => Origin | undefined): Origin | undefined {
  const exact = find([...link.path, ...rest]);
  return exact?.written || !link.path.some((step) => typeof step === 'number') ? exact : find(link.path);
}

function originOf(sources: Sources, links: readonly Link[], path: Path): Origin {
  const [link] = links
    .filter(({ output }) => startsWithPath(path, output))
    .sort((a, b) => b.output.length - a.output.length);
  const find = (at: Path): Origin | undefined =>
    link?.from === 'source' ? sourceOrigin(sources, at) : platformOrigin(sources, at, []);
  return (link && narrowed(link, path.slice(link.output.length), find)) ?? { by: 'built-in default' };
}

function resourceOf({ object, links }: GeneratedObject, sources: Sources): Resource {
  let known: readonly Link[] | undefined;
  return {
    object,
    manifest: sources.manifest,
    origin(path) {
      known ??= [METADATA, ...links()];
      return originOf(sources, known, path);
    },
  };
}

export function resourcesOf(parts: readonly (GeneratedObject | undefined)[], sources: Sources): Resource[] {
  return parts.filter((part) => part !== undefined).map((part) => resourceOf(part, sources));
}
