import type { Problem } from '../report/finding.ts';
import type { FileTree } from './tree.ts';

/** Files that are not in the app's repository. A `version` is exact or a range, and the newest if it is absent. */
export type RemoteRef =
  /** `url` is an HTTP repository, or an `oci://` folder that holds `name`. */
  | {
      readonly type: 'chart';
      readonly url: string;
      readonly name: string;
      readonly version?: string;
      readonly digest?: string;
    }
  /** `revision` is a branch, tag, ref or commit. A `version` chooses among the tags instead. */
  | { readonly type: 'git'; readonly url: string; readonly revision?: string; readonly version?: string }
  | { readonly type: 'file'; readonly url: string };

export interface RemoteFiles {
  readonly tree: FileTree;
  /** The repository's root, the file, or the chart as a folder or a `.tgz`. */
  readonly path: string;
  /** Of an OCI manifest, which Flux shows to templates. Unknown for a folder that `--repo` names. */
  readonly digest?: string;
  /** `input.unpinned`, for the caller to place. */
  readonly unpinned?: Problem;
}

/** The remote sources that one app may read. */
export interface Remotes {
  /** One that is not at hand gives `input.unsupported`, whose remedy says how to supply it. */
  get(ref: RemoteRef): Promise<RemoteFiles | Problem>;
}
