import {
  all,
  atLeast,
  between,
  type Check,
  each,
  filled,
  findRepeats,
  type KindChecks,
  NOT_NEGATIVE,
  ofNew,
  oneOf,
  REQUIRED,
  required,
  struct,
  text,
} from './checks.ts';
import type { Field } from './field.ts';
import { LABELS } from './labels.ts';
import { OWNED_FINALIZER } from './metadata.ts';
import { TOLERATIONS } from './pod/scheduling.ts';
import { DNS_LABEL, OVERHEAD, PORT_NUMBER, QUALIFIED_NAME, RFC_1035_LABEL, SUBDOMAIN } from './values.ts';

const POD_SECURITY_LEVEL = filled(oneOf('privileged baseline restricted'));
const POD_SECURITY_VERSION = filled(
  text((it) => /^(?:latest|v1\.(?:0|[1-9]\d*))$/.test(it), 'be latest, or a release such as v1.34'),
);

/** Pod Security admission reads these, and is on unless a cluster turns it off. */
const POD_SECURITY_LABELS: Check = ({ members }) => {
  for (const label of members) {
    const [, name] = /^pod-security\.kubernetes\.io\/(.*)$/.exec(String(label.key)) ?? [];
    if (name === undefined) continue;
    if (/^(?:enforce|audit|warn)$/.test(name)) POD_SECURITY_LEVEL(label);
    else if (/^(?:enforce|audit|warn)-version$/.test(name)) POD_SECURITY_VERSION(label);
  }
};

const SYSTEM_PRIORITIES: ReadonlyMap<string, number> = new Map([
  ['system-cluster-critical', 2_000_000_000],
  ['system-node-critical', 2_000_001_000],
]);

function checkPriority(priority: Field): void {
  const [name, value] = [priority.at('metadata', 'name'), priority.at('value')];
  if (!name.text.startsWith('system-')) between(-(2 ** 31), 1_000_000_000)(value);
  else if (SYSTEM_PRIORITIES.get(name.text) !== (value.number ?? 0))
    name.must('not start with "system-", which is reserved');
}

function checkApiService(service: Field): void {
  const [name, spec] = [service.at('metadata', 'name'), service.at('spec')];
  const expected = `${spec.at('version').text}.${spec.at('group').text}`;
  if (name.text !== expected) name.conflict(`must be the version and the group: ${expected.slice(0, 200)}`);
  if (spec.at('version').text !== 'v1') spec.at('group').require();
  const skips = spec.at('insecureSkipTLSVerify');
  if (!spec.at('service').isSet) spec.at('caBundle').forbid('without a service');
  if (skips.value === true && (spec.at('caBundle').isFilled || !spec.at('service').isSet))
    skips.forbid('beside caBundle, or without a service');
}

export const KINDS: KindChecks = {
  Namespace: struct({
    metadata: struct({ labels: ofNew(POD_SECURITY_LABELS) }),
    spec: struct({ finalizers: ofNew(each(filled(all(QUALIFIED_NAME, OWNED_FINALIZER)))) }),
  }),
  PriorityClass: struct({ preemptionPolicy: filled(oneOf('PreemptLowerPriority Never')) }, checkPriority),
  RuntimeClass: struct({
    handler: required(DNS_LABEL),
    overhead: struct({ podFixed: OVERHEAD }),
    scheduling: struct({
      nodeSelector: LABELS,
      tolerations: all(TOLERATIONS, ({ items }) =>
        findRepeats(items, (it) => ['key', 'operator', 'value', 'effect'].map((key) => it.at(key).text).join(' ')),
      ),
    }),
  }),
  Lease: struct({ spec: struct({ leaseDurationSeconds: atLeast(1), leaseTransitions: NOT_NEGATIVE }) }),
  APIService: struct(
    {
      spec: required(
        struct({
          group: SUBDOMAIN,
          version: required(RFC_1035_LABEL),
          groupPriorityMinimum: required(between(1, 20_000)),
          versionPriority: required(between(1, 1000)),
          service: struct({ name: REQUIRED, namespace: REQUIRED, port: PORT_NUMBER }),
        }),
      ),
    },
    checkApiService,
  ),
};
