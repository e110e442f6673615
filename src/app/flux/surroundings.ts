import type { Manifest } from '../../source/document.ts';
import type { RemoteFiles } from '../../source/remote.ts';

/** A Flux source, a ConfigMap or a Secret. */
export interface FluxReference {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
}

export interface ChartRequest {
  readonly sourceRef: FluxReference;
  /** The source, if it was found. */
  readonly source?: Manifest;
  /** A name in a HelmRepository, a path in a repository of files, or `.` where the source is itself the chart. */
  readonly chart: string;
  readonly version?: string;
  readonly valuesFiles: readonly string[];
  readonly release: Manifest;
}

/** What a HelmRelease can draw on besides the apps of the run: the repository's other files, or the cluster. */
export interface Surroundings {
  object(reference: FluxReference, release: Manifest): Promise<Manifest | undefined>;
  /** If that object may exist but cannot be read, why: words that follow "which". */
  withheld?(reference: FluxReference): string | undefined;
  /** Asked before any remote source is. */
  chart(request: ChartRequest): Promise<RemoteFiles | undefined>;
}

export function describeReference({ kind, namespace, name }: FluxReference): string {
  return `${kind} ${namespace}/${name}`;
}
