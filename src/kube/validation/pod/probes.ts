import {
  all,
  atLeast,
  type Check,
  each,
  exactlyOne,
  having,
  NOT_NEGATIVE,
  oneOf,
  required,
  struct,
  text,
} from '../checks.ts';
import { PORT, PORT_NUMBER } from '../values.ts';

const DEFAULT_GRACE_SECONDS = 30;

const ACTIONS = {
  exec: having('command'),
  httpGet: struct({
    port: required(PORT),
    scheme: oneOf('HTTP HTTPS'),
    httpHeaders: each(
      struct({ name: required(text((name) => /^[-A-Za-z\d]+$/.test(name), 'be letters, digits or "-"')) }),
    ),
  }),
  tcpSocket: struct({ port: required(PORT) }),
};

const PROBE = struct(
  {
    ...ACTIONS,
    grpc: struct({ port: required(PORT_NUMBER) }),
    initialDelaySeconds: NOT_NEGATIVE,
    timeoutSeconds: NOT_NEGATIVE,
    periodSeconds: NOT_NEGATIVE,
    successThreshold: NOT_NEGATIVE,
    failureThreshold: NOT_NEGATIVE,
    terminationGracePeriodSeconds: atLeast(1),
  },
  exactlyOne('exec httpGet tcpSocket grpc'),
);

/** A liveness or startup probe. */
export const KILLING_PROBE: Check = all(PROBE, (probe) => {
  const threshold = probe.at('successThreshold');
  if ((threshold.number ?? 1) > 1) threshold.must('be 1, except in a readiness probe');
});

export const READINESS_PROBE: Check = all(PROBE, (probe) =>
  probe.at('terminationGracePeriodSeconds').forbid('in a readiness probe'),
);

const HANDLER = struct(
  { ...ACTIONS, sleep: struct({ seconds: NOT_NEGATIVE }) },
  exactlyOne('exec httpGet tcpSocket sleep'),
);

export const LIFECYCLE: Check = struct({ postStart: HANDLER, preStop: HANDLER }, (lifecycle) => {
  const pod = lifecycle.parent.parent.parent;
  const given = pod.at('terminationGracePeriodSeconds').number ?? DEFAULT_GRACE_SECONDS;
  // A Pod's negative period is taken for one second.
  const grace = given < 0 ? 1 : given;
  for (const hook of ['postStart', 'preStop']) {
    const seconds = lifecycle.at(hook, 'sleep', 'seconds');
    if ((seconds.number ?? 0) <= grace) continue;
    seconds.conflict(
      `is ${seconds.number}, but the pod's grace period is ${grace} seconds`,
      "Sleep less, or raise the pod's terminationGracePeriodSeconds.",
    );
  }
});
