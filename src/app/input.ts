import type { Host, SyncOptions } from '../host/host.ts';
import type { Destination } from '../kube/destination.ts';
import type { Finding, SourceLocation } from '../report/finding.ts';
import type { Variables } from '../source/substitution/index.ts';
import type { ToolOptions } from '../source/tool.ts';
import type { FileTree } from '../source/tree.ts';
import type { Surroundings } from './flux/surroundings.ts';

/** Some files, and how to build them. */
export interface AppSource extends ToolOptions {
  /** Nothing outside it is read. */
  readonly tree: FileTree;
  /** In the tree. `-` stands for `stdin`. */
  readonly paths: readonly string[];
  /** Where a definition names the path. */
  readonly named?: SourceLocation;
}

/** One app to render, as every adapter in this folder gives it. */
export interface AppInput extends AppSource {
  /** The further sources of an Application, which Argo CD builds one by one and syncs together. */
  readonly otherSources?: readonly AppSource[];
  readonly stdin?: Uint8Array;
  /** Where the search for repo policy starts, if not at the app's own files. */
  readonly policyNear?: Pick<AppSource, 'tree' | 'paths'>;
  /** Folders that are passed over, such as the one that the output goes to. */
  readonly exclude?: readonly string[];
  readonly name: string;
  /** The destination. Default: `default`. */
  readonly namespace?: string;
  readonly project?: string;
  readonly cluster?: string;
  /** Argo CD's name or URL for the destination. It keeps apart the quota sums of apps whose `cluster` is unknown. */
  readonly server?: string;
  readonly destination?: Destination;
  /** What applies the output. Unknown on the command line, unless a definition says. */
  readonly host?: Host;
  /** From the definition, and `{}` if it sets none. Absent where the host hides them, as from a plugin. */
  readonly syncOptions?: SyncOptions;
  readonly variables?: Variables;
  readonly allowEmpty?: boolean;
  /** The output goes into a folder with a kustomization. */
  readonly toFolder?: true;
  readonly surroundings?: Surroundings;
  /** What is wrong with the app's own definition, such as its parameters. */
  readonly findings?: readonly Finding[];
  /** Its host builds it without presync, and so does this run. */
  readonly unguarded?: true;
  /** It is one of a fleet, where an app whose sources are not at hand is left out, and does not fail. */
  readonly inFleet?: true;
  /** It is not built, and `findings` says why. */
  readonly unfollowed?: true;
}

export function hasVariables(variables: Variables | undefined): variables is Variables {
  if (variables === undefined) return false;
  return Object.keys(variables.values).length > 0 || lacksVariables(variables) || variables.byFlux?.always === true;
}

/** Whether substitution may leave stand-ins. */
export function lacksVariables(variables: Variables | undefined): boolean {
  return Boolean(variables?.incomplete || variables?.unknown?.length);
}
