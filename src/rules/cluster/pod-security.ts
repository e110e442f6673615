/** The Pod Security Standards, as Kubernetes 1.34 enforces them. */
import { formatPath, type Json, listAt, objectAt, type Path, scalarText, stringAt, valueAt } from '../../kube/json.ts';
import { showValue } from '../../kube/schema/problem.ts';
import { containersOf, type PodTemplate } from '../../kube/workload.ts';
import { fieldToEdit, type Resource } from '../../source/resource.ts';

/** The laxest first. */
export const POD_SECURITY_LEVELS = ['privileged', 'baseline', 'restricted'] as const;

export type PodSecurityLevel = (typeof POD_SECURITY_LEVELS)[number];

export interface PodSecurityViolation {
  /** In the workload. */
  readonly path: Path;
  /** Continues a sentence that starts with the field. */
  readonly problem: string;
  readonly remedy: string;
  /** The minor version of Kubernetes from which it is one. */
  readonly since?: number;
}

/** A value in a workload, present or not. */
interface Field {
  readonly value: Json | undefined;
  readonly path: Path;
}

interface Pod {
  readonly spec: Field;
  readonly annotations: Field;
  readonly containers: readonly Field[];
}

const CAPABILITIES =
  'AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID SYS_CHROOT';
const SELINUX_TYPES = 'container_t container_init_t container_kvm_t container_engine_t';
const SYSCTLS =
  'kernel.shm_rmid_forced net.ipv4.ip_local_port_range net.ipv4.ip_local_reserved_ports net.ipv4.ip_unprivileged_port_start net.ipv4.ping_group_range net.ipv4.tcp_fin_timeout net.ipv4.tcp_keepalive_intvl net.ipv4.tcp_keepalive_probes net.ipv4.tcp_keepalive_time net.ipv4.tcp_rmem net.ipv4.tcp_syncookies net.ipv4.tcp_wmem';
const VOLUME_TYPES = 'configMap csi downwardAPI emptyDir ephemeral image persistentVolumeClaim projected secret';
const PROFILES = 'RuntimeDefault Localhost';
const HANDLERS = ['livenessProbe', 'readinessProbe', 'startupProbe', 'lifecycle.postStart', 'lifecycle.preStop'];
const APPARMOR_PREFIX = 'container.apparmor.security.beta.kubernetes.io/';

function child(field: Field, step: string | number): Field {
  return { value: valueAt(field.value, step) ?? undefined, path: [...field.path, step] };
}

function at(field: Field, dotted: string): Field {
  return dotted.split('.').reduce(child, field);
}

/** The fields that are set, where `*` stands for every item of a list or member of a map. */
function select(roots: readonly Field[], dotted: string): Field[] {
  let fields = roots;
  for (const step of dotted.split('.')) {
    const stepsOf = ({ value }: Field): (string | number)[] =>
      step === '*' ? [...listAt(value).keys(), ...Object.keys(objectAt(value) ?? {})] : [step];
    fields = fields
      .flatMap((field) => stepsOf(field).map((next) => child(field, next)))
      .filter(({ value }) => value !== undefined);
  }
  return [...fields];
}

function nameOf(field: Field): string {
  return formatPath(field.path.slice(field.path.findLastIndex((step) => typeof step === 'string')));
}

function breach(field: Field, remedy: string): PodSecurityViolation {
  const problem =
    field.value === undefined ? 'is not set' : `is ${typeof field.value === 'object' ? 'set' : showValue(field.value)}`;
  return { path: field.path, problem, remedy };
}

function since(minor: number, breaches: readonly PodSecurityViolation[]): PodSecurityViolation[] {
  return breaches.map((it) => ({ ...it, since: minor }));
}

function forbid(fields: readonly Field[]): PodSecurityViolation[] {
  return fields.filter(({ value }) => value).map((field) => breach(field, `Remove ${nameOf(field)}.`));
}

function allowOnly(fields: readonly Field[], allowed: string): PodSecurityViolation[] {
  const values = allowed.split(' ');
  return fields
    .filter(({ value }) => value !== '' && !values.includes(scalarText(value)))
    .map((field) => breach(field, `Remove it, or use ${values.length > 1 ? 'one of ' : ''}${values.join(', ')}.`));
}

function podFields(template: PodTemplate): Pod {
  const annotationsPath = [...template.specPath.slice(0, -1), 'metadata', 'annotations'];
  return {
    spec: { value: template.spec, path: template.specPath },
    annotations: { value: template.metadata.annotations, path: annotationsPath },
    containers: containersOf(template).map(({ spec, path }) => ({ value: spec, path })),
  };
}

function checkAppArmorAnnotations(pod: Pod): PodSecurityViolation[] {
  return select([pod.annotations], '*')
    .filter(
      ({ path, value }) =>
        String(path.at(-1)).startsWith(APPARMOR_PREFIX) &&
        !/^(?:$|runtime\/default$|localhost\/)/.test(scalarText(value)),
    )
    .map((field) => breach(field, 'Remove it, or use runtime/default or localhost/NAME.'));
}

