import type { RuleRecord } from './record.ts';

export const GIANT_SWARM_RULES = [
  {
    id: 'giantswarm.version-label',
    severity: 'error',
    reason:
      "An App's app-operator.giantswarm.io/version label is missing or selects no operator, so nothing installs it.",
    remedy: 'Set the label, or Config.spec.giantswarm.appOperatorVersion. An in-cluster App takes 0.0.0.',
  },
  {
    id: 'giantswarm.cluster-label',
    severity: 'error',
    reason: "An App in an organisation's namespace does not say which cluster it is for.",
    remedy: "Set the label giantswarm.io/cluster to the cluster's name.",
  },
  {
    id: 'giantswarm.reference-missing',
    severity: 'error',
    needs: 'state',
    reason: 'An App names a ConfigMap or Secret that exists neither in the sync nor in the cluster.',
    remedy:
      'Add it, or correct the reference. If another tool creates it later, label the App giantswarm.io/managed-by.',
  },
  {
    id: 'giantswarm.catalog-missing',
    severity: 'error',
    needs: 'state',
    reason: "An App's Catalog is not in spec.catalogNamespace or, without that, in default or giantswarm.",
    remedy: 'Correct spec.catalog or spec.catalogNamespace, or add the Catalog.',
  },
  {
    id: 'giantswarm.namespace-conflict',
    severity: 'error',
    needs: 'state',
    reason: 'Two Apps give the same label or annotation of one target namespace different values.',
    remedy: 'Make their spec.namespaceConfig agree, or keep the key in only one of them.',
  },
  {
    id: 'giantswarm.provider',
    severity: 'error',
    needs: 'state',
    reason: "The chart's catalog entry does not list the provider in Config.spec.giantswarm.provider as compatible.",
    remedy: 'Use a chart or a version that supports this provider.',
  },
  {
    id: 'giantswarm.fixed-namespace',
    severity: 'error',
    needs: 'state',
    reason: "The chart's catalog entry fixes its namespace, and the App installs it in another.",
    remedy: 'Set spec.namespace to the one that the entry gives.',
  },
  {
    id: 'giantswarm.cluster-singleton',
    severity: 'error',
    needs: 'state',
    reason: 'The chart may be installed only once in a cluster, and another App installs it there.',
    remedy: 'Keep one App of this chart for the cluster.',
  },
  {
    id: 'giantswarm.namespace-singleton',
    severity: 'error',
    needs: 'state',
    reason: 'The chart may be installed only once in a namespace, and another App installs it there.',
    remedy: 'Give the Apps different values of spec.namespace, or keep one.',
  },
  {
    id: 'giantswarm.invalid',
    severity: 'error',
    needs: 'state',
    reason:
      'The management cluster would refuse the App or Catalog: for an incomplete reference, a name that is too long or taken, or a target namespace that it may not have.',
    remedy: 'Correct the field that the finding names.',
  },
] as const satisfies readonly RuleRecord[];
