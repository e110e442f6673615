import { DEFAULTS } from '../../../expand/application/spec.ts';
import type { Descriptions, Manual } from '../annotate.ts';

const peer: Descriptions = {
  application: 'The app label of its pods, or "*" for any.',
  namespace: 'Its namespace, or "*" for any. Default: this one.',
  cluster: 'Its cluster, in a Cilium cluster mesh.',
};

export const ACCESS_POLICY: Descriptions = {
  inbound: [
    'Who may connect. With any rule, all others are denied.',
    { rules: ['The applications that are let in.', peer] },
  ],
  outbound: [
    'What it may connect to. With any rule, all else but DNS is denied.',
    {
      rules: ['Applications in the cluster.', peer],
      external: [
        'Servers outside the cluster.',
        {
          host: 'A host name, which may start with "*." or "**.". It needs Cilium\'s DNS proxy.',
          ipv4: 'An address or a range.',
          ports: 'Default: TCP 443.',
        },
      ],
    },
  ],
};

const azure: Descriptions[string] = [
  'Azure Workload Identity.',
  {
    clientId: "Pins the identity's client id, which is in the ConfigMap NAME-identity after the first sync.",
    secretProviderClass: [
      'Key Vault secrets, as environment variables and as files in /mnt/secrets-store. Needs clientId.',
      {
        keyvaultName: "The vault's name.",
        secrets: [
          'The secrets to read.',
          { name: 'Its name in the vault.', env: 'The variable that gets it.', version: 'Default: the latest.' },
        ],
      },
    ],
  },
];

export const APPLICATION_SPEC: Descriptions = {
  image: 'The container image. Required, unless the platform has a default.',
  port: 'The port that the container listens on, named http. Required, unless the platform has a default. 8081 is reserved.',
  command: "Replaces the image's entrypoint.",
  args: "Replaces the image's arguments.",
  resources: [
    "The container's CPU and memory. Each key has its own default.",
    { requests: 'What the scheduler reserves.', limits: 'The most that it may use.' },
  ],
  autoscaling: [
    'How many pods run. Equal values pin the count, without an autoscaler.',
    {
      minReplicas: 'The fewest pods. Below 2 there is no PodDisruptionBudget.',
      maxReplicas: 'The most pods.',
      scalingStrategy: [
        'What the autoscaler follows.',
        { cpu: ['CPU use.', { thresholdPercentage: 'The average to hold, in percent of the request.' }] },
      ],
    },
  ],
  service: ['The Service.', { port: "The Service's port named http, which leads to spec.port." }],
  ingress: [
    'Traffic from outside the cluster. Nothing is generated without a host.',
    {
      host: 'The host name, which may start with "*.".',
      additionalHosts: 'More host names for the same paths.',
      paths: 'The path prefixes to route. Not for a GRPCRoute.',
      kind: "The object to generate. A route attaches to the platform's Gateway.",
      annotations: 'Only for an Ingress.',
      tls: [
        'TLS for every host. Only for an Ingress.',
        { secretName: "The Secret with the certificate. Default: the controller's own." },
      ],
    },
  ],
  livenessProbe: 'Restarts the container when it fails. As in Kubernetes.',
  readinessProbe: 'Takes the pod out of the Service while it fails. As in Kubernetes.',
  startupProbe: 'Holds the other probes back until it passes. As in Kubernetes.',
  env: 'Environment variables, as in Kubernetes.',
  envFrom: 'ConfigMaps and Secrets whose keys become variables, as in Kubernetes.',
  azure,
  networkPolicies: [
    'Rules of a NetworkPolicy for these pods. A direction that is named denies all but its rules.',
    { ingress: 'Inbound rules, as in Kubernetes.', egress: 'Outbound rules, as in Kubernetes.' },
  ],
  accessPolicy: ['Who talks to whom, as a CiliumNetworkPolicy.', ACCESS_POLICY],
  runtime: 'Picks the OpenTelemetry instrumentation to inject.',
  observability: [
    'Metrics and traces.',
    {
      prometheusMetrics: [
        'The ServiceMonitor.',
        {
          enabled: 'Whether to generate it.',
          path: 'Where the metrics are served. It may have a query.',
          port: 'metrics (8081), http (spec.port) or a number.',
        },
      ],
      autoInstrumentation: [
        "OpenTelemetry's injection.",
        { enabled: 'Whether to ask for it.', runtime: 'Wins over spec.runtime.' },
      ],
    },
  ],
  filesFrom: [
    'Volumes and their mounts. Each entry has one source.',
    {
      configmap: 'A ConfigMap, by default read-only at /var/run/configmaps/NAME.',
      secret: 'A Secret, by default read-only at /etc/secrets/NAME.',
      persistentVolumeClaim: 'A claim, by default at /var/run/pvc/NAME.',
      azureFile: 'An Azure file share, by default at /var/run/azure-files/SHARE.',
      emptyDir: 'Scratch space. It needs a mountPath.',
      mountPath: 'Where the files appear.',
      readOnly: 'Whether to mount it read-only.',
    },
  ],
  podAnnotations: 'Annotations of the pod.',
  imagePullSecrets: "The Secrets for the image's registry.",
  securityContext: "The container's, as in Kubernetes. It is merged with the default key by key.",
  podSecurityContext: "The pod's, as in Kubernetes. It is merged with the default key by key.",
  automountServiceAccountToken: 'Whether the pod gets a token for the Kubernetes API.',
  strategy: 'How pods are replaced, as in a Deployment.',
  progressDeadlineSeconds: 'How long a rollout may stall before it counts as failed.',
  terminationGracePeriodSeconds: 'How long a pod gets to stop.',
  topologySpreadConstraints: 'As in Kubernetes, with labelSelector filled in. [] turns spreading off.',
  patches: [
    'JSON Patches to the generated objects, for what has no field here. The rules see the result.',
    { target: 'The kind of the object to patch.', patch: 'RFC 6902 operations.' },
  ],
};

export const APPLICATION_MANUAL: Manual = {
  fields: { spec: ["A service. The platform's defaults come before the built-in ones shown here.", APPLICATION_SPEC] },
  defaults: { spec: DEFAULTS },
};

export const IDENTITY_MANUAL: Manual = {
  fields: { spec: ['A ServiceAccount with an Azure identity, for a workload that is no Application.', { azure }] },
};
