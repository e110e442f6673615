/** What a host says about the cluster that it syncs to. */
export interface Destination {
  /** `1.34.3`. */
  readonly kubeVersion?: string;
  /** Both `apps/v1` and `apps/v1/Deployment`. */
  readonly apiVersions?: readonly string[];
}

/** Orders Kubernetes releases such as `v1.34.3-gke.1` by their minor version. `NaN` if one is not known. */
export function compareReleases(a: string | undefined, b: string | undefined): number {
  const [first, second] = [a, b].map((version) => {
    const [, major, minor] = /^v?(\d+)\.(\d+)/.exec(version ?? '') ?? [];
    return Number(major) * 1000 + Number(minor);
  });
  return Number(first) - Number(second);
}
