import type { Destination } from '../kube/destination.ts';
import type { Budget } from './budget.ts';
import type { Reading } from './document.ts';
import type { HelmOptions } from './helm/options.ts';
import type { JsonnetOptions } from './jsonnet/options.ts';
import type { KustomizeOptions } from './kustomize/options.ts';
import type { Remotes } from './remote.ts';
import type { FileTree } from './tree.ts';

/** An Application's `directory` block, which has a folder read by Argo CD's rules. */
export interface DirectoryOptions {
  readonly recurse?: boolean;
  readonly include?: string;
  readonly exclude?: string;
}

/** What an app's definition says to each tool. */
export interface ToolOptions {
  readonly directory?: DirectoryOptions;
  readonly jsonnet?: JsonnetOptions;
  readonly helm?: HelmOptions;
  readonly kustomize?: KustomizeOptions;
}

export interface BuildContext extends ToolOptions {
  readonly tree: FileTree;
  readonly budget: Budget;
  readonly remotes: Remotes;
  /** The app's. */
  readonly name: string;
  readonly namespace: string;
  readonly destination: Destination;
  /** The host builds the app without presync, so a tool must accept just what the host's does. */
  readonly unguarded?: true;
  /** APIs that the destination will have after the sync, whether or not its list is known. */
  readonly expectedApis?: readonly string[];
}

/** What an app's path holds, for a tool whose options apply to all of it. */
export interface Underlay {
  readonly path: string;
  /** The tool's own, which are not built yet. */
  readonly claimed: readonly string[];
  /** What the other tools have built. */
  readonly others: Reading;
}

/** One way to turn files into documents. `tools.ts` lists them. */
export interface SourceTool {
  readonly name: string;
  /** A folder that holds a file of one of these names is the tool's, with all that is under it. */
  readonly markers?: readonly string[];
  /** The files that are the tool's, in a folder that no tool claims. */
  readonly files?: RegExp;
  /** Its files are no YAML until it has built them. */
  readonly templated?: true;
  /** The definition has chosen it, so it is given the app's paths whatever they hold. */
  readonly isChosen?: (options: ToolOptions) => boolean;
  /** The definition has options for it, which must not be passed over. */
  readonly isExpected?: (options: ToolOptions) => boolean;
  /** Where the definition's options for it also apply to what other tools build, this takes the place of `build`. */
  readonly overlay?: (context: BuildContext) => ((underlay: Underlay) => Promise<Reading>) | undefined;
  /** Builds all the files or folders that the tool has claimed in one app. */
  readonly build: (paths: readonly string[], context: BuildContext) => Reading | Promise<Reading>;
}
