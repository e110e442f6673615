import { DEFAULTS } from '../../../expand/application/spec.ts';
import type { Descriptions, Manual } from '../annotate.ts';
import { ACCESS_POLICY, APPLICATION_SPEC } from './application.ts';

const waiver: Descriptions = {
  rule: 'A rule id or a glob.',
  app: "The app's name, or a glob.",
  namespace: "The object's namespace, or a glob.",
  kind: "The object's kind, or a glob.",
  name: "The object's name, or a glob.",
  owner: 'Who is to fix it. Shown with the finding.',
  reason: 'Shown with the finding.',
  expires: 'A time, or a date, which ends it at its start in UTC.',
};

const azure: Descriptions = {
  location: 'The region of new identities.',
  onDelete: 'Whether an identity stays in Azure when its object is pruned.',
  tenantId: 'Needed for Key Vault.',
  oidcIssuer: "The cluster's issuer, exactly, with its trailing slash.",
  resourceGroups: 'A resource group id for each namespace or glob. The longest match wins.',
  adopt: [
    'Existing identities, by NAMESPACE/NAME of their Application.',
    { identity: "The identity's name in Azure.", credential: "The federated credential's name in Azure." },
  ],
};

const application: Descriptions = {
  defaults: ["Any field of an Application's spec, for those that do not set it.", APPLICATION_SPEC],
  gateway: [
    'The Gateway that routes attach to.',
    {
      name: "The Gateway's name.",
      namespace: "The Gateway's namespace.",
      sectionName: 'Its listener.',
      podNamespace: 'Where its pods run, if that is elsewhere.',
    },
  ],
  ingressClassName: 'The class of generated Ingresses.',
  serviceMonitorLabels: 'The labels by which Prometheus picks up ServiceMonitors.',
  alwaysAllow: [
    'Rules that are added to each direction that an app restricts.',
    { accessPolicy: ['As in an Application.', ACCESS_POLICY], networkPolicies: 'As in an Application.' },
  ],
  cilium: [
    'How Cilium is set up.',
    { gateway: 'Cilium itself serves routes and Ingresses.', nodeLocalDns: 'A DNS cache to allow beside kube-dns.' },
  ],
  azure: ['Workload identity on AKS, or false for none.', azure],
};

const quota: Descriptions = {
  nodes: 'How many pods a DaemonSet is charged for, unless state says.',
  defaultStorageClass: 'The class of a claim that names none. "" is no class.',
  defaultPriorityClass: 'The class of a pod that names none.',
  podOverhead: 'What each pod of a RuntimeClass costs besides its containers.',
  injectedContainers: [
    'What webhooks add to pods, by container name. false removes a built-in entry.',
    {
      role: 'Whether it runs beside the app, before it, or as a sidecar. Default: app.',
      resources: 'Its requests and limits.',
      annotation: 'A key that the pod or its Namespace must set.',
      namespaces: 'Where it is injected.',
      podSelector: 'The pods that it is injected into.',
    },
  ],
};

const config: Descriptions = {
  mode: 'advisory turns errors into warnings, except those of fixed rules.',
  rules: 'A severity for each rule id or glob. An id beats a glob, and a longer glob a shorter one.',
  waivers: ['Exceptions, each with an end.', waiver],
  require: 'Rules that fail when they lack their facts, instead of being listed as not checked.',
  remotes: 'The URLs under which a host may download charts, repositories and files.',
  clusters: [
    'Tells the cluster of an app whose host does not, by cluster name.',
    { projects: 'Globs of projects, which decide first.', apps: 'Globs of app names.' },
  ],
  emitPersonas: "Emit the personas in an app's own folder, for the Dorgu operator.",
  policyUrl: 'Where developers get this policy. Failure reports show it.',
  creates: [
    "What a controller makes for an object, by that object's Kind.group.",
    {
      kind: 'What it makes.',
      names: 'Their names, with fields in braces, such as "{metadata.name}-credentials".',
      when: 'It does so only if one of these fields is set.',
      anyNamespace: "It may make them outside the object's namespace.",
    },
  ],
  application: ['Settings for gap.io Applications.', application],
  quota: ['What quotas need to know and manifests do not say.', quota],
  giantswarm: [
    'Settings for Giant Swarm Apps.',
    {
      provider: "Compared with a chart's compatibleProviders.",
      appOperatorVersion: 'The version label of Apps that have none.',
      clusterValues: "The field that the cluster's values go into.",
    },
  ],
};

export const CONFIG_MANUAL: Manual = {
  fields: { spec: ['Several Configs merge in name order. Only the governing policy may loosen anything.', config] },
  defaults: {
    spec: {
      mode: 'enforce',
      emitPersonas: false,
      application: { defaults: DEFAULTS, azure: { onDelete: 'detach' } },
      giantswarm: { clusterValues: 'config' },
    },
  },
};
