import type { Destination } from '../../kube/destination.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

/** Argo CD's variables, which a CI job can set as well. */
export function destinationFrom({ KUBE_VERSION, KUBE_API_VERSIONS }: Environment): Destination {
  return {
    kubeVersion: KUBE_VERSION || undefined,
    apiVersions: KUBE_API_VERSIONS ? KUBE_API_VERSIONS.split(',') : undefined,
  };
}
