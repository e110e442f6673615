/** What a host says about the cluster that it syncs to. */
export interface Destination {
  /** `1.34.3`. */
  readonly kubeVersion?: string;
  /** Both `apps/v1` and `apps/v1/Deployment`. */
  readonly apiVersions?: readonly string[];
}
