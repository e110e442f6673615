import { readFileSync, statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { SNAPSHOT } from '../api/snapshot.ts';
import { isKind, type KubeObject, versionOf } from '../kube/object.ts';
import { messageOf, PolicyError, systemCodeOf, UsageError } from '../report/errors.ts';
import type { Finding } from '../report/finding.ts';
import { Budget } from '../source/budget.ts';
import { findingIn, type Manifest } from '../source/document.ts';
import { identify } from '../source/identify.ts';
import { nearMiss } from '../source/near-miss.ts';
import { parseManifest } from '../source/parse-manifest.ts';
import { readPlain } from '../source/plain.ts';
import { type FileTree, folderTree, memoryTree } from '../source/tree.ts';
import type { Observation } from './extent.ts';
import { fromSnapshot } from './snapshot.ts';

export interface SavedState extends Observation {
  /** Only a snapshot says which cluster it is of. */
  readonly cluster?: string;
}

interface ReadSnapshot {
  readonly saved?: SavedState;
  readonly findings: readonly Finding[];
}

function readSnapshot(manifest: Manifest): ReadSnapshot {
  const { apiVersion } = manifest.value;
  if (!SNAPSHOT.versions.includes(versionOf(apiVersion))) {
    const message = `This release cannot read a snapshot of ${apiVersion}.`;
    const remedy = 'Upgrade presync, or take the snapshot again with this release.';
    return { findings: [findingIn(manifest, ['apiVersion'], { rule: 'input.unsupported', message, remedy })] };
  }
  const { value, findings } = parseManifest(SNAPSHOT, manifest);
  return value ? { saved: { cluster: value.metadata.name, ...fromSnapshot(value.spec) }, findings: [] } : { findings };
}

/** Snapshots and plain objects. A file that cannot be read ends the run, since what it holds would count as absent. */
export function readSavedState(tree: FileTree, path: string): SavedState[] {
  const read = readPlain(tree, path, { budget: new Budget() }, 'State');
  const identified = identify(read.documents);
  const objects: KubeObject[] = [];
  const snapshots = identified.documents.flatMap((manifest): ReadSnapshot | [] => {
    if (isKind(manifest.value, SNAPSHOT)) return readSnapshot(manifest);
    const misspelt = nearMiss(manifest, [SNAPSHOT]);
    if (misspelt) return { findings: [misspelt] };
    objects.push(manifest.value);
    return [];
  });
  const faults = [read, identified, ...snapshots]
    .flatMap(({ findings }) => findings)
    .filter(({ rule }) => rule !== 'input.skipped');
  if (faults.length > 0) throw new PolicyError(`The state at ${tree.display(path)} is invalid.`, faults);
  const saved = snapshots.flatMap((snapshot) => snapshot.saved ?? []);
  return objects.length > 0 ? [...saved, { objects }] : saved;
}

function open(location: string): [tree: FileTree, path: string] {
  try {
    if (statSync(location).isDirectory()) return [folderTree(location, location), '.'];
    // Read here, so that it may be a link to anywhere, or a pipe as in `--state <(kubectl get ...)`.
    const name = basename(location);
    return [memoryTree(new Map([[name, readFileSync(location)]]), dirname(location)), name];
  } catch (error) {
    const reason = systemCodeOf(error) === 'ENOENT' ? 'it does not exist' : messageOf(error);
    throw new UsageError(`The state at ${location} cannot be read: ${reason}. Check --state or PRESYNC_STATE.`);
  }
}

/** A file or folder as it was typed. */
export function readStatePath(location: string): SavedState[] {
  return readSavedState(...open(location));
}
