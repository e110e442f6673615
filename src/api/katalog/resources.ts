import * as z from 'zod';
import { isApiVersion, isKindName } from '../../kube/names.ts';
import { forEach, guard } from './conditions.ts';
import { PROFILE_FIELDS, scaling } from './profiles.ts';
import {
  count,
  flag,
  integer,
  oneOf,
  optional,
  port,
  portOrName,
  protocol,
  quantity,
  required,
  text,
  textMap,
  texts,
  unchecked,
  word,
} from './scalars.ts';
import { SCHEDULING_FIELDS } from './scheduling.ts';

/** What decides whether and how often an entry is rendered, rather than what it holds. */
export const CONTROL_FIELDS = { ...guard, forEach, ...unchecked('reconcile', 'sleep', 'forceConflict') };

const common = { name: word, namespace: word, labels: textMap, annotations: textMap, ...CONTROL_FIELDS };
const copyable = { ...common, fromNamespace: word, toNamespaces: texts };
const accessModes = z.array(oneOf('ReadWriteOnce', 'ReadOnlyMany', 'ReadWriteMany', 'ReadWriteOncePod')).optional();
const named = z.strictObject({ name: required }).optional();
const keyReference = z.strictObject({ name: required, key: required, optional: flag }).optional();
const envSources = z
  .array(z.strictObject({ name: required, prefix: word, suffix: word, optional: flag, keys: texts }))
  .optional();

const variable = z.strictObject({
  value: text.optional(),
  valueFrom: z
    .strictObject({
      secretKeyRef: keyReference,
      configMapKeyRef: keyReference,
      fieldRef: z.strictObject({ fieldPath: required, apiVersion: word }).optional(),
      resourceFieldRef: z.strictObject({ resource: required, divisor: optional(quantity) }).optional(),
    })
    .optional(),
});

const env = z
  .union([z.array(variable.extend({ name: required })), z.record(z.string(), z.union([text, variable]))])
  .optional();

const probe = z
  .strictObject({
    type: optional(oneOf('http', 'tcp')),
    path: word,
    port: optional(integer(0, 65_535)),
    profile: word,
    ...PROFILE_FIELDS.probes,
  })
  .optional();

const volume = z.strictObject({
  name: required,
  configMap: named,
  secret: named,
  emptyDir: z.strictObject({ medium: word, sizeLimit: optional(quantity) }).optional(),
  persistentVolumeClaim: z.strictObject({ claimName: required, readOnly: flag }).optional(),
  hostPath: z.strictObject({ path: required, type: word }).optional(),
});

const pod = z.strictObject({
  ...common,
  image: required,
  command: texts,
  args: texts,
  workingDirectory: word,
  port: optional(integer(0, 65_535)),
  protocol,
  env,
  envFrom: z.strictObject({ secretRef: envSources, configMapRef: envSources }).optional(),
  resources: z.strictObject({ profile: word, ...PROFILE_FIELDS.resources }).optional(),
  probes: z.strictObject({ startup: probe, liveness: probe, readiness: probe }).optional(),
  securityContext: z.strictObject({ profile: word, ...PROFILE_FIELDS.containerSecurity }).optional(),
  podSecurity: z.strictObject({ profile: word, ...PROFILE_FIELDS.podSecurity }).optional(),
  volumes: z.array(volume).optional(),
  volumeMounts: z
    .array(z.strictObject({ name: required, mountPath: required, subPath: word, readOnly: flag }))
    .optional(),
  serviceAccountName: word,
  imagePullSecrets: z.array(z.union([text, z.strictObject({ name: text }).transform(({ name }) => name)])).optional(),
  ...SCHEDULING_FIELDS,
});

const replicaSet = pod.extend({ replicas: count, selector: textMap, ...unchecked('autoscale') });
const deployment = replicaSet.extend({
  rollingUpdate: z.strictObject({ profile: word, ...PROFILE_FIELDS.rollingUpdate }).optional(),
});

const role = z.strictObject({
  ...common,
  rules: z
    .array(
      z.strictObject({
        apiGroups: texts,
        resources: texts,
        verbs: z.array(required).min(1),
        resourceNames: z.array(required).optional(),
        nonResourceURLs: texts,
      }),
    )
    .optional(),
});

const binding = z.strictObject({
  ...common,
  roleRef: z.strictObject({ kind: optional(oneOf('Role', 'ClusterRole')), name: required, apiGroup: word }),
  subjects: z
    .array(
      z.strictObject({
        kind: oneOf('ServiceAccount', 'User', 'Group'),
        name: required,
        namespace: word,
        apiGroup: word,
      }),
    )
    .optional(),
});

