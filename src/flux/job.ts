import type { Render } from '../api/render.ts';
import type { AppInput } from '../app/input.ts';
import type { RunInput } from '../pipeline.ts';
import type { ReportTally } from '../service/tally.ts';
import type { FailureReason } from './failure.ts';
import type { Observation } from './lookup.ts';
import type { ControllerOptions } from './options.ts';

/** What a worker process is sent. */
export interface Job
  extends Pick<RunInput, 'state' | 'remotes' | 'deadline'>,
    Pick<ControllerOptions, 'allowCrossNamespaceRefs' | 'allowSecretVariables'> {
  readonly render: Render;
  /** What the controller adds to the Render's own word. */
  readonly app: Pick<AppInput, 'cluster' | 'variables' | 'destination' | 'syncOptions' | 'findings'>;
  /** A Kustomization applies the artifact's sealed copy. */
  readonly wantsSealed?: boolean;
  /** The folder of the source's files. */
  readonly root: string;
  /** Where the platform policy is. */
  readonly policy?: string;
}

export interface Rendered {
  readonly tarball: Uint8Array;
  readonly objects: number;
  /** The report, if it has warnings or rules that were not checked. */
  readonly remarks?: string;
  readonly tally: ReportTally;
}

export interface Refused {
  readonly reason: FailureReason;
  readonly message: string;
  /** The clock or the cluster may lift this verdict with no change to any input. */
  readonly provisional?: boolean;
  readonly tally?: ReportTally;
}

export type JobResult = (Rendered | Refused) & { readonly observations: readonly Observation[] };
