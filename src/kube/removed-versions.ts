import type { KubeObject } from './object.ts';

/** For each version, the kinds that each release stopped serving in it. */
const REMOVALS: ReadonlyMap<string, Readonly<Record<string, string>>> = new Map<string, Record<string, string>>([
  [
    'admissionregistration.k8s.io/v1beta1',
    {
      '1.22': 'MutatingWebhookConfiguration ValidatingWebhookConfiguration',
      '1.34': 'ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding',
    },
  ],
  ['admissionregistration.k8s.io/v1alpha1', { '1.32': 'ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding' }],
  ['apiextensions.k8s.io/v1beta1', { '1.22': 'CustomResourceDefinition' }],
  ['apiregistration.k8s.io/v1beta1', { '1.22': 'APIService' }],
  ['apps/v1beta1', { '1.16': 'Deployment StatefulSet' }],
  ['apps/v1beta2', { '1.16': 'DaemonSet Deployment ReplicaSet StatefulSet' }],
  ['autoscaling/v2beta1', { '1.25': 'HorizontalPodAutoscaler' }],
  ['autoscaling/v2beta2', { '1.26': 'HorizontalPodAutoscaler' }],
  ['batch/v1beta1', { '1.25': 'CronJob' }],
  ['batch/v2alpha1', { '1.21': 'CronJob' }],
  ['certificates.k8s.io/v1beta1', { '1.22': 'CertificateSigningRequest' }],
  ['coordination.k8s.io/v1beta1', { '1.22': 'Lease' }],
  ['discovery.k8s.io/v1beta1', { '1.25': 'EndpointSlice' }],
  ['events.k8s.io/v1beta1', { '1.25': 'Event' }],
  [
    'extensions/v1beta1',
    { '1.16': 'DaemonSet Deployment NetworkPolicy PodSecurityPolicy ReplicaSet', '1.22': 'Ingress' },
  ],
  ['flowcontrol.apiserver.k8s.io/v1beta1', { '1.26': 'FlowSchema PriorityLevelConfiguration' }],
  ['flowcontrol.apiserver.k8s.io/v1beta2', { '1.29': 'FlowSchema PriorityLevelConfiguration' }],
  ['flowcontrol.apiserver.k8s.io/v1beta3', { '1.32': 'FlowSchema PriorityLevelConfiguration' }],
  ['networking.k8s.io/v1beta1', { '1.22': 'Ingress IngressClass', '1.37': 'IPAddress ServiceCIDR' }],
  ['node.k8s.io/v1beta1', { '1.25': 'RuntimeClass' }],
  ['policy/v1beta1', { '1.25': 'PodDisruptionBudget PodSecurityPolicy' }],
  ['rbac.authorization.k8s.io/v1alpha1', { '1.23': 'ClusterRole ClusterRoleBinding Role RoleBinding' }],
  ['rbac.authorization.k8s.io/v1beta1', { '1.22': 'ClusterRole ClusterRoleBinding Role RoleBinding' }],
  ['scheduling.k8s.io/v1alpha1', { '1.23': 'PriorityClass' }],
  ['scheduling.k8s.io/v1beta1', { '1.22': 'PriorityClass' }],
  [
    'storage.k8s.io/v1beta1',
    {
      '1.22': 'CSIDriver CSINode StorageClass VolumeAttachment',
      '1.27': 'CSIStorageCapacity',
      '1.37': 'VolumeAttributesClass',
    },
  ],
]);

/** The first release that does not serve this version of a built-in kind, such as `1.25`. */
export function removedIn({ apiVersion, kind }: KubeObject): string | undefined {
  const removals = REMOVALS.get(apiVersion);
  return removals && Object.keys(removals).find((release) => removals[release]?.split(' ').includes(kind));
}
