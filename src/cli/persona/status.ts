import { once } from '../../api/kind.ts';
import { APPLICATION_PERSONA } from '../../api/persona.ts';
import { listAt, stringAt } from '../../kube/json.ts';
import { AUTOSCALER, DEPLOYMENT, LIMIT_RANGE } from '../../kube/kinds.ts';
import { groupOf, type KubeObject } from '../../kube/object.ts';
import { WORKLOAD_KINDS } from '../../kube/workload.ts';
import { parseLayer } from '../../policy/layer.ts';
import { appliesTo } from '../../policy/object.ts';
import type { Policy } from '../../policy/policy.ts';
import { PolicyError, UsageError } from '../../report/errors.ts';
import type { GradedFinding, NotChecked } from '../../report/finding.ts';
import { grade } from '../../report/grade.ts';
import { type PersonaStatus, personaKey, personaStatuses } from '../../report/persona-status.ts';
import { closestWord } from '../../report/wording.ts';
import { judge } from '../../rules/judge.ts';
import { healthExtents } from '../../rules/persona/health.ts';
import { personaRules } from '../../rules/persona/index.ts';
import type { App } from '../../rules/rule.ts';
import { Budget } from '../../source/budget.ts';
import type { Manifest } from '../../source/document.ts';
import { plainResource } from '../../source/resource.ts';
import { objectsOf } from '../../stages/grade.ts';
import { isWorkloadKind } from '../../state/extent.ts';
import { whyUnknown } from '../../state/unknown.ts';
import type { Extent, State } from '../../state/world.ts';

export interface Inquiry {
  readonly name: string;
  readonly namespace: string;
  readonly policy: Policy;
}

export interface Status extends PersonaStatus {
  readonly issues: readonly GradedFinding[];
  readonly notChecked: readonly NotChecked[];
}

/** Stands for the file of an object that has none, since it was read from the cluster. */
const IN_CLUSTER = '<cluster>';
const RELATED_KINDS = [AUTOSCALER, LIMIT_RANGE];

export function statusExtents({ namespace }: Inquiry): Extent[] {
  return [
    ...healthExtents(namespace),
    ...[...RELATED_KINDS, APPLICATION_PERSONA].map((type) => ({ ...type, namespace })),
  ];
}

function manifestOf(value: KubeObject): Manifest {
  return { value, locate: () => ({ source: { file: IN_CLUSTER } }) };
}

/** The persona as policy or the given folders have it, else as the cluster does. */
function policyWithPersona({ name, namespace, policy }: Inquiry, { before }: State): Policy {
  const written = policy.objects(APPLICATION_PERSONA).filter((persona) => appliesTo(persona, namespace));
  const names = written.map(({ value }) => value.metadata.name);
  if (names.includes(name)) return policy;
  const stored = before.get(APPLICATION_PERSONA, namespace, name);
  if (stored.status !== 'found') {
    const all = before.list(APPLICATION_PERSONA, namespace).objects.flatMap(({ metadata }) => metadata.name ?? []);
    const meant = closestWord(name, [...names, ...all]);
    const hint = meant ? `Did you mean ${meant}?` : "Pass --policy, or the app's folder if the persona is in that.";
    throw new UsageError(`Neither policy nor state has a persona ${name} in namespace ${namespace}. ${hint}`);
  }
  const { objects, findings } = parseLayer([manifestOf(stored.object)], { layer: 'app', governing: false });
  if (objects.length === 0) throw new PolicyError(`The cluster's persona ${namespace}/${name} is invalid.`, findings);
  return policy.with(objects);
}

/** A Deployment's ReplicaSets and pods carry its labels, and would repeat each of its issues. */
function isMadeByWorkload(object: KubeObject): boolean {
  return listAt(object.metadata, 'ownerReferences').some((owner) =>
    isWorkloadKind({ group: groupOf(stringAt(owner, 'apiVersion') ?? ''), kind: stringAt(owner, 'kind') ?? '' }),
  );
}

/** The namespace as if an app had rendered it, so that the rules of a render apply unchanged. */
function namespaceAsApp(inquiry: Inquiry, state: State): App {
  const { name, namespace } = inquiry;
  const resources = [...WORKLOAD_KINDS, ...RELATED_KINDS]
    .flatMap((type) => state.before.list(type, namespace).objects)
    .filter((object) => !isMadeByWorkload(object))
    .map((object) => plainResource(manifestOf(object)));
  const policy = policyWithPersona(inquiry, state);
  return {
    name,
    namespace,
    destination: {},
    policy,
    resources,
    expected: [],
    unseen: [],
    whole: true,
    budget: new Budget(),
  };
}

function withoutClusterSources({ source, related, ...issue }: GradedFinding): GradedFinding {
  return { ...issue, ...(source?.file !== IN_CLUSTER && { source }), ...(related?.file !== IN_CLUSTER && { related }) };
}

export async function statusOf(inquiry: Inquiry, state: State, now: number): Promise<Status> {
  const { name, namespace } = inquiry;
  const key = personaKey(namespace, name);
  const app = namespaceAsApp(inquiry, state);
  const verdict = judge(await personaRules([app], true), [app], state, { now }).verdicts.get(app);
  const observed = verdict?.personas.filter((it) => personaKey(it.namespace, it.name) === key) ?? [];
  const isOwn = ({ object }: NotChecked): boolean =>
    observed.some(({ workloads }) => workloads.some((it) => it.kind === object?.kind && it.name === object.name));

  const { findings, notChecked } = grade(
    // The phase says that nothing matches, and in words that suit a cluster.
    verdict?.findings.filter(({ persona, rule }) => persona === key && rule !== 'persona.unmatched') ?? [],
    verdict?.notChecked.filter(isOwn) ?? [],
    {
      app: name,
      namespace,
      now,
      gradingFor: (it) => app.policy.grading(it),
      baselinesFor: (it) => app.policy.baselines(it),
      objects: once(() => objectsOf(app)),
    },
  );
  const [status] = personaStatuses(observed, findings);
  if (!status) throw new Error(`the rules did not observe persona ${key}`);
  const reason = `It may have workloads that are not known. ${whyUnknown(state, { ...DEPLOYMENT, namespace })}`;
  const unseen = state.before.list(DEPLOYMENT, namespace).complete
    ? []
    : [{ rule: 'persona.unmatched' as const, reason }];
  return { ...status, issues: findings.map(withoutClusterSources), notChecked: [...notChecked, ...unseen] };
}
