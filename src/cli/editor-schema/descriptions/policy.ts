import type { Descriptions, Manual } from '../annotate.ts';
import { CONFIG_MANUAL } from './config.ts';

const NO_EFFECT = 'Accepted for Dorgu. presync does not check it.';

const ignored = (...fields: string[]): Descriptions => Object.fromEntries(fields.map((field) => [field, NO_EFFECT]));
const manual = (description: string, fields: Descriptions): Manual => ({ fields: { spec: [description, fields] } });

const persona = manual('What a workload must look like.', {
  name: 'A workload\'s app.kubernetes.io/name or app label, or its name. "*" is every workload.',
  resources: [
    'With this, every container must request something (persona.no-requests).',
    {
      limits: [
        'Every container must have each of these limits (persona.no-limit).',
        {
          cpu: 'The highest CPU limit (persona.cpu-limit).',
          memory: 'The highest memory limit (persona.memory-limit).',
        },
      ],
      ...ignored('requests', 'profile'),
    },
  ],
  scaling: [
    "Bounds on replicas, or on those of the workload's autoscaler.",
    {
      minReplicas: 'The fewest (persona.replicas-below-min).',
      maxReplicas: 'The most (persona.replicas-above-max).',
      ...ignored('targetCPU', 'targetMemory', 'behavior'),
    },
  ],
  health: [
    'Probes that some container must have.',
    {
      livenessPath: 'An HTTP liveness probe on this path (persona.liveness-missing, persona.liveness-path).',
      readinessPath: 'A readiness probe (persona.readiness-missing).',
      ...ignored('port', 'startupGracePeriod'),
    },
  ],
  dependencies: 'Required entries of type service must be running before the workload is synced.',
  policies: [
    'Only security is checked.',
    {
      security: [
        'Even {} switches on all three checks.',
        {
          runAsNonRoot: 'No container may run as root (persona.run-as-non-root).',
          readOnlyRootFilesystem: 'No container may write to its root (persona.read-only-root).',
          allowPrivilegeEscalation: 'If false, no container may gain privileges (persona.privilege-escalation).',
        },
      ],
      ...ignored('deployment', 'maintenance'),
    },
  ],
  ...ignored('type', 'tier', 'version', 'technical', 'networking', 'ownership'),
});

const clusterPersona = manual('What holds for every app of a cluster.', {
  policies: [
    'Only security is checked.',
    {
      security: [
        'Even {} switches on the defaults.',
        {
          enforceNonRoot: 'No container may run as root (cluster.non-root).',
          enforceReadOnlyRoot: 'No container may write to its root (cluster.read-only-root).',
          disallowPrivileged: 'No container may be privileged (cluster.privileged).',
          allowedRegistries: 'Hosts or paths that images may come from. Empty is any (cluster.registry).',
          podSecurityStandard: 'The level that every pod must meet (cluster.pod-security).',
        },
      ],
      ...ignored('networking', 'compliance', 'selfHealing'),
    },
  ],
  conventions: [
    'How objects are named and labelled.',
    {
      namingPattern: 'An RE2 expression that every name must match (cluster.naming).',
      namespacePrefix: 'What every namespace must start with (cluster.naming).',
      requiredLabels: 'Keys that every object must have (cluster.labels).',
      requiredAnnotations: 'Keys that every object, or its short source, must have (cluster.annotations).',
    },
  ],
  resourceQuotas: [
    'Limits for each namespace (quota.namespace).',
    {
      maxPodsPerNamespace: 'The most pods.',
      maxCPUPerNamespace: 'The most requested CPU.',
      maxMemoryPerNamespace: 'The most requested memory.',
      maxPVCsPerNamespace: 'The most PersistentVolumeClaims.',
    },
  ],
  ...ignored('name', 'description', 'environment', 'defaults'),
});

const limits: Descriptions = {
  hard: "A ResourceQuota's keys, such as requests.cpu. Absent is unlimited, and 0 forbids.",
  maxWorkloads: 'The most workloads that want a pod.',
};

const quota = manual('A limit on what apps may use.', {
  scope: 'app and namespace limit each on its own. team and domain limit the sum over the namespaces.',
  namespaces: 'Names or globs. Default: metadata.namespace, or else all.',
  ...limits,
  pending: ['Limits on the workloads that have no pod ready, with those that a sync adds.', limits],
});

const baseline = manual('Written by "plugin baseline".', {
  accepted: 'By object, rule and field: the value that is accepted for as long as it gets no worse.',
});

const policyTest = manual('A test for "plugin policy test".', {
  objects: 'The manifests or short sources to check.',
  paths: "Files and folders to check, from this file's folder.",
  namespace: 'The destination.',
  app: "The app's name, which waivers match. Default: the test's.",
  project: "The app's project, for policy that is narrowed to some.",
  cluster: "The app's cluster, for policy that is narrowed to some.",
  now: 'When waivers are judged. Default: the clock.',
  state: "What is in the cluster: objects, Snapshots, or paths from this file's folder.",
  expect: [
    'Each list must be exact.',
    {
      errors: 'Every rule that gives an error.',
      warnings: 'Every rule that gives a warning. Unset, warnings do not matter.',
      objects: 'Every object of the output, as Kind/name, Kind/namespace/name or some of its fields.',
    },
  ],
});

const render = manual('An app that the Flux controller renders, checks and publishes as an ExternalArtifact.', {
  sourceRef: 'The GitRepository, OCIRepository, Bucket or ExternalArtifact that has its files.',
  path: "The app's folder or file in the source.",
  targetNamespace: "The namespace for objects that name none. Default: the Render's own.",
  helm: [
    'For a folder that is a chart.',
    {
      valuesFiles: "From the chart's folder.",
      values: 'They win over the files.',
      releaseName: "Default: the Render's name.",
    },
  ],
  kustomize: 'What a Flux Kustomization can say about its build. namespace overrides that of every object.',
  postBuild: [
    'Values for ${name}.',
    { substitute: 'By name. They win over substituteFrom.', substituteFrom: 'ConfigMaps and Secrets. Later ones win.' },
  ],
  dependsOn: 'Renders that must be applied and Ready first.',
  allowEmpty: 'Publish a render of no objects, which prunes the whole app.',
  interval: 'How often to render again when nothing has changed.',
  suspend: 'Stop rendering. The last artifact is still served.',
});

export const POLICY_MANUALS: Readonly<Record<string, Manual>> = {
  Config: CONFIG_MANUAL,
  ApplicationPersona: persona,
  ClusterPersona: clusterPersona,
  Quota: quota,
  Baseline: baseline,
  PolicyTest: policyTest,
  Render: render,
};
