import { formatPath, listAt, scalarText, stringAt } from '../../kube/json.ts';
import { ownSetting, rootCause, type Setting } from '../../kube/security-context.ts';
import type { Container } from '../../kube/workload.ts';
import { listed } from '../../report/wording.ts';
import { describeContainer, type PersonaViolation, type PodCheck, type PodSubject } from './check.ts';

/** One breach for each line to change, however many containers inherit it. */
function rootBreaches({ pod, containers }: PodSubject): PersonaViolation[] {
  const causes = new Map<string, Setting & { names: string[] }>();
  for (const container of containers) {
    const cause = rootCause(pod, container);
    if (!cause) continue;
    const entry = causes.get(formatPath(cause.path)) ?? { ...cause, names: [] };
    entry.names.push(container.name);
    causes.set(formatPath(cause.path), entry);
  }
  return [...causes.values()].map(({ value, path, names }) => ({
    rule: 'persona.run-as-non-root',
    path,
    requirement: ['policies', 'security', 'runAsNonRoot'],
    actual: `${names.length > 1 ? 'Containers' : 'Container'} ${listed(names)} may run as root (${path.at(-1)} is ${scalarText(value) || 'not set'})`,
    allowed: 'requires a non-root user',
    remedy: (field) => `Set ${field} to ${value === 0 ? 'a user other than 0' : 'true'}.`,
  }));
}

function escalation(
  container: Container,
): (Pick<PersonaViolation, 'path' | 'remedy'> & { readonly cause: string }) | undefined {
  const privileged = ownSetting(container, 'privileged');
  if (privileged.value === true)
    return { path: privileged.path, cause: 'it is privileged', remedy: (field) => `Remove ${field}.` };
  const added = listAt(container.spec, 'securityContext', 'capabilities', 'add');
  const admin = added.findIndex((capability) => /^(?:CAP_)?(?:SYS_ADMIN|ALL)$/i.test(scalarText(capability)));
  if (admin >= 0) {
    const path = [...container.path, 'securityContext', 'capabilities', 'add', admin];
    return { path, cause: `it adds the capability ${scalarText(added[admin])}`, remedy: (field) => `Remove ${field}.` };
  }
  const { value, path } = ownSetting(container, 'allowPrivilegeEscalation');
  if (value === false) return undefined;
  const cause = `allowPrivilegeEscalation is ${scalarText(value) || 'not set, which Kubernetes takes for true'}`;
  return { path, cause, remedy: (field) => `Set ${field} to false.` };
}

function escalationBreach(container: Container): PersonaViolation[] {
  const found = escalation(container);
  if (!found) return [];
  const { cause, ...where } = found;
  const actual = `${describeContainer(container)} can gain privileges (${cause})`;
  const requirement = ['policies', 'security', 'allowPrivilegeEscalation'];
  return [{ ...where, rule: 'persona.privilege-escalation', requirement, actual, allowed: 'forbids that' }];
}

function writableRootBreach(container: Container): PersonaViolation[] {
  const { value, path } = ownSetting(container, 'readOnlyRootFilesystem');
  if (value === true) return [];
  return [
    {
      rule: 'persona.read-only-root',
      path,
      requirement: ['policies', 'security', 'readOnlyRootFilesystem'],
      actual: `${describeContainer(container)} can write to its root filesystem`,
      allowed: 'requires a read-only one',
      remedy: (field) => `Set ${field} to true, and mount an emptyDir where it must write.`,
    },
  ];
}

export const securityCheck: PodCheck = {
  rules: ({ policies: { security } = {} }) => [
    security?.runAsNonRoot && 'persona.run-as-non-root',
    security?.readOnlyRootFilesystem && 'persona.read-only-root',
    security?.allowPrivilegeEscalation === false && 'persona.privilege-escalation',
  ],
  *breaches(subject) {
    const security = subject.persona.policies?.security;
    if (security?.runAsNonRoot) yield* rootBreaches(subject);
    // The API server refuses both of the other fields on a Windows pod.
    if (!security || stringAt(subject.pod.spec, 'os', 'name') === 'windows') return;
    if (security.readOnlyRootFilesystem) yield* subject.containers.flatMap(writableRootBreach);
    if (!security.allowPrivilegeEscalation) yield* subject.containers.flatMap(escalationBreach);
  },
};
