import {
  all,
  between,
  type Check,
  DISTINCT,
  distinctBy,
  each,
  exactlyOne,
  filled,
  findRepeats,
  type KindChecks,
  oneOf,
  REQUIRED,
  required,
  struct,
  text,
} from './checks.ts';
import { ACCESS_MODES, CLAIM_SPEC, VOLUME_MODE } from './claim.ts';
import type { Field } from './field.ts';
import { NODE_SELECTOR } from './node-selector.ts';
import {
  DNS_LABEL,
  isQualified,
  NO_BACKSTEP,
  POSITIVE_QUANTITY,
  QUALIFIED_FORM,
  QUALIFIED_NAME,
  SUBDOMAIN,
} from './values.ts';
import { CSI_DRIVER_NAME, VOLUME_SOURCES } from './volume-sources.ts';

const SECRET_REF = struct({ name: required(SUBDOMAIN), namespace: required(DNS_LABEL) });

const SOURCES: Readonly<Record<string, Check>> = {
  ...VOLUME_SOURCES,
  local: struct({ path: required(NO_BACKSTEP) }, (local) =>
    local.parent.at('nodeAffinity').require('for a local volume'),
  ),
  csi: struct({
    driver: required(CSI_DRIVER_NAME),
    volumeHandle: REQUIRED,
    controllerPublishSecretRef: SECRET_REF,
    controllerExpandSecretRef: SECRET_REF,
    nodePublishSecretRef: SECRET_REF,
    nodeExpandSecretRef: SECRET_REF,
  }),
};

const CAPACITY = struct({ storage: required(POSITIVE_QUANTITY) }, ({ members }) => {
  for (const member of members) if (member.key !== 'storage') member.forbid('beside storage');
});

const VOLUME_SPEC = struct(
  {
    ...SOURCES,
    accessModes: ACCESS_MODES,
    capacity: required(CAPACITY),
    persistentVolumeReclaimPolicy: oneOf('Retain Delete Recycle'),
    storageClassName: SUBDOMAIN,
    volumeMode: VOLUME_MODE,
    nodeAffinity: struct({ required: required(NODE_SELECTOR) }),
    volumeAttributesClassName: filled(
      all(SUBDOMAIN, (name) => name.parent.at('csi').require('beside volumeAttributesClassName')),
    ),
  },
  exactlyOne(Object.keys(SOURCES).join(' ')),
  (spec) => {
    const policy = spec.at('persistentVolumeReclaimPolicy');
    if (policy.text === 'Recycle' && /^\/+$/.test(spec.at('hostPath', 'path').text))
      policy.conflict("must not be Recycle for the node's root");
  },
);

const DRIVER = required(text((name) => isQualified(name.toLowerCase()), `be ${QUALIFIED_FORM}`));

const PARAMETERS: Check = ({ members }) => {
  for (const member of members) if (member.key === '') member.conflict('has an empty key');
};

const TOPOLOGIES = each(
  struct({
    matchLabelExpressions: each(
      struct({ key: required(QUALIFIED_NAME), values: required(DISTINCT) }),
      distinctBy('key'),
    ),
  }),
  ({ items }) =>
    findRepeats(items, (term) => JSON.stringify(term.at('matchLabelExpressions').items.map(describeTopology))),
);

function describeTopology(requirement: Field): string {
  return `${requirement.at('key').text}=${requirement
    .at('values')
    .items.map((it) => it.text)
    .sort()}`;
}

export const KINDS: KindChecks = {
  PersistentVolumeClaim: struct({ spec: required(CLAIM_SPEC) }),
  PersistentVolume: struct({ spec: required(VOLUME_SPEC) }),
  StorageClass: struct({
    provisioner: DRIVER,
    parameters: PARAMETERS,
    reclaimPolicy: oneOf('Delete Retain'),
    volumeBindingMode: filled(oneOf('Immediate WaitForFirstConsumer')),
    allowedTopologies: TOPOLOGIES,
  }),
  VolumeAttributesClass: struct({
    driverName: DRIVER,
    parameters: required(all(PARAMETERS, (it) => (it.members.length === 0 ? it.must('have a member') : undefined))),
  }),
  CSIDriver: struct({
    spec: struct({
      fsGroupPolicy: filled(oneOf('ReadWriteOnceWithFSType File None')),
      volumeLifecycleModes: each(filled(oneOf('Persistent Ephemeral'))),
      tokenRequests: each(struct({ expirationSeconds: between(600, 2 ** 32) }), ({ items }) =>
        findRepeats(items, (request) => `the audience "${request.at('audience').text}"`),
      ),
    }),
  }),
};
