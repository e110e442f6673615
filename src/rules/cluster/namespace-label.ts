import { formatPath } from '../../kube/json.ts';
import { NAMESPACE } from '../../kube/kinds.ts';
import { type KubeObject, labelOf } from '../../kube/object.ts';
import { podOf } from '../../kube/workload.ts';
import { findingAt, type Resource } from '../../source/resource.ts';
import type { Lookup } from '../../state/world.ts';
import type { App, ObjectRule } from '../rule.ts';
import { personasFor } from './persona.ts';
import { findBreaches, POD_SECURITY_LEVELS, type PodSecurityLevel, remedyFor } from './pod-security.ts';

const ENFORCE = 'pod-security.kubernetes.io/enforce';

function labelledIn(lookup: Lookup): KubeObject | undefined {
  return lookup.status === 'found' && labelOf(lookup.object, ENFORCE) !== undefined ? lookup.object : undefined;
}

/** A label may pin the standard to an older release, and a server knows none after its own. */
function minorOf(namespace: KubeObject, app: App): number {
  const versions = [labelOf(namespace, `${ENFORCE}-version`), app.destination.kubeVersion];
  return Math.min(...versions.map((version) => Number(/^v?1\.(\d+)/.exec(version ?? '')?.[1] ?? Infinity)));
}

/** Such a persona's findings say it all. */
function isDemandedByPersona(level: PodSecurityLevel, resource: Resource, app: App): boolean {
  const atLeast = POD_SECURITY_LEVELS.slice(POD_SECURITY_LEVELS.indexOf(level));
  return personasFor(resource, app).some(({ value }) =>
    atLeast.includes(value.spec.policies?.security?.podSecurityStandard ?? 'privileged'),
  );
}

export const enforcedPodSecurity: ObjectRule = {
  scope: 'object',
  reads: () => [NAMESPACE],
  guards(name, _, { state }) {
    const namespace = labelledIn(state.after.get(NAMESPACE, undefined, name));
    return namespace && labelOf(namespace, ENFORCE) !== 'privileged' ? ['cluster.pod-security'] : [];
  },
  check(resource, app, { state }) {
    const pod = podOf(resource.object);
    const { namespace: name } = resource.object.metadata;
    if (!pod || !name) return [];
    const sure = labelledIn(state.after.get(NAMESPACE, undefined, name));
    const namespace = sure ?? labelledIn(state.before.get(NAMESPACE, undefined, name));
    const level = namespace && POD_SECURITY_LEVELS.find((it) => it === labelOf(namespace, ENFORCE));
    if (!level || isDemandedByPersona(level, resource, app)) return [];
    const caveat = sure ? '' : " The sync's Namespace lacks the label, which stays unless an earlier sync set it.";
    return findBreaches(pod, level, minorOf(namespace, app)).map((breach) =>
      findingAt(resource, breach.path, {
        rule: 'cluster.pod-security',
        message: `${formatPath(breach.path)} ${breach.problem}, so namespace ${name} would refuse the pods: it has the label ${ENFORCE}: ${level}.${caveat}`,
        remedy: remedyFor(breach, resource),
        volatile: true,
        ...(!sure && { circumstance: 'label-may-go' }),
      }),
    );
  },
};
