import type { RunInput } from '../pipeline.ts';
import type { ListenAddress } from '../service/http-server.ts';

export interface ControllerOptions extends Pick<RunInput, 'state' | 'remotes'> {
  /** Where the platform policy is. */
  readonly policy?: string;
  readonly cluster?: string;
  readonly storagePath: string;
  readonly storageAddress: ListenAddress;
  /** Where kustomize-controller reaches `storageAddress`, with no slash at the end. */
  readonly storageUrl: string;
  readonly metricsAddress: ListenAddress;
  /** Flux's notification-controller. */
  readonly eventsUrl?: string;
  /** The value of the sharding label that this controller serves. Default: Renders without the label. */
  readonly shard?: string;
  readonly concurrency: number;
  readonly timeoutMs: number;
  readonly allowCrossNamespaceRefs: boolean;
  readonly allowSecretVariables: boolean;
  /** The script and arguments that have Node run `serveJobs`. */
  readonly workerCommand: readonly string[];
}
