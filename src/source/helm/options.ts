import type { Destination } from '../../kube/destination.ts';
import type { SourceLocation } from '../../report/finding.ts';
import type { Document } from '../document.ts';
import type { RemoteFiles } from '../remote.ts';
import type { FileTree } from '../tree.ts';

export interface ValuesFile {
  /** From the chart's folder, or with a leading `/` from the root. It may be a glob or a URL. */
  readonly file: string;
  /** Another source of the app, whose root `file` starts from. */
  readonly tree?: FileTree;
  readonly optional?: boolean;
  /** Where the definition names it. */
  readonly named?: SourceLocation;
}

export interface InlineValues {
  readonly document: Document;
  /** The field that holds them, for remedies. */
  readonly field?: string;
}

/** A `--set`, `--set-string` or `--set-file`. */
export interface HelmParameter {
  readonly name: string;
  readonly value: string | ValuesFile;
  readonly isString?: boolean;
  readonly written?: SourceLocation;
}

export interface HelmOptions {
  /** The app's chart, where that is not among its own files. */
  readonly chart?: Pick<RemoteFiles, 'tree' | 'path'>;
  /** The app's folder is a chart, even if it also holds a kustomization. */
  readonly isChosen?: boolean;
  /** The later ones win, and parameters win over all. */
  readonly values?: readonly (ValuesFile | InlineValues)[];
  readonly parameters?: readonly HelmParameter[];
  /** Default: the app's name. */
  readonly releaseName?: string;
  /** These stand in for the app's own in templates. */
  readonly namespace?: string;
  readonly destination?: Destination;
  readonly skipCrds?: boolean;
  readonly skipTests?: boolean;
  readonly skipSchemaValidation?: boolean;
  /** The real render sees the cluster, so a failure that may come of `lookup` proves nothing. */
  readonly looksUp?: boolean;
  /** Where a user overrides the values of `chart`, whose files are not theirs to edit. */
  readonly overrides?: InlineValues;
  /** As source-controller packages a chart: these files replace its `values.yaml`, and this is added to its version. */
  readonly packaging?: { readonly values: readonly ValuesFile[]; readonly build?: string };
}
