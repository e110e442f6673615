import { once } from '../../api/kind.ts';
import { compareReleases } from '../../kube/destination.ts';
import { groupKindOf, groupOf, type KubeObject } from '../../kube/object.ts';
import { removedIn } from '../../kube/removed-versions.ts';
import { preparedIndex, preparedKind } from '../../kube/schema/prepared.ts';
import type { Finding } from '../../report/finding.ts';
import { closestWord, listed } from '../../report/wording.ts';
import { findingAt, type Resource } from '../../source/resource.ts';
import { definitionExtent } from '../../state/extent.ts';
import type { Extent } from '../../state/world.ts';
import type { App, AppRule, Facts, Outcome } from '../rule.ts';
import { uncheckedByNamespace } from '../unchecked.ts';
import { anyDefinitionOf, bringsCrdFor, definitionOf } from './definitions.ts';

const MOST_NAMED = 10;

/** `extensions` has no kinds left, but old manifests still name it. */
const builtInGroups = once(() => new Set(['extensions', ...Object.keys(preparedIndex().kinds).map(groupOf)]));

function isBuiltInGroup(group: string): boolean {
  return builtInGroups().has(group);
}

/** What to ask state for, if the object is a custom resource whose CRD is in neither the app nor policy. */
export function missingDefinition(object: KubeObject, app: App): Extent[] {
  const type = groupKindOf(object);
  return isBuiltInGroup(type.group) || definitionOf(object, app) ? [] : [definitionExtent(type)];
}

export function listKinds(objects: readonly KubeObject[]): string {
  const kinds = [...new Set(objects.map(({ kind }) => kind))].sort();
  return listed(
    kinds.length > MOST_NAMED ? [...kinds.slice(0, MOST_NAMED), `${kinds.length - MOST_NAMED} more`] : kinds,
  );
}

/** The kinds of each `apiVersion`. None listed means that they are not known. */
type Served = ReadonlyMap<string, readonly string[]>;

function servedBy(apiVersions: readonly string[]): Served {
  const served = new Map<string, string[]>();
  for (const entry of apiVersions) {
    const [, apiVersion = entry, kind] = /^(.+)\/([A-Z][^/]*)$/.exec(entry) ?? [];
    const kinds = served.get(apiVersion) ?? [];
    served.set(apiVersion, kind ? [...kinds, kind] : kinds);
  }
  return served;
}

function unserved(resource: Resource, served: Served, server: string): Finding {
  const { apiVersion, kind } = resource.object;
  const elsewhere = [...served].filter(([, kinds]) => kinds.includes(kind)).map(([version]) => version);
  const sameGroup = elsewhere.filter((version) => groupOf(version) === groupOf(apiVersion));
  const versions = sameGroup.length > 0 ? sameGroup : elsewhere;
  const meant = closestWord(kind, served.get(apiVersion) ?? []);
  const otherwise = meant ? `Write kind: ${meant}.` : 'Correct apiVersion and kind, or install the CRD first.';
  return findingAt(resource, [meant && versions.length === 0 ? 'kind' : 'apiVersion'], {
    rule: 'output.unknown-kind',
    message: `${server} does not serve ${kind} in ${apiVersion}.`,
    remedy: versions.length > 0 ? `Use ${listed(versions, 'or')}, and check that the fields suit it.` : otherwise,
  });
}

function builtInVersions(): Served {
  return new Map(Object.entries(preparedIndex().kinds));
}

function removed(resource: Resource, release: string, isCertain: boolean): Finding {
  const { apiVersion, kind } = resource.object;
  const successor = [...builtInVersions()].findLast(
    ([version, kinds]) => !/alpha|beta/.test(version) && kinds.includes(kind),
  )?.[0];
  return findingAt(resource, ['apiVersion'], {
    rule: 'output.unknown-kind',
    message: `${isCertain ? 'The destination' : `Kubernetes ${preparedIndex().kubernetes}`} does not serve ${kind} in ${apiVersion}, which ${release} removed.`,
    remedy: successor
      ? `Use ${successor}, and check that the fields suit it.`
      : "Remove it, and set Pod Security's labels on the namespace instead.",
    ...(isCertain && { circumstance: 'removed' }),
  });
}

function removedByVersion(resource: Resource, release: string, kubeVersion: string | undefined): Finding[] {
  const isGone = compareReleases(kubeVersion ?? preparedIndex().kubernetes, release) >= 0;
  return isGone ? [removed(resource, release, kubeVersion !== undefined)] : [];
}

function* againstDestination(app: App, served: Served): Generator<Outcome> {
  for (const resource of app.resources) {
    const { object } = resource;
    const kinds = served.get(object.apiVersion);
    if (kinds && (kinds.length === 0 || kinds.includes(object.kind))) continue;
    const release = removedIn(object);
    if (release) yield removed(resource, release, true);
    else if (app.whole && !bringsCrdFor(app, object)) yield unserved(resource, served, 'The destination');
  }
}

function* againstBuiltIns(app: App, { state }: Facts): Generator<Outcome> {
  const unknown: KubeObject[] = [];
  for (const resource of app.resources) {
    const { object } = resource;
    const release = removedIn(object);
    if (release) yield* removedByVersion(resource, release, app.destination.kubeVersion);
    else if (preparedKind(object.apiVersion, object.kind) || anyDefinitionOf(object, app, state)) continue;
    else if (isBuiltInGroup(groupOf(object.apiVersion)))
      yield unserved(resource, builtInVersions(), `Kubernetes ${preparedIndex().kubernetes}`);
    else unknown.push(object);
  }
  yield* uncheckedByNamespace(
    app,
    'output.unknown-kind',
    unknown,
    (objects) => `Only the destination knows whether it serves ${listKinds(objects)}.`,
  );
}

export const servedKinds: AppRule = {
  scope: 'app',
  ids: ['output.unknown-kind'],
  check(app, facts) {
    const { apiVersions } = app.destination;
    return apiVersions?.length ? againstDestination(app, servedBy(apiVersions)) : againstBuiltIns(app, facts);
  },
};
