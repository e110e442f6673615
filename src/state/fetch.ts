import type { FileTree } from '../source/tree.ts';
import { combine } from './combine.ts';
import type { Observation } from './extent.ts';
import { readSavedState, readStatePath, type SavedState } from './saved.ts';
import type { ClusterFacts, Extent } from './world.ts';

export interface StateOptions {
  /** Files or folders, as typed. */
  readonly paths?: readonly string[];
  /** State that has been read already. */
  readonly saved?: readonly SavedState[];
  /** `true` reads the current context for any app; a name serves only the apps of that cluster. */
  readonly live?: boolean | string;
  /** How long to retry transient findings against a live cluster. */
  readonly waitMs?: number;
}

export interface StateRequest {
  readonly cluster?: string;
  /** The `state/` folders of the policies that govern this cluster's apps. */
  readonly policyFolders: readonly { readonly tree: FileTree; readonly path: string }[];
  /** What the rules will ask about, which is what a live read must list. May repeat itself. */
  readonly extents: () => readonly Extent[];
  /** In milliseconds since the epoch. */
  readonly deadline?: number;
}

/** A run asks once for each cluster and each retry, and a pipe can be read only once. */
const alreadyRead = new WeakMap<object, readonly SavedState[]>();

function readOnce(key: object, read: () => readonly SavedState[]): readonly SavedState[] {
  const saved = alreadyRead.get(key) ?? read();
  alreadyRead.set(key, saved);
  return saved;
}

/** An app that names no cluster takes the snapshots only if they are all of one. */
function serving(saved: readonly SavedState[], cluster: string | undefined): SavedState[] {
  const names = new Set(saved.flatMap((it) => it.cluster ?? []));
  const wanted = cluster ?? (names.size === 1 ? [...names][0] : undefined);
  return saved.filter((it) => it.cluster === undefined || it.cluster === wanted);
}

async function observeLive({ extents, deadline }: StateRequest): Promise<Observation> {
  const [{ connect }, { readLive }] = await Promise.all([import('./connection.ts'), import('./live.ts')]);
  return readLive(await connect({ env: process.env, deadline }), extents());
}

/** The saved state that serves a cluster: the policy's, then what was given. */
export function savedSources(options: StateOptions, { cluster, policyFolders }: StateRequest): Observation[] {
  const inPolicy = policyFolders.flatMap((folder) => readOnce(folder, () => readSavedState(folder.tree, folder.path)));
  const given = readOnce(options, () => (options.paths ?? []).flatMap(readStatePath));
  return [...serving(inPolicy, cluster), ...serving([...given, ...(options.saved ?? [])], cluster)];
}

export function servesLive({ live }: StateOptions, cluster: string | undefined): boolean {
  return typeof live === 'string' ? live === cluster : live === true;
}

/** Called once for each cluster, and only when some state is configured. Undefined if none of it serves this cluster. */
export async function fetchState(options: StateOptions, request: StateRequest): Promise<ClusterFacts | undefined> {
  const sources = savedSources(options, request);
  if (servesLive(options, request.cluster)) sources.push(await observeLive(request));
  return sources.length > 0 ? combine(sources) : undefined;
}
