import { RENDER } from '../api/render.ts';
import { listAt, stringAt } from '../kube/json.ts';
import { type GroupKind, isKind, nameOf } from '../kube/object.ts';
import { findingIn, type Manifest, type Reading } from '../source/document.ts';
import { ARGO_APPLICATION, followApplication } from './argo-application.ts';
import { FLUX_KUSTOMIZATION, followRender, kustomizationBypass } from './flux-render.ts';
import { type Fleet, type FollowContext, isMember, type Omission } from './member.ts';

export type Followed = Omit<Fleet, 'whole'>;

const APPLICATION_SET: GroupKind = { group: 'argoproj.io', kind: 'ApplicationSet' };

function owningSets({ value }: Manifest): string[] {
  return listAt(value.metadata, 'ownerReferences')
    .filter((owner) => stringAt(owner, 'kind') === APPLICATION_SET.kind)
    .map((owner) => `${value.metadata.namespace}/${stringAt(owner, 'name')}`);
}

function unexpandedSet(manifest: Manifest): Omission {
  const app = nameOf(manifest.value);
  const finding = findingIn(manifest, [], {
    rule: 'fleet.not-followed',
    message: `The apps of the ApplicationSet ${app} are not checked: only Argo CD can run its generators.`,
    remedy: 'Save them with "kubectl get applications.argoproj.io -A -o yaml", and pass that file with --apps.',
  });
  return { app, finding };
}

/** From Argo CD Applications and Renders to the apps that their hosts would render. */
export function follow({ documents, findings }: Reading<Manifest>, context: FollowContext): Followed {
  const expandedSets = new Set(documents.flatMap(owningSets));
  const entries = documents.flatMap((manifest) => {
    const { value } = manifest;
    if (isKind(value, ARGO_APPLICATION)) return followApplication(manifest, context);
    if (isKind(value, RENDER)) return followRender(manifest, context);
    if (isKind(value, FLUX_KUSTOMIZATION)) return kustomizationBypass(manifest);
    const isUnexpanded =
      isKind(value, APPLICATION_SET) && !expandedSets.has(`${value.metadata.namespace}/${nameOf(value)}`);
    return isUnexpanded ? [unexpandedSet(manifest)] : [];
  });
  return {
    tree: context.checkouts.own,
    members: entries.filter(isMember),
    omissions: [...findings.map((finding) => ({ finding })), ...entries.flatMap((it) => (isMember(it) ? [] : [it]))],
  };
}