function checkBaseline(pod: Pod): PodSecurityViolation[] {
  const { spec, containers } = pod;
  const contexts = select([spec, ...containers], 'securityContext');
  const handlers = HANDLERS.flatMap((handler) => select(containers, handler));
  return [
    ...forbid(['hostNetwork', 'hostPID', 'hostIPC', 'volumes.*.hostPath'].flatMap((field) => select([spec], field))),
    ...forbid(select(containers, 'ports.*.hostPort')),
    ...since(34, forbid(['httpGet.host', 'tcpSocket.host'].flatMap((field) => select(handlers, field)))),
    ...forbid(
      ['privileged', 'windowsOptions.hostProcess', 'seLinuxOptions.user', 'seLinuxOptions.role'].flatMap((field) =>
        select(contexts, field),
      ),
    ),
    ...allowOnly(select(contexts, 'seLinuxOptions.type'), SELINUX_TYPES),
    ...allowOnly(select(contexts, 'procMount'), 'Default'),
    ...allowOnly(select(contexts, 'seccompProfile.type'), PROFILES),
    ...allowOnly(select(contexts, 'appArmorProfile.type'), PROFILES),
    ...allowOnly(select(contexts, 'sysctls.*.name'), SYSCTLS),
    ...checkAppArmorAnnotations(pod),
  ];
}

/** A setting that each container must have, unless the pod has it. */
function unset({ spec, containers }: Pod, dotted: string): Field[] {
  if (at(spec, dotted).value !== undefined) return [];
  return containers.map((container) => at(container, dotted)).filter(({ value }) => value === undefined);
}

function checkVolumeTypes({ spec }: Pod): PodSecurityViolation[] {
  const allowed = VOLUME_TYPES.split(' ');
  return select([spec], 'volumes.*.*')
    .filter((source) => !['name', 'hostPath', ...allowed].includes(nameOf(source)))
    .map((source) => breach(source, `Use a volume of one of these types: ${allowed.join(', ')}.`));
}

function checkLinuxRestrictions(pod: Pod): PodSecurityViolation[] {
  const inEach = (dotted: string): Field[] => pod.containers.map((container) => at(container, dotted));
  return [
    ...inEach('securityContext.allowPrivilegeEscalation')
      .filter(({ value }) => value !== false)
      .map((field) => breach(field, 'Set allowPrivilegeEscalation: false.')),
    ...since(
      22,
      inEach('securityContext.capabilities.drop')
        .filter(({ value }) => !listAt(value).includes('ALL'))
        .map(({ path }) => ({ path, problem: 'does not list ALL', remedy: 'Set capabilities.drop: [ALL].' })),
    ),
    ...since(
      19,
      unset(pod, 'securityContext.seccompProfile.type').map((field) =>
        breach(field, 'Set seccompProfile.type: RuntimeDefault on the pod or on each container.'),
      ),
    ),
  ];
}

function checkRestricted(pod: Pod): PodSecurityViolation[] {
  const contexts = select([pod.spec, ...pod.containers], 'securityContext');
  const mayBeRoot = [
    ...select(contexts, 'runAsNonRoot').filter(({ value }) => value !== true),
    ...unset(pod, 'securityContext.runAsNonRoot'),
  ];
  return [
    ...checkVolumeTypes(pod),
    ...mayBeRoot.map((field) =>
      breach(field, 'Set runAsNonRoot: true on the pod or on each container, and false nowhere.'),
    ),
    ...since(
      23,
      select(contexts, 'runAsUser')
        .filter(({ value }) => value === 0)
        .map((field) => breach(field, 'Use a user id other than 0.')),
    ),
    ...(stringAt(pod.spec.value, 'os', 'name') === 'windows' ? [] : checkLinuxRestrictions(pod)),
  ];
}

/** From Kubernetes 1.35, root in a user namespace is no breach. */
function isExcused({ spec }: PodTemplate, { path }: PodSecurityViolation, level: PodSecurityLevel): boolean {
  const fields = level === 'baseline' ? ['procMount'] : ['runAsUser', 'runAsNonRoot'];
  return spec.hostUsers === false && fields.includes(String(path.at(-1)));
}

/** `minor` is the version of the standard. */
export function findBreaches(template: PodTemplate, level: PodSecurityLevel, minor = 34): PodSecurityViolation[] {
  if (level === 'privileged') return [];
  const pod = podFields(template);
  const added = select(pod.containers, 'securityContext.capabilities.add.*');
  const isRestricted = level === 'restricted';
  return [
    ...checkBaseline(pod),
    ...allowOnly(added, isRestricted && minor >= 22 ? 'NET_BIND_SERVICE' : CAPABILITIES),
    ...(isRestricted ? checkRestricted(pod) : []),
  ].filter((it) => (it.since ?? 0) <= minor && !(minor >= 35 && isExcused(template, it, level)));
}

export function remedyFor({ path, remedy }: PodSecurityViolation, resource: Resource): string {
  const field = fieldToEdit(resource, path);
  return field === formatPath(path) ? remedy : `${remedy} It comes from ${field}.`;
}