/** An entry of each list that a hook can hold. */
export const ENTRY_SCHEMAS = {
  namespaces: z.strictObject({ ...common, finalizers: texts }),
  secrets: z.strictObject({
    ...copyable,
    type: word,
    data: textMap,
    fromSecret: word,
    once: flag,
    rotateAfter: word,
    ...unchecked('tls'),
  }),
  configMaps: z.strictObject({ ...copyable, data: textMap, fromConfigMap: word }),
  networkPolicies: z.strictObject({
    ...copyable,
    profile: word,
    fromNetworkPolicy: word,
    ...PROFILE_FIELDS.networkPolicies,
  }),
  resourceQuotas: z.strictObject({
    ...copyable,
    profile: word,
    fromResourceQuota: word,
    ...PROFILE_FIELDS.resourceQuotas,
  }),
  limitRanges: z.strictObject({ ...copyable, profile: word, fromLimitRange: word, ...PROFILE_FIELDS.limitRanges }),
  clusterRoles: role,
  clusterRoleBindings: binding,
  serviceAccounts: z.strictObject(common),
  roles: role,
  roleBindings: binding,
  custom: z.looseObject({
    ...CONTROL_FIELDS,
    ...unchecked('hasStatus', 'namespaced', 'status'),
    apiVersion: text.refine(isApiVersion, 'must be written like apps/v1'),
    kind: text.refine(isKindName, 'must be written like Deployment'),
    // Hosts apply the items in place of the object, and no rule would have seen them.
    items: z
      .unknown()
      .refine((items) => !Array.isArray(items), 'must be split into one custom entry for each item')
      .optional(),
    metadata: z
      .strictObject({
        name: word,
        namespace: word,
        labels: textMap,
        annotations: textMap,
        finalizers: texts,
        namespaced: flag,
      })
      .optional(),
  }),
  replicaSets: replicaSet,
  deployments: deployment,
  services: z.strictObject({
    ...common,
    port,
    targetPort: optional(portOrName),
    type: optional(oneOf('ClusterIP', 'NodePort', 'LoadBalancer')),
    selector: textMap,
    headless: flag,
    protocol,
  }),
  jobs: pod.extend({ backoffLimit: count }),
  cronJobs: pod.extend({
    schedule: required,
    suspend: flag,
    concurrencyPolicy: optional(oneOf('Allow', 'Forbid', 'Replace')),
    startingDeadlineSeconds: count,
    successfulJobsHistoryLimit: count,
    failedJobsHistoryLimit: count,
  }),
  statefulSets: deployment.extend({
    tag: word,
    serviceName: word,
    volumeClaimTemplates: z
      .array(z.strictObject({ name: word, storageSize: quantity, storageClass: word, mountPath: word, accessModes }))
      .optional(),
  }),
  persistentVolumes: z.strictObject({
    ...common,
    capacity: quantity,
    storageClassName: word,
    accessModes,
    reclaimPolicy: optional(oneOf('Retain', 'Delete', 'Recycle')),
    hostPath: word,
    csiDriver: word,
    csiVolumeHandle: word,
  }),
  persistentVolumeClaims: z.strictObject({
    ...common,
    storage: quantity,
    storageClassName: word,
    accessModes,
    volumeMode: optional(oneOf('Filesystem', 'Block')),
    volumeName: word,
  }),
  ingresses: z.strictObject({
    ...common,
    host: word,
    serviceName: required,
    servicePort: portOrName,
    path: word,
    pathType: optional(oneOf('Prefix', 'Exact', 'ImplementationSpecific')),
    className: word,
    tls: z
      .strictObject({ create: flag, secretName: word, hosts: texts, ...unchecked('validFor', 'rotateAfter') })
      .optional(),
  }),
  hpa: z.strictObject({
    ...common,
    ...PROFILE_FIELDS.hpa,
    scaleTargetRef: z.strictObject({ apiVersion: word, kind: word, name: word }).optional(),
    behavior: z.strictObject({ profile: word, ...scaling }).optional(),
  }),
  pdb: z.strictObject({
    ...common,
    ...PROFILE_FIELDS.pdb,
    selector: textMap,
    behavior: z.strictObject({ profile: word }).optional(),
  }),
  pods: pod,
};

export type ListName = keyof typeof ENTRY_SCHEMAS;
export type EntryOf<List extends ListName> = z.output<(typeof ENTRY_SCHEMAS)[List]>;

export const LIST_NAMES = Object.keys(ENTRY_SCHEMAS) as ListName[];

/** Lists that Orkestra accepts and makes nothing of. */
export const INERT_LISTS = `daemonSets serviceMonitors priorityClasses runtimeClasses podTemplates podSecurityPolicies
  priorityLevelConfigurations volumes volumeMounts storageClasses storageLocations storagePools storageBackups
  storageSnapshots storageVolumes`.split(/\s+/);
