import { possibleHosts } from '../../host/index.ts';
import { compareReleases } from '../../kube/destination.ts';
import { formatPath, jsonEquals, startsWithPath } from '../../kube/json.ts';
import { CLAIM, CRD, STORAGE_CLASS } from '../../kube/kinds.ts';
import { identityOf, isKind, type KubeObject } from '../../kube/object.ts';
import { checkObject } from '../../kube/schema/check.ts';
import { kindDefinedBy } from '../../kube/schema/crd.ts';
import { preparedIndex, preparedKind } from '../../kube/schema/prepared.ts';
import { pathsOfUnknown } from '../../kube/unknown.ts';
import { quietly, unknownTestOf } from '../../kube/unknown-reads.ts';
import { ITEM_KEYS } from '../../kube/update/difference.ts';
import { hasFixedFields, refusedChanges } from '../../kube/update/index.ts';
import type { RefusedChange } from '../../kube/update/update.ts';
import type { KindChecks } from '../../kube/validation/checks.ts';
import type { Finding } from '../../report/finding.ts';
import { findingAt, type Resource } from '../../source/resource.ts';
import { definitionExtent, extentOf } from '../../state/extent.ts';
import { hasContent, holdsValues, isRedacted, redact } from '../../state/redact.ts';
import type { Extent, State } from '../../state/world.ts';
import type { App, AppRule, Outcome } from '../rule.ts';
import { isPartial, liveVersionOf } from '../schema/doubts.ts';
import { listKinds } from '../schema/kinds.ts';
import { isUpdatedInPlace } from '../schema/predecessor.ts';
import { uncheckedByNamespace } from '../unchecked.ts';
import { uncheckedValues } from '../unknown.ts';

const RULE = 'output.immutable';

interface Judging {
  readonly app: App;
  readonly state: State;
  readonly checks: KindChecks;
}

function isUpdated(resource: Resource, app: App): boolean {
  return hasFixedFields(resource.object) && isUpdatedInPlace(resource, app);
}

function extentsFor({ object }: Resource): Extent[] {
  // Of these only the names are ever read.
  if (holdsValues(object)) return [];
  const defined = isKind(object, CRD) ? kindDefinedBy(object) : undefined;
  if (defined) return [definitionExtent(defined)];
  return [extentOf(object), ...(isKind(object, CLAIM) ? [STORAGE_CLASS] : [])].map((it) => ({
    ...it,
    isOptional: true,
  }));
}

function allowsExpansion(name: string, state: State): boolean | undefined {
  const lookup = state.possible.get(STORAGE_CLASS, undefined, name);
  return lookup.status === 'found' && hasContent(lookup.object)
    ? lookup.object.allowVolumeExpansion === true
    : undefined;
}

/** The earlier versions of an object, and whether they tell all that its update depends on. */
function earlierVersions(
  object: KubeObject,
  inBase: KubeObject | undefined,
  state: State,
): { versions: KubeObject[]; isKnown: boolean } {
  const live = liveVersionOf(object, state);
  const fromBase = inBase ? [inBase] : [];
  if (live.status !== 'found' || !hasContent(live.object))
    return { versions: fromBase, isKnown: live.status === 'absent' };
  if (live.object.metadata.deletionTimestamp) return { versions: [], isKnown: true };
  if (!isRedacted(live.object)) return { versions: [live.object], isKnown: true };
  const hidesPod = (object.kind === 'Job' || object.kind === 'Pod') && !jsonEquals(redact(object).spec, object.spec);
  return { versions: [...fromBase, live.object], isKnown: !hidesPod };
}

function remedyFor({ remedy }: RefusedChange, { implied, object }: Resource, app: App): string {
  if (remedy) return `Undo the change, or ${remedy}`;
  const loss = object.kind.startsWith('Persistent') ? ' A volume that is made anew may lose its data.' : '';
  if (implied || isKind(object, CRD)) return `Undo the change, or delete the ${object.kind} before the sync.${loss}`;
  const annotations = possibleHosts(app.host).map(({ replaceAnnotation }) => `"${replaceAnnotation}"`);
  return `Undo the change, rename the ${object.kind}, or have it deleted and made anew with the annotation ${annotations.join(' or ')}.${loss}`;
}

