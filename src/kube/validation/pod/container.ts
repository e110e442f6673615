import { quantityOf } from '../../quantity.ts';
import {
  all,
  type Check,
  distinctBy,
  each,
  findRepeats,
  mergedBy,
  oneOf,
  REQUIRED,
  required,
  struct,
  unlessGate,
  unlessZero,
} from '../checks.ts';
import type { Field } from '../field.ts';
import { DNS_LABEL, invalidKey, PORT_NAME, PORT_NUMBER, PROTOCOL } from '../values.ts';
import { ENV, ENV_FROM } from './environment.ts';
import { DEVICES, MOUNTS } from './mounts.ts';
import { KILLING_PROBE, LIFECYCLE, READINESS_PROBE } from './probes.ts';
import { CONTAINER_SECURITY } from './security.ts';

const RESIZE_POLICY = struct(
  { resourceName: required(oneOf('cpu memory')), restartPolicy: required(oneOf('NotRequired RestartContainer')) },
  (policy) => {
    const [restart, pod] = [policy.at('restartPolicy'), policy.parent.parent.parent.parent];
    if (restart.text !== 'RestartContainer' || pod.at('restartPolicy').text !== 'Never') return;
    restart.conflict("must be NotRequired when the pod's restartPolicy is Never");
  },
);

const WHOLE_PAGES: Check = ({ members }) => {
  for (const amount of members) {
    const [, size] = /^hugepages-(.*)$/.exec(String(amount.key)) ?? [];
    if (size === undefined) continue;
    const page = quantityOf(size)?.nanos ?? 0n;
    if (page <= 0n) invalidKey(amount, 'hugepages-SIZE, as in hugepages-2Mi');
    else if ((quantityOf(amount.value)?.nanos ?? 0n) % page !== 0n) amount.must(`be a multiple of ${size}`);
  }
};

/** The rest of requests and limits is judged with the quotas, since a LimitRange fills them in. */
const COMMON = struct({
  name: required(DNS_LABEL),
  image: REQUIRED,
  imagePullPolicy: oneOf('Always IfNotPresent Never'),
  terminationMessagePolicy: oneOf('File FallbackToLogsOnError'),
  ports: each(
    struct({
      name: PORT_NAME,
      containerPort: required(PORT_NUMBER),
      hostPort: unlessZero(PORT_NUMBER),
      protocol: PROTOCOL,
    }),
    distinctBy('name'),
    mergedBy((port) => `the port ${port.at('containerPort').number}/${port.at('protocol').text || 'TCP'}`),
  ),
  resources: struct({ requests: WHOLE_PAGES, limits: WHOLE_PAGES }),
  env: ENV,
  envFrom: ENV_FROM,
  volumeMounts: MOUNTS,
  volumeDevices: DEVICES,
  securityContext: CONTAINER_SECURITY,
  resizePolicy: each(RESIZE_POLICY, distinctBy('resourceName')),
});

const LASTING = struct({
  lifecycle: LIFECYCLE,
  livenessProbe: KILLING_PROBE,
  startupProbe: KILLING_PROBE,
  readinessProbe: READINESS_PROBE,
});

/** Without its feature gate, the server drops any but a sidecar's. */
function gatedRestart(policy: Field): Field {
  const isKnown = ['Always', 'OnFailure', 'Never'].includes(policy.text);
  return isKnown ? unlessGate('ContainerRestartRules', policy) : policy.noting({ isDropped: true });
}

export const CONTAINER: Check = all(COMMON, LASTING, (container) => {
  const policy = container.at('restartPolicy');
  if (policy.isSet) gatedRestart(policy).conflict('is only for init containers', 'Move it to the pod, or remove it.');
});

export const INIT_CONTAINER: Check = all(COMMON, (container) => {
  const policy = container.at('restartPolicy');
  if (policy.text === 'Always') return LASTING(container);
  if (policy.isSet) required(oneOf('Always'))(gatedRestart(policy));
  for (const key of ['lifecycle', 'livenessProbe', 'readinessProbe', 'startupProbe']) {
    container.at(key).forbid('in an init container', 'Remove it, or make this a sidecar with restartPolicy: Always.');
  }
});

export function checkHostPorts(pod: Field, isPod: boolean): void {
  const isOnHost = pod.at('hostNetwork').value === true;
  const identityOf = (port: Field): string => {
    // Only a Pod gets its host ports filled in.
    const number = port.at('hostPort').number || (isOnHost && isPod && port.at('containerPort').number);
    return number ? `the host's port ${port.at('hostIP').text}:${number}/${port.at('protocol').text || 'TCP'}` : '';
  };
  const ports = pod.at('containers').items.flatMap((container) => container.at('ports').items);
  findRepeats(ports, identityOf);
  for (const container of pod.at('initContainers').items) findRepeats(container.at('ports').items, identityOf);
  for (const port of isOnHost ? ports : []) {
    const [host, own] = [port.at('hostPort'), port.at('containerPort').number];
    if (host.number && host.number !== own) host.conflict('must equal containerPort with hostNetwork', 'Remove it.');
  }
}
