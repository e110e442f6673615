import { type GroupKind, kindKey } from './object.ts';

export const CONFIG_MAP: GroupKind = { group: '', kind: 'ConfigMap' };
export const SECRET: GroupKind = { group: '', kind: 'Secret' };
export const SERVICE: GroupKind = { group: '', kind: 'Service' };
export const SERVICE_ACCOUNT: GroupKind = { group: '', kind: 'ServiceAccount' };
export const NAMESPACE: GroupKind = { group: '', kind: 'Namespace' };
export const POD: GroupKind = { group: '', kind: 'Pod' };
export const CLAIM: GroupKind = { group: '', kind: 'PersistentVolumeClaim' };
export const RESOURCE_QUOTA: GroupKind = { group: '', kind: 'ResourceQuota' };
export const LIMIT_RANGE: GroupKind = { group: '', kind: 'LimitRange' };
export const DEPLOYMENT: GroupKind = { group: 'apps', kind: 'Deployment' };
export const AUTOSCALER: GroupKind = { group: 'autoscaling', kind: 'HorizontalPodAutoscaler' };
export const DISRUPTION_BUDGET: GroupKind = { group: 'policy', kind: 'PodDisruptionBudget' };
export const STORAGE_CLASS: GroupKind = { group: 'storage.k8s.io', kind: 'StorageClass' };
export const CRD: GroupKind = { group: 'apiextensions.k8s.io', kind: 'CustomResourceDefinition' };

/** Kubernetes' own cluster-scoped kinds, then common add-ons' whose name does not give it away. */
const CLUSTER_SCOPED: Readonly<Record<string, string>> = {
  '': 'ComponentStatus Namespace Node PersistentVolume',
  'admissionregistration.k8s.io':
    'MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration',
  'apiextensions.k8s.io': 'CustomResourceDefinition',
  'apiregistration.k8s.io': 'APIService',
  'certificates.k8s.io': 'CertificateSigningRequest ClusterTrustBundle',
  'flowcontrol.apiserver.k8s.io': 'FlowSchema PriorityLevelConfiguration',
  'networking.k8s.io': 'IPAddress IngressClass ServiceCIDR',
  'node.k8s.io': 'RuntimeClass',
  policy: 'PodSecurityPolicy',
  'rbac.authorization.k8s.io': 'ClusterRole ClusterRoleBinding',
  'resource.k8s.io': 'DeviceClass DeviceTaintRule ResourceSlice',
  'scheduling.k8s.io': 'PriorityClass',
  'storage.k8s.io': 'CSIDriver CSINode StorageClass VolumeAttachment VolumeAttributesClass',

  'apiextensions.crossplane.io': 'CompositeResourceDefinition Composition',
  'argoproj.io': 'ClusterAnalysisTemplate ClusterWorkflowTemplate',
  'cert-manager.io': 'ClusterIssuer',
  'cilium.io': 'CiliumClusterwideNetworkPolicy',
  'dorgu.io': 'ClusterPersona',
  'external-secrets.io': 'ClusterExternalSecret ClusterSecretStore',
  'gateway.networking.k8s.io': 'GatewayClass',
  'karpenter.k8s.aws': 'EC2NodeClass',
  'karpenter.sh': 'NodeClaim NodePool',
  'keda.sh': 'ClusterTriggerAuthentication',
  'kyverno.io': 'ClusterCleanupPolicy ClusterPolicy',
  'pkg.crossplane.io': 'Configuration Function Provider',
  'snapshot.storage.k8s.io': 'VolumeSnapshotClass VolumeSnapshotContent',
  'templates.gatekeeper.sh': 'ConstraintTemplate',
};

const clusterScoped: ReadonlySet<string> = new Set(
  Object.entries(CLUSTER_SCOPED).flatMap(([group, kinds]) => kinds.split(' ').map((kind) => kindKey({ group, kind }))),
);

/** What is known without a CRD. Like Argo CD, take any other kind to be namespaced. */
export function isKnownClusterScoped(type: GroupKind): boolean {
  return clusterScoped.has(kindKey(type)) || type.group === 'constraints.gatekeeper.sh';
}

/** The resource name of a built-in kind, and the usual one of a custom kind whose CRD is not at hand. */
export function pluralOf(kind: string): string {
  const lower = kind.toLowerCase();
  if (lower === 'endpoints') return lower;
  if (/(?:s|x|ch|sh)$/.test(lower)) return `${lower}es`;
  return /[^aeiou]y$/.test(lower) ? `${lower.slice(0, -1)}ies` : `${lower}s`;
}
