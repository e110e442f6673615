import type { ClusterPersonaSpec } from '../../api/cluster-persona.ts';
import { parseImage } from '../../kube/image.ts';
import { formatPath, listAt, stringAt } from '../../kube/json.ts';
import { describeObject, refOf } from '../../kube/object.ts';
import { ownSetting, rootCause } from '../../kube/security-context.ts';
import { containersOf, hasUnreadablePods, type PodTemplate, podOf } from '../../kube/workload.ts';
import type { RuleId } from '../../report/catalogue/index.ts';
import type { NotChecked } from '../../report/finding.ts';
import { listed, quoteValue } from '../../report/wording.ts';
import { fieldToEdit, type Resource } from '../../source/resource.ts';
import type { ObjectRule, Outcome } from '../rule.ts';
import { checking } from '../unknown.ts';
import { describePersona, findingFor, personasFor, personasIn, type Shortfall } from './persona.ts';
import { findBreaches, remedyFor } from './pod-security.ts';
import { isFromRegistry } from './registry.ts';

type Security = NonNullable<NonNullable<ClusterPersonaSpec['policies']>['security']>;

interface Subject {
  readonly resource: Resource;
  readonly pod: PodTemplate;
  readonly security: Security;
  /** The persona, for messages. */
  readonly author: string;
}

type Fault = Omit<Shortfall, 'rule' | 'demand'>;

interface Check {
  readonly rule: RuleId;
  readonly demand: keyof Security;
  readonly isOn: (security: Security) => boolean;
  readonly faults: (subject: Subject) => Fault[];
}

function rootContainers({ resource, pod, author }: Subject): Fault[] {
  return containersOf(pod).flatMap((container) => {
    const cause = rootCause(pod, container);
    if (!cause) return [];
    const { path, value } = cause;
    const message = `Container ${container.name} may run as root (${path.at(-1)} is ${quoteValue(value)}), which ${author} forbids.`;
    return [
      {
        path,
        message,
        remedy: `Set ${fieldToEdit(resource, path)} to ${value === 0 ? 'a user other than 0' : 'true'}.`,
      },
    ];
  });
}

function containersUnlike({ resource, pod, author }: Subject, field: string, wanted: boolean): Fault[] {
  // The API server refuses readOnlyRootFilesystem on a Windows pod.
  if (wanted && stringAt(pod.spec, 'os', 'name') === 'windows') return [];
  return containersOf(pod).flatMap((container) => {
    const { value, path } = ownSetting(container, field);
    if ((value === true) === wanted) return [];
    const message = `Container ${container.name} has ${field} ${value === undefined ? 'unset' : quoteValue(value)}, but ${author} requires ${wanted}.`;
    return [{ path, message, remedy: `Set ${fieldToEdit(resource, path)} to ${wanted}.` }];
  });
}

function foreignImages({ resource, pod, security, author }: Subject): Fault[] {
  const paths = [
    ...containersOf(pod).map(({ path }) => [...path, 'image']),
    ...listAt(pod.spec, 'volumes').map((_, index) => [...pod.specPath, 'volumes', index, 'image', 'reference']),
  ];
  return paths.flatMap((path) => {
    const image = stringAt(resource.object, ...path);
    if (!image || security.allowedRegistries.some((registry) => isFromRegistry(image, registry))) return [];
    const { repository } = parseImage(image);
    const origin = image.startsWith(repository) ? '' : ` (that is, ${quoteValue(repository)})`;
    const message = `The image ${quoteValue(image)}${origin} is not from ${listed(security.allowedRegistries, 'or')}, as ${author} requires.`;
    return [{ path, message, remedy: `Set ${fieldToEdit(resource, path)} to an image from there.` }];
  });
}

function podSecurityBreaches({ resource, pod, security, author }: Subject): Fault[] {
  const level = security.podSecurityStandard;
  return findBreaches(pod, level).map((breach) => ({
    path: breach.path,
    message: `${formatPath(breach.path)} ${breach.problem}, which the ${level} Pod Security Standard of ${author} does not allow.`,
    remedy: remedyFor(breach, resource),
  }));
}

const CHECKS: readonly Check[] = [
  { rule: 'cluster.non-root', demand: 'enforceNonRoot', isOn: (it) => it.enforceNonRoot, faults: rootContainers },
  {
    rule: 'cluster.read-only-root',
    demand: 'enforceReadOnlyRoot',
    isOn: (it) => it.enforceReadOnlyRoot,
    faults: (subject) => containersUnlike(subject, 'readOnlyRootFilesystem', true),
  },
  {
    rule: 'cluster.privileged',
    demand: 'disallowPrivileged',
    isOn: (it) => it.disallowPrivileged,
    faults: (subject) => containersUnlike(subject, 'privileged', false),
  },
  {
    rule: 'cluster.registry',
    demand: 'allowedRegistries',
    isOn: (it) => it.allowedRegistries.length > 0,
    faults: foreignImages,
  },
  {
    rule: 'cluster.pod-security',
    demand: 'podSecurityStandard',
    isOn: (it) => it.podSecurityStandard !== 'privileged',
    faults: podSecurityBreaches,
  },
];

function unreadable({ object }: Resource, { rule }: Check): NotChecked {
  return {
    rule,
    object: refOf(object),
    reason: `${describeObject(object)} makes pods in a way that cannot be followed.`,
  };
}

export const security: ObjectRule = {
  scope: 'object',
  guards: (namespace, app) =>
    personasIn(namespace, app)
      .flatMap(({ value }) => value.spec.policies?.security ?? [])
      .flatMap((demands) => CHECKS.filter(({ isOn }) => isOn(demands)).map(({ rule }) => rule)),
  check(resource, app) {
    const pod = podOf(resource.object);
    if (!pod && !hasUnreadablePods(resource.object)) return [];
    return personasFor(resource, app).flatMap((persona) => {
      const security = persona.value.spec.policies?.security;
      if (!security) return [];
      app.budget.spend('steps', 20);
      const checks = CHECKS.filter(({ isOn }) => isOn(security));
      if (!pod) return checks.map((check): Outcome => unreadable(resource, check));
      const subject = { resource, pod, security, author: describePersona(persona) };
      return checks.flatMap(({ rule, demand, faults }) =>
        checking(
          app,
          () => [rule],
          () =>
            faults(subject).map((fault) =>
              findingFor(resource, persona, { ...fault, rule, demand: ['policies', 'security', demand] }),
            ),
        ),
      );
    });
  },
};
