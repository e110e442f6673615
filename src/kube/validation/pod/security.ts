import {
  all,
  atMostBytes,
  between,
  type Check,
  distinctBy,
  each,
  filled,
  LARGEST_INT32,
  oneOf,
  required,
  struct,
  text,
  unlessGate,
} from '../checks.ts';
import type { Field } from '../field.ts';
import { RELATIVE_PATH, SUBDOMAIN } from '../values.ts';

const ID = between(0, LARGEST_INT32);
const SYSCTL = /^[a-z\d](?:[-_a-z\d]*[a-z\d])?$/;
const IPC_SYSCTL = /^(?:kernel[./](?:sem|shm(?:all|max|mni|_rmid_forced)?|msg(?:max|mnb|mni)?)$|fs[./]mqueue[./])/;
const LINUX_ONLY = 'appArmorProfile seLinuxOptions seccompProfile runAsUser runAsGroup';
const LINUX_ONLY_IN_POD = `${LINUX_ONLY} fsGroup fsGroupChangePolicy sysctls supplementalGroups supplementalGroupsPolicy seLinuxChangePolicy`;
const LINUX_ONLY_IN_CONTAINER = `${LINUX_ONLY} capabilities readOnlyRootFilesystem privileged allowPrivilegeEscalation procMount`;

function profile(local: Check): Check {
  return struct({ type: required(oneOf('RuntimeDefault Localhost Unconfined')) }, (it) => {
    const [type, name] = [it.at('type').text, it.at('localhostProfile')];
    if (type === 'Localhost') (name.isSet ? local : () => name.require('with the type Localhost'))(name);
    else if (name.isSet)
      name.conflict('must not be set unless the type is Localhost', 'Remove it, or change the type.');
  });
}

function isWindowsUser(name: string): boolean {
  const [user = '', domain = '', ...more] = name.split('\\').reverse();
  const isUser = user.length <= 104 && /[^. ]/.test(user) && !/["/:;|=,+*?<>@[\]]/.test(user);
  return more.length === 0 && isUser && domain.length < 256 && !/\p{Cc}/u.test(name);
}

const SHARED = {
  runAsUser: ID,
  runAsGroup: ID,
  seccompProfile: profile(RELATIVE_PATH),
  appArmorProfile: profile(
    filled(
      all(
        text((it) => it === it.trim(), 'have no blanks around it'),
        atMostBytes(4095),
      ),
    ),
  ),
  windowsOptions: struct({
    gmsaCredentialSpecName: filled(SUBDOMAIN),
    gmsaCredentialSpec: filled(atMostBytes(64 * 1024)),
    runAsUserName: filled(text(isWindowsUser, 'be a Windows user name, with or without DOMAIN\\ before it')),
  }),
};

function checkEscalation(context: Field): void {
  const escalation = context.at('allowPrivilegeEscalation');
  if (escalation.value !== false) return;
  const remedy = 'Remove one of the two.';
  if (context.at('privileged').value === true) escalation.conflict('is false, but privileged is true', remedy);
  if (context.at('capabilities', 'add').items.some((it) => it.text === 'CAP_SYS_ADMIN')) {
    escalation.conflict('is false, but CAP_SYS_ADMIN is added', remedy);
  }
}

export const CONTAINER_SECURITY: Check = struct(
  { ...SHARED, procMount: filled(oneOf('Default Unmasked')) },
  checkEscalation,
);

const SYSCTL_NAME: Check = (name) => {
  const pod = name.parent.parent.parent.parent;
  if (name.text.length > 253 || !name.text.split(/[./]/).every((part) => SYSCTL.test(part))) {
    name.must('be the name of a sysctl, such as net.core.somaxconn');
  }
  if (pod.at('hostNetwork').value === true && /^net[./]/.test(name.text))
    name.forbid('to a network sysctl with hostNetwork');
  if (pod.at('hostIPC').value === true && IPC_SYSCTL.test(name.text)) name.forbid('to an IPC sysctl with hostIPC');
};

export const POD_SECURITY: Check = struct({
  ...SHARED,
  fsGroup: ID,
  supplementalGroups: each(ID),
  supplementalGroupsPolicy: filled(oneOf('Merge Strict')),
  fsGroupChangePolicy: filled(oneOf('OnRootMismatch Always')),
  seLinuxChangePolicy: filled((it) =>
    oneOf('Recursive')(it.text === 'MountOption' ? unlessGate('SELinuxMount', it) : it),
  ),
  sysctls: each(struct({ name: required(SYSCTL_NAME) }), distinctBy('name')),
});

function forbidTrue(pod: Field, keys: string, condition: string): void {
  for (const key of keys.split(' ')) if (pod.at(key).value === true) pod.at(key).forbid(condition);
}

function checkNamespaces(pod: Field, containers: readonly Field[]): void {
  if (pod.at('shareProcessNamespace').value === true) forbidTrue(pod, 'hostPID', 'beside shareProcessNamespace');
  const hasOwnUsers = pod.at('hostUsers').value === false;
  if (hasOwnUsers) {
    forbidTrue(pod, 'hostPID hostIPC hostNetwork', 'when hostUsers is false');
  }
  for (const container of containers) {
    const mount = container.at('securityContext', 'procMount');
    if (hasOwnUsers) container.at('volumeDevices').noting({ since: '1.34' }).forbid('when hostUsers is false');
    else if (mount.text === 'Unmasked') {
      mount
        .noting({ since: '1.33' })
        .conflict('is Unmasked, which needs hostUsers: false', 'Set that on the pod, or remove this.');
    }
  }
}

function checkHostProcess(pod: Field, containers: readonly Field[]): void {
  const flagOf = (it: Field): Field => it.at('securityContext', 'windowsOptions', 'hostProcess');
  const [ofPod, flags] = [flagOf(pod), containers.map(flagOf)];
  const [first] = [ofPod, ...flags].filter(({ value }) => value === true);
  if (!first) return;
  const other =
    flags.find((flag) => (flag.value ?? ofPod.value) !== true) ?? (ofPod.value === false ? ofPod : undefined);
  other?.conflict('must be true, as hostProcess is for all of a pod or none of it', 'Set hostProcess only on the pod.');
  if (pod.at('hostNetwork').value !== true) first.conflict('needs hostNetwork', 'Set hostNetwork: true on the pod.');
}

function checkSystem(pod: Field, containers: readonly Field[]): void {
  const system = pod.at('os', 'name').text;
  const forbid = (owner: Field, keys: string): void => {
    for (const key of keys.split(' ')) owner.at(key).forbid(`when os.name is ${system}`);
  };
  if (system === 'linux') for (const it of [pod, ...containers]) forbid(it.at('securityContext'), 'windowsOptions');
  if (system !== 'windows') return;
  forbid(pod, 'hostUsers shareProcessNamespace resources');
  forbidTrue(pod, 'hostPID hostIPC', 'when os.name is windows');
  forbid(pod.at('securityContext'), LINUX_ONLY_IN_POD);
  for (const container of containers) forbid(container.at('securityContext'), LINUX_ONLY_IN_CONTAINER);
}

/** What the pod shares with its node, against what its containers ask for. */
export function checkIsolation(pod: Field, containers: readonly Field[]): void {
  checkNamespaces(pod, containers);
  checkHostProcess(pod, containers);
  checkSystem(pod, containers);
}
