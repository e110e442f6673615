import type { PersonaSpec } from '../../api/persona.ts';
import { valueAt } from '../../kube/json.ts';
import { refOf } from '../../kube/object.ts';
import { containersOf, podOf } from '../../kube/workload.ts';
import type { RuleId } from '../../report/catalogue/index.ts';
import type { Finding, NotChecked } from '../../report/finding.ts';
import { personaKey } from '../../report/persona-status.ts';
import { sourceOf } from '../../source/document.ts';
import { fieldToEdit, findingAt, type Resource } from '../../source/resource.ts';
import type { App } from '../rule.ts';
import { checking } from '../unknown.ts';
import type { PersonaViolation, PodCheck } from './check.ts';
import type { Match } from './match.ts';
import { probeCheck } from './probes.ts';
import type { RelatedObjects } from './related-objects.ts';
import { replicaBreaches, replicaRulesOf } from './replicas.ts';
import { resourceCheck } from './resources.ts';
import { securityCheck } from './security.ts';

const POD_CHECKS: readonly PodCheck[] = [resourceCheck, probeCheck, securityCheck];

function findingFor(breach: PersonaViolation, workload: Resource, { persona, namespace }: Match): Finding {
  const { rule, resource = workload, path } = breach;
  const { name } = persona.value.metadata;
  const { by } = resource.origin(path);
  const isDefault = by.endsWith('default') && valueAt(resource.object, ...path) !== undefined;
  const whose = persona.layer === 'platform' ? "the platform's " : '';
  return findingAt(resource, path, {
    rule,
    message: `${breach.actual}${isDefault ? ` (the ${by})` : ''}, but ${whose}persona ${name} ${breach.allowed}.`,
    remedy: breach.remedy(fieldToEdit(resource, path)),
    related: sourceOf(persona.manifest, ['spec', ...breach.requirement]),
    persona: personaKey(namespace, name),
    measure: breach.measure,
  });
}

function rulesOf(check: PodCheck, persona: PersonaSpec): RuleId[] {
  return [...new Set(check.rules(persona))].flatMap((rule) => rule || []);
}

export function podRulesOf(persona: PersonaSpec): RuleId[] {
  return POD_CHECKS.flatMap((check) => rulesOf(check, persona));
}

export function unreadablePod(workload: Resource, { persona }: Match): NotChecked[] {
  const { kind } = workload.object;
  const reason = `presync cannot tell which pods this ${kind} makes, so persona ${persona.value.metadata.name} was not applied to them.`;
  return podRulesOf(persona.value.spec).map((rule) => ({ rule, reason, object: refOf(workload.object) }));
}

/** Every check of one persona on each workload that it matches. */
export function* validate(match: Match, related: RelatedObjects, app: App): Generator<Finding | NotChecked> {
  for (const workload of match.workloads) {
    const subject = { workload, persona: match.persona.value.spec, related };
    const pod = podOf(workload.object);
    const podSubject = pod && { pod, containers: containersOf(pod), ...subject };
    const run = (rules: RuleId[], breaches: () => Iterable<PersonaViolation>): (Finding | NotChecked)[] =>
      checking(
        app,
        () => rules,
        () => [...breaches()].map((breach) => findingFor(breach, workload, match)),
      );
    yield* run(replicaRulesOf(subject.persona), () => replicaBreaches(subject));
    for (const check of POD_CHECKS)
      if (podSubject) yield* run(rulesOf(check, subject.persona), () => check.breaches(podSubject));
    if (!pod) yield* unreadablePod(workload, match);
  }
}
