import type { ApplicationSetSpec } from '../../../api/application-set.ts';
import type { Path } from '../../../kube/json.ts';
import type { KubeObject } from '../../../kube/object.ts';
import type { Finding, Problem, SourceLocation } from '../../../report/finding.ts';
import type { GapCause } from '../../../report/fleet-report.ts';
import type { Budget } from '../../../source/budget.ts';
import { findingIn, type Manifest } from '../../../source/document.ts';
import type { FileTree } from '../../../source/tree.ts';
import type { ValueMap } from '../../../template/values.ts';

/** What generators read, besides their own set. */
export interface GeneratorInputs {
  readonly repository: (url: string, revision: string | undefined) => Promise<FileTree | Problem>;
  /** Any objects: Argo CD's cluster Secrets are picked out of them. */
  readonly clusters: readonly KubeObject[];
  readonly budget: Budget;
}

export interface SetContext extends GeneratorInputs {
  readonly set: Manifest;
  readonly spec: ApplicationSetSpec;
  /** What is worth knowing, and stops nothing. */
  readonly notices: Finding[];
}

/** What one Application is made from. */
export interface Parameters {
  readonly values: ValueMap;
  /** The element, folder or file that gave them. */
  readonly source: () => SourceLocation;
}

/** Ends a generator, or the making of one Application. */
export class NotGenerated extends Error {
  readonly finding: Finding;
  readonly gap: GapCause;

  constructor(finding: Finding, gap: GapCause = 'definition') {
    super(finding.message);
    this.finding = finding;
    this.gap = gap;
  }
}

type Words = Pick<Finding, 'message' | 'remedy' | 'related'>;

/** Argo CD would fail here too. */
export function invalid({ set }: SetContext, at: Path, words: Words): NotGenerated {
  return new NotGenerated(findingIn(set, at, { rule: 'input.invalid', ...words }));
}

/** Argo CD knows something here that the repository does not say. */
export function notFollowed({ set }: SetContext, at: Path, why: string, remedy: string): NotGenerated {
  const message = `The ApplicationSet ${set.value.metadata.name} is not followed: ${why}`;
  return new NotGenerated(findingIn(set, at, { rule: 'fleet.not-followed', message, remedy }), 'generator');
}

export const PASS_APPLICATIONS =
  'Save its Applications with "argocd appset generate -o yaml", and check that file with --fleet --apps FILE.';
