import { possibleHosts } from '../../host/index.ts';
import { compareReleases } from '../../kube/destination.ts';
import { jsonEquals, valueAt } from '../../kube/json.ts';
import { groupKindOf, type KubeObject } from '../../kube/object.ts';
import type { CheckedObject } from '../../kube/schema/check.ts';
import { preparedIndex } from '../../kube/schema/prepared.ts';
import type { SchemaProblem } from '../../kube/schema/problem.ts';
import type { Resource } from '../../source/resource.ts';
import type { Lookup, State } from '../../state/world.ts';
import type { App } from '../rule.ts';

/** Why the destination may take an object in spite of a problem. */
export interface Doubt {
  readonly circumstance:
    | 'newer-cluster'
    | 'cluster-setting'
    | 'already-deployed'
    | 'partial-object'
    | 'hidden-options'
    | 'dropped';
  /** A sentence to follow the problem's. */
  readonly note: string;
}

export interface Refusal {
  readonly problem: SchemaProblem;
  readonly doubt?: Doubt;
}

const PARTIAL: Doubt = {
  circumstance: 'partial-object',
  note: 'Server-side apply takes this only if the object exists, and another manager has set the rest.',
};

export const ALREADY_DEPLOYED: Doubt = {
  circumstance: 'already-deployed',
  note: 'The object that exists may be updated, but it could not be made anew.',
};

export function liveVersionOf(object: KubeObject, state: State): Lookup {
  const { namespace, name } = object.metadata;
  return name ? state.before.get(groupKindOf(object), namespace, name) : { status: 'absent' };
}

function doubtOfRelease(
  { candidates, isForbidden, allowedBy }: SchemaProblem,
  version: string | undefined,
): Doubt | undefined {
  const known = preparedIndex().kubernetes;
  if (!(compareReleases(version, known) > 0 && (candidates || isForbidden || allowedBy))) return undefined;
  return { circumstance: 'newer-cluster', note: `That is so in Kubernetes ${known}; the destination runs ${version}.` };
}

function doubtOfCluster(
  { allowedBy, isDropped, onlyIfNew, isRatcheted, path }: SchemaProblem,
  object: KubeObject,
  live: Lookup,
): Doubt | undefined {
  if (allowedBy) return { circumstance: 'cluster-setting', note: `Only a cluster with ${allowedBy} allows it.` };
  if (isDropped) return { circumstance: 'dropped', note: 'The server drops the field without a word.' };
  if (isRatcheted) return ALREADY_DEPLOYED;
  if (!onlyIfNew || live.status !== 'found') return undefined;
  // A snapshot may have left the old value out.
  const old = valueAt(live.object, ...path);
  if (old !== undefined && !jsonEquals(old, valueAt(object, ...path))) return undefined;
  return ALREADY_DEPLOYED;
}

/** It lacks a required field, and its host would merge it with the object that exists. */
export function isPartial(
  object: KubeObject,
  problems: readonly SchemaProblem[],
  { host, syncOptions = {} }: Pick<App, 'host' | 'syncOptions'>,
): boolean {
  return (
    problems.some(({ type }) => type === 'missing-field') &&
    possibleHosts(host).some((it) => it.takesPartial(object, syncOptions))
  );
}

function ofServerSide(problem: SchemaProblem, { object, implied }: Resource, { host, syncOptions }: App): Refusal[] {
  const isSure = !implied && possibleHosts(host).every((it) => it.appliesServerSide(object, syncOptions ?? {}));
  if (isSure) return [{ problem: { ...problem, message: `${problem.message}, which server-side apply refuses` } }];
  if (!implied && host && syncOptions) return [];
  return [
    {
      problem,
      doubt: { circumstance: 'hidden-options', note: 'Server-side apply, which Flux always uses, refuses that.' },
    },
  ];
}

/** Which of an object's problems the app's destination will, or may, refuse it for. */
export function refusalsOf(resource: Resource, { schema, problems }: CheckedObject, app: App, state: State): Refusal[] {
  if (problems.length === 0) return [];
  const { object } = resource;
  const { kubeVersion } = app.destination;
  const live = liveVersionOf(object, state);
  const mayBePartial = live.status !== 'absent' && isPartial(object, problems, app);
  // An option of the whole app does not say that this object is meant to be partial.
  const isMerged = live.status === 'found' && isPartial(object, problems, { host: app.host });
  return problems.flatMap((problem): Refusal[] => {
    if (compareReleases(kubeVersion, problem.since) < 0 || (mayBePartial && problem.type === 'conflict')) return [];
    if (problem.onlyServerSide) return ofServerSide(problem, resource, app);
    if (mayBePartial && problem.type === 'missing-field') return isMerged ? [] : [{ problem, doubt: PARTIAL }];
    const ofRelease = schema === 'built-in' ? doubtOfRelease(problem, kubeVersion) : undefined;
    return [{ problem, doubt: ofRelease ?? doubtOfCluster(problem, object, live) }];
  });
}
