import { PROFILE_CLASSES, type ProfileClass } from '../../../api/katalog/profiles.ts';
import type { ListName } from '../../../api/katalog/resources.ts';
import { BUILT_IN_PROFILES } from '../../../expand/katalog/built-in-profiles.ts';
import type { JsonObject } from '../../../kube/json.ts';
import type { Descriptions } from '../annotate.ts';

function profile(profileClass: ProfileClass): Descriptions {
  const builtIn = Object.keys(BUILT_IN_PROFILES[profileClass] ?? {}).join(', ') || 'none';
  return { profile: `The name of one of profiles.${profileClass}. Built in: ${builtIn}.` };
}

export const PROFILES: Descriptions = Object.fromEntries(
  PROFILE_CLASSES.map((name) => [name, `Named sets of ${name} fields, which an entry takes with "profile".`]),
);

const condition: Descriptions = {
  field: 'A dotted path such as spec.tier, or a template. Without a test, it must not be empty.',
  negate: 'Inverts the condition.',
};

export const GUARD: Descriptions = {
  when: ['Conditions that must all pass.', condition],
  or: ['Conditions of which one must pass.', condition],
  anyOf: 'The older name of "or".',
};

const control: Descriptions = {
  ...GUARD,
  forEach: [
    'Renders the entry for each item of a list or key of a map, as .item, .index and .value.',
    { field: 'The path of the list or map.', as: 'Another name for .item.' },
  ],
};

const common: Descriptions = {
  ...control,
  name: "The object's name. Most kinds default to the resource's name and a suffix.",
  namespace: "Default: the resource's.",
  labels: "Added to the owner's label, also on pods.",
  annotations: "The object's annotations.",
};

const copyable: Descriptions = { ...common, toNamespaces: 'Makes a copy in each of these namespaces.' };
const probe = {
  path: 'For an HTTP probe.',
  type: 'http or tcp.',
  port: "Default: the container's.",
  ...profile('probes'),
};

const pod: Descriptions = {
  ...common,
  image: "The image of the pod's one container.",
  command: "Replaces the image's entrypoint.",
  args: "Replaces the image's arguments.",
  port: "The container's port.",
  env: 'A list as in Kubernetes, or a map from name to value.',
  envFrom: 'Lists of Secrets and ConfigMaps. With keys, only those become variables.',
  resources: ['A profile, or requests and limits.', profile('resources')],
  probes: [
    "The container's probes.",
    {
      startup: ['Holds the others back.', probe],
      liveness: ['Restarts it.', probe],
      readiness: ['Gates traffic.', probe],
    },
  ],
  securityContext: ["The container's: a profile, or fields.", profile('containerSecurity')],
  podSecurity: [
    "The pod's: a profile, or fields. The restricted standard also needs a seccompProfile.",
    profile('podSecurity'),
  ],
  volumes: 'Each has a name and one source.',
  volumeMounts: 'As in Kubernetes.',
  topologySpreadConstraints: "As in Kubernetes. labelSelector defaults to the workload's selector.",
};

const replicated: Descriptions = {
  ...pod,
  replicas: 'Left out when an autoscaler targets the workload.',
  selector: "Labels that tell its pods from those of the resource's other workloads. It cannot change once live.",
};
const rolling: Descriptions = {
  ...replicated,
  rollingUpdate: ['A profile, or maxSurge and maxUnavailable.', profile('rollingUpdate')],
};

export const LISTS: Readonly<Record<ListName, Descriptions[string]>> = {
  deployments: ['Deployments.', rolling],
  replicaSets: ['ReplicaSets.', replicated],
  statefulSets: [
    'StatefulSets. Without rollingUpdate, a pod is replaced only when it is deleted.',
    {
      ...rolling,
      tag: 'Appended to image.',
      serviceName: 'Default: its own name. No Service is made.',
      volumeClaimTemplates: [
        'Each is also mounted.',
        { storageClass: 'The default, "", turns dynamic provisioning off.' },
      ],
    },
  ],
  pods: ['Bare pods.', pod],
  jobs: ['Jobs.', pod],
  cronJobs: ['CronJobs.', { ...pod, schedule: 'Five cron fields.', concurrencyPolicy: 'Allow, Forbid or Replace.' }],
  services: [
    "Services for the resource's pods.",
    {
      ...common,
      port: "The Service's one port.",
      targetPort: 'Default: port.',
      type: 'ClusterIP, NodePort or LoadBalancer.',
      selector: 'Default: the workload that listens on targetPort.',
    },
  ],
  ingresses: [
    'Ingresses, each with one host and one path.',
    { ...common, className: 'The ingressClassName.', tls: 'Set secretName; create needs an operator.' },
  ],
  configMaps: ['ConfigMaps.', copyable],
  secrets: ['Secrets.', { ...copyable, data: 'Plain text, written as stringData.' }],
  hpa: [
    'HorizontalPodAutoscalers.',
    {
      ...common,
      scaleTargetRef: "Default: the Deployment with the resource's name.",
      behavior: ['A profile, or scaleUp and scaleDown.', profile('hpa')],
    },
  ],
  pdb: [
    'PodDisruptionBudgets.',
    {
      ...common,
      selector: 'Without one, it covers every pod in the namespace.',
      behavior: ['A profile.', profile('pdb')],
    },
  ],
  networkPolicies: [
    'NetworkPolicies. Selectors are plain maps of labels.',
    { ...copyable, ...profile('networkPolicies') },
  ],
  resourceQuotas: ['ResourceQuotas.', { ...copyable, ...profile('resourceQuotas') }],
  limitRanges: ['LimitRanges.', { ...copyable, ...profile('limitRanges') }],
  serviceAccounts: ['ServiceAccounts.', common],
  namespaces: ['Namespaces.', common],
  roles: ['Roles.', common],
  clusterRoles: ['ClusterRoles.', common],
  roleBindings: ['RoleBindings.', common],
  clusterRoleBindings: ['ClusterRoleBindings.', common],
  persistentVolumeClaims: ['PersistentVolumeClaims.', common],
  persistentVolumes: ['PersistentVolumes.', common],
  custom: ['Objects of any other kind, written out in full.', control],
};

const accessModes = ['ReadWriteOnce'];

/** What the builders fall back to. A test holds the two together. */
export const LIST_DEFAULTS: Partial<Record<ListName, JsonObject>> = {
  deployments: { replicas: 1 },
  replicaSets: { replicas: 1 },
  statefulSets: { replicas: 1, volumeClaimTemplates: { name: 'data', mountPath: '/data', accessModes } },
  jobs: { backoffLimit: 3 },
  cronJobs: { suspend: false, concurrencyPolicy: 'Allow', successfulJobsHistoryLimit: 3, failedJobsHistoryLimit: 1 },
  services: { type: 'ClusterIP', protocol: 'TCP' },
  ingresses: { path: '/', pathType: 'Prefix' },
  secrets: { type: 'Opaque' },
  hpa: { minReplicas: 1, maxReplicas: 1 },
  persistentVolumeClaims: { accessModes, volumeMode: 'Filesystem' },
  persistentVolumes: { accessModes, reclaimPolicy: 'Retain' },
};
