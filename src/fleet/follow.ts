import { FLUX_KUSTOMIZATION } from '../api/flux-kustomization.ts';
import { RENDER } from '../api/render.ts';
import { APPLICATION_SET, ARGO_APPLICATION } from '../app/argocd/application.ts';
import { listAt, stringAt } from '../kube/json.ts';
import { isKind, nameOf } from '../kube/object.ts';
import type { Manifest } from '../source/document.ts';
import { followSet } from './application-set.ts';
import { followApplication } from './argo-application.ts';
import type { Definition, FollowContext } from './definition.ts';
import { followKustomization } from './flux-kustomization.ts';
import { followRender } from './flux-render.ts';
import { isMember, type Omission } from './member.ts';
import { surroundingsOf } from './surroundings.ts';

const DEFINING_KINDS = [ARGO_APPLICATION, APPLICATION_SET, FLUX_KUSTOMIZATION, RENDER];

/** Those that define apps. A dump of a cluster has a set's Applications too, and they then stand for it. */
export function definitionsAmong(manifests: readonly Manifest[]): Manifest[] {
  const defining = manifests.filter(({ value }) => DEFINING_KINDS.some((type) => isKind(value, type)));
  const expanded = new Set(
    defining.flatMap(({ value: { metadata } }) =>
      listAt(metadata, 'ownerReferences')
        .filter((owner) => stringAt(owner, 'kind') === APPLICATION_SET.kind)
        .map((owner) => `${metadata.namespace}/${stringAt(owner, 'name')}`),
    ),
  );
  return defining.filter(
    ({ value }) => !isKind(value, APPLICATION_SET) || !expanded.has(`${value.metadata.namespace}/${nameOf(value)}`),
  );
}

export interface Followed {
  readonly entries: readonly Omission[];
  /** The Applications of a set, which are yet to be followed. */
  readonly generated: readonly Definition[];
}

/** From a definition to the apps that its host would render. */
export async function follow(definition: Definition, context: FollowContext): Promise<Followed> {
  const { value } = definition.manifest;
  if (isKind(value, APPLICATION_SET)) {
    const { applications, omissions } = await followSet(definition, context);
    const generated = applications.map((manifest) => ({ manifest, cluster: definition.cluster, parent: definition }));
    return { entries: omissions, generated };
  }
  const followOne = isKind(value, ARGO_APPLICATION)
    ? followApplication
    : isKind(value, RENDER)
      ? followRender
      : followKustomization;
  const surrounded = (entry: Omission): Omission => {
    const surroundings = surroundingsOf(context, entry.input.server);
    return isMember(entry) ? { ...entry, input: { ...entry.input, surroundings } } : entry;
  };
  return { entries: (await followOne(definition, context)).map(surrounded), generated: [] };
}

/** Without building any app, and so without those that only an app's output defines. */
export async function followAsWritten(definitions: readonly Definition[], context: FollowContext): Promise<Omission[]> {
  const all: Omission[] = [];
  for (const definition of definitions) {
    const { entries, generated } = await follow(definition, context);
    all.push(...entries, ...(await followAsWritten(generated, context)));
  }
  return all;
}
