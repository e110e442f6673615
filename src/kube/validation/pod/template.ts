import { IP } from '../addresses.ts';
import {
  between,
  type Check,
  distinctBy,
  each,
  exactlyOne,
  filled,
  findRepeats,
  LARGEST_INT32,
  MERGED_BY_NAME,
  mergedBy,
  oneOf,
  required,
  struct,
  text,
  unknownName,
} from '../checks.ts';
import type { Field } from '../field.ts';
import { LABELS, TEMPLATE_METADATA } from '../labels.ts';
import { DNS_LABEL, OVERHEAD, QUALIFIED_NAME, SUBDOMAIN } from '../values.ts';
import { checkPodAnnotations } from './annotations.ts';
import { CONTAINER, checkHostPorts, INIT_CONTAINER } from './container.ts';
import { checkNameservers, DNS_CONFIG } from './dns.ts';
import { checkVolumeUse } from './mounts.ts';
import { AFFINITY, SPREAD, TOLERATIONS } from './scheduling.ts';
import { checkIsolation, POD_SECURITY } from './security.ts';
import { checkVolume } from './volumes.ts';

const POD_RESOURCES: Check = (amounts) => {
  for (const amount of amounts.members) {
    if (!/^(?:cpu$|memory$|hugepages-)/.test(String(amount.key)))
      amount.forbid('for a whole pod', 'Move it to a container.');
  }
};

/** A StatefulSet gives its pods others. */
const HOST_NAME: Check = (name) => (name.root.at('kind').text === 'StatefulSet' ? undefined : DNS_LABEL(name));

const SPEC = struct(
  {
    containers: required(each(CONTAINER)),
    initContainers: each(INIT_CONTAINER),
    ephemeralContainers: (list) => list.forbid('in a manifest', 'Remove it; kubectl debug adds such a container.'),
    restartPolicy: oneOf('Always OnFailure Never'),
    activeDeadlineSeconds: between(1, LARGEST_INT32),
    serviceAccountName: SUBDOMAIN,
    serviceAccount: (alias) => (alias.parent.at('serviceAccountName').isFilled ? undefined : SUBDOMAIN(alias)),
    securityContext: POD_SECURITY,
    os: struct({ name: required(oneOf('linux windows')) }),
    runtimeClassName: filled(SUBDOMAIN),
    overhead: OVERHEAD,
    imagePullSecrets: MERGED_BY_NAME,

    nodeName: SUBDOMAIN,
    nodeSelector: LABELS,
    affinity: AFFINITY,
    tolerations: TOLERATIONS,
    topologySpreadConstraints: SPREAD,
    priorityClassName: SUBDOMAIN,
    preemptionPolicy: filled(oneOf('PreemptLowerPriority Never')),
    schedulingGates: each(struct({ name: required(QUALIFIED_NAME) }), distinctBy('name')),
    readinessGates: each(struct({ conditionType: required(QUALIFIED_NAME) })),

    hostname: HOST_NAME,
    subdomain: HOST_NAME,
    hostAliases: each(
      struct({ ip: required(IP), hostnames: each(filled(SUBDOMAIN)) }),
      mergedBy((alias) => alias.at('ip').text),
    ),
    dnsPolicy: oneOf('ClusterFirst ClusterFirstWithHostNet Default None'),
    dnsConfig: DNS_CONFIG,

    resources: struct({ requests: POD_RESOURCES, limits: POD_RESOURCES, claims: (it) => it.forbid('for a whole pod') }),
    resourceClaims: each(
      struct(
        {
          name: required(DNS_LABEL),
          resourceClaimName: filled(SUBDOMAIN),
          resourceClaimTemplateName: filled(SUBDOMAIN),
        },
        exactlyOne('resourceClaimName resourceClaimTemplateName'),
      ),
      distinctBy('name'),
    ),
  },
  checkNameservers,
);

function checkClaimUse(container: Field, claims: ReadonlySet<string>): void {
  const uses = container.at('resources', 'claims').items;
  for (const use of uses) {
    const name = use.at('name');
    if (name.text && !claims.has(name.text)) unknownName(name, 'item in resourceClaims', claims);
    name.require();
    DNS_LABEL(use.at('request'));
  }
  const whole = new Set(uses.filter((use) => !use.at('request').isFilled).map((use) => use.at('name').text));
  findRepeats(
    uses,
    (use) => use.at('name').text + (whole.has(use.at('name').text) ? '' : `/${use.at('request').text}`),
  );
}

function checkVolumes(spec: Field, containers: readonly Field[], claimNames: readonly string[]): void {
  const names = new Map(claimNames.map((name) => [name, true]));
  // A StatefulSet's claim takes the place of a volume of its name.
  const volumes = spec.at('volumes').items.filter((volume) => !names.has(volume.at('name').text));
  for (const volume of volumes) {
    checkVolume(volume);
    names.set(volume.at('name').text, volume.at('persistentVolumeClaim').isSet || volume.at('ephemeral').isSet);
  }
  findRepeats(volumes.map((volume) => volume.at('name')));
  for (const container of containers) checkVolumeUse(container, names);
}

export function containersIn(spec: Field): Field[] {
  return [...spec.at('containers').items, ...spec.at('initContainers').items];
}

function checkPod(template: Field, isPod: boolean, claimNames: readonly string[]): void {
  const spec = template.at('spec');
  required(SPEC)(spec);
  const containers = containersIn(spec);
  findRepeats(containers.map((container) => container.at('name')));
  checkVolumes(spec, containers, claimNames);
  checkHostPorts(spec, isPod);
  checkIsolation(spec, containers);
  checkPodAnnotations(template, containers);
  const claims = new Set(spec.at('resourceClaims').items.map((claim) => claim.at('name').text));
  for (const container of containers) checkClaimUse(container, claims);
}

/** `claimNames` are the volumes that the template's controller adds. */
export function checkTemplate(template: Field, claimNames: readonly string[] = []): void {
  TEMPLATE_METADATA(template.at('metadata'));
  checkPod(template, false, claimNames);
}

const TRIMMED = text((image) => image === image.trim(), 'have no blanks around it');

export const POD: Check = (pod) => {
  checkPod(pod, true, []);
  const spec = pod.at('spec');
  for (const container of containersIn(spec)) TRIMMED(container.at('image'));
  const volumes = spec.at('volumes').items;
  const made = volumes
    .filter((it) => it.at('ephemeral').isSet)
    .map((it) => `${pod.at('metadata', 'name').text}-${it.at('name').text}`);
  const [own, claims] = [new Set(made), volumes.map((it) => it.at('persistentVolumeClaim', 'claimName'))];
  for (const claim of claims)
    if (own.has(claim.text)) claim.conflict("is the claim of one of the pod's ephemeral volumes");
  if (spec.at('schedulingGates').isFilled) spec.at('nodeName').forbid('beside schedulingGates');
};
