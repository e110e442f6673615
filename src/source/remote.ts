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

export type ChartRef = Extract<RemoteRef, { type: 'chart' }>;
export type GitRef = Extract<RemoteRef, { type: 'git' }>;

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
  /** One that is not at hand gives `input.unsupported`, whose remedy says how to supply it. An unreachable server is a `ToolError`. */
  get(ref: RemoteRef): Promise<RemoteFiles | Problem>;
}

/** Where a run finds remote sources. Plain data. Calls that are given the same object resolve each source once. */
export interface RemoteOptions {
  /** From `--repo`. They come before the cache, and need no leave from policy. */
  readonly checkouts?: readonly (readonly [url: string, folder: string])[];
  /** The folder that keeps downloads. Without it, only `checkouts` are at hand. */
  readonly cache?: string;
  /** `asked` is `--fetch`. `policy` is a host, which reads only what `Config.spec.remotes` lists. Default: none. */
  readonly downloads?: 'asked' | 'policy';
  /** A person is watching stderr. */
  readonly progress?: boolean;
}
