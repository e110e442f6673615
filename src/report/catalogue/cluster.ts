import type { RuleRecord } from './record.ts';

export const CLUSTER_RULES = [
  {
    id: 'cluster.non-root',
    severity: 'error',
    reason: 'A ClusterPersona has enforceNonRoot, and a container may run as root.',
    remedy: 'Set runAsNonRoot: true on the pod or the container, and a runAsUser other than 0.',
  },
  {
    id: 'cluster.read-only-root',
    severity: 'error',
    reason: 'A ClusterPersona has enforceReadOnlyRoot, and a container can write to its root file system.',
    remedy: 'Set readOnlyRootFilesystem: true, and mount an emptyDir where the program writes.',
  },
  {
    id: 'cluster.privileged',
    severity: 'error',
    reason: 'A ClusterPersona has disallowPrivileged, and a container is privileged, which gives it the whole node.',
    remedy: 'Remove privileged: true.',
  },
  {
    id: 'cluster.registry',
    severity: 'error',
    reason: "An image is not from one of a ClusterPersona's allowedRegistries.",
    remedy: 'Copy the image to an allowed registry, and name it in full.',
  },
  {
    id: 'cluster.pod-security',
    severity: 'error',
    circumstances: { 'label-may-go': 'warning' },
    reason:
      "A pod breaks the Pod Security Standard of a ClusterPersona, or of its namespace's enforce label. Such a namespace would take the workload and refuse its pods.",
    remedy: 'Change the field that the finding names.',
  },
  {
    id: 'cluster.labels',
    severity: 'error',
    reason: "An object lacks one of a ClusterPersona's requiredLabels.",
    remedy: "Add the label. An Application's labels reach all of its objects.",
  },
  {
    id: 'cluster.annotations',
    severity: 'error',
    reason: "An object lacks one of a ClusterPersona's requiredAnnotations.",
    remedy: 'Add the annotation to the object, or to the source that generates it.',
  },
  {
    id: 'cluster.naming',
    severity: 'error',
    reason: "A name does not match a ClusterPersona's namingPattern, or a namespace lacks its namespacePrefix.",
    remedy: 'Rename the object, or use another namespace.',
  },
] as const satisfies readonly RuleRecord[];