function findingOf(change: RefusedChange, resource: Resource, app: App): Finding {
  const { object, implied } = resource;
  const said = (message: string, circumstance?: string, remedy = remedyFor(change, resource, app)): Finding => ({
    ...findingAt(resource, change.path, {
      rule: RULE,
      message: app.base?.mask(message) ?? message,
      remedy,
      circumstance,
    }),
    field: formatPath(change.field),
  });
  if (!implied && possibleHosts(app.host).some((host) => host.replaces(object, app.syncOptions ?? {}))) {
    return said(
      `${change.message} The host will delete it and make it anew.`,
      'replaced',
      'Nothing, if that is meant.',
    );
  }
  if (change.doubt) return said(`${change.message} ${change.doubt}`, 'unsure');
  if (implied || !app.host || app.syncOptions) return said(change.message);
  return said(`${change.message} The sync fails unless it is forced.`, 'hidden-options');
}

/** A value that only the cluster knows differs from any other, and as a name it misaligns the items of its list. */
function outcomesOf(change: RefusedChange, resource: Resource, app: App): Outcome[] {
  const { object } = resource;
  const isUnknown = unknownTestOf(object);
  const place = change.field[0] === 'data' ? [] : change.path;
  const paths = (isUnknown ? pathsOfUnknown(object, isUnknown) : []).filter(
    (path) =>
      startsWithPath(path, place) ||
      startsWithPath(place, path) ||
      (startsWithPath(path, change.field) && ITEM_KEYS.includes(String(path.at(-1)))),
  );
  return paths.length > 0 ? uncheckedValues(app, () => [RULE], object, paths) : [findingOf(change, resource, app)];
}

function changesOf(
  { object }: Resource,
  versions: readonly KubeObject[],
  { app, state, checks }: Judging,
): RefusedChange[] {
  if (versions.length === 0 || !preparedKind(object.apiVersion, object.kind)) return [];
  const { problems } = checkObject(object, { checks, crdOf: () => undefined });
  const facts = {
    isPartial: isPartial(object, problems, app),
    isNewer: compareReleases(app.destination.kubeVersion, preparedIndex().kubernetes) > 0,
    allowsExpansion: (name: string) => allowsExpansion(name, state),
  };
  const changes = versions.flatMap((old) => {
    const isReduced = isRedacted(old);
    return refusedChanges(old, isReduced ? redact(object) : object, { ...facts, isReduced });
  });
  // Of two reports on one field, the first that is certain.
  const ranked = changes.toSorted((a, b) => Number(Boolean(a.doubt)) - Number(Boolean(b.doubt)));
  return ranked.filter((change) => change === ranked.find(({ field }) => jsonEquals(field, change.field)));
}

function* checkUpdates(judging: Judging): Generator<Outcome> {
  const { app, state } = judging;
  const base = new Map(app.base?.objects.map((object) => [identityOf(object), object]));
  const unknown: KubeObject[] = [];
  for (const resource of app.resources) {
    if (!isUpdated(resource, app)) continue;
    const { object } = resource;
    const { versions, isKnown } = earlierVersions(object, base.get(identityOf(object)), state);
    if (!isKnown && !app.base && (!holdsValues(object) || object.immutable === true)) unknown.push(object);
    const changed = versions.filter((old) => !jsonEquals(old, object));
    for (const change of changesOf(resource, changed, judging)) yield* outcomesOf(change, resource, app);
  }
  yield* uncheckedByNamespace(app, RULE, unknown, (objects) =>
    state.supplied
      ? `State does not hold enough of ${listKinds(objects)} to tell whether an update would be refused.`
      : 'Whether an update would be refused needs --state, --live or diff.',
  );
}

export function immutableFields(checks: KindChecks): AppRule {
  return {
    scope: 'app',
    reads: (apps) => apps.flatMap((app) => app.resources.filter((it) => isUpdated(it, app)).flatMap(extentsFor)),
    // It goes field by field, and itself leaves out those that are unknown.
    check: (app, { state }) => quietly(() => [...checkUpdates({ app, state, checks })]),
  };
}
