import { posix } from 'node:path';
import { FLUX_KUSTOMIZATION } from '../api/flux-kustomization.ts';
import { pathInSource } from '../app/flux/kustomization.ts';
import { stringAt } from '../kube/json.ts';
import { groupOf, isKind } from '../kube/object.ts';
import type { Manifest } from '../source/document.ts';

// Which cluster holds a definition that no app has made.

/** The folder directly under `clusters/` that a file lies in. */
export function clusterFolderOf(file: string): string | undefined {
  return /^(?:.*?\/)?clusters\/[^/]+(?=\/)/.exec(file)?.[0];
}

export function isWithin(path: string, folder: string): boolean {
  return folder === '.' || `${path}/`.startsWith(`${folder}/`);
}

/** What names the cluster of the definitions in a file, should they prove to have one of their own. */
export function folderLabelOf(file: string): string {
  return clusterFolderOf(file) ?? posix.dirname(file);
}

/** `file` is where the definition was found. `separate` has the labels of folders that define namesakes. */
export function clusterOfRoot({ value }: Manifest, file: string, separate: ReadonlySet<string>): string | undefined {
  const own = separate.has(folderLabelOf(file)) ? folderLabelOf(file) : undefined;
  if (groupOf(value.apiVersion) === 'argoproj.io') return own;
  const path = isKind(value, FLUX_KUSTOMIZATION) ? pathInSource(stringAt(value.spec, 'path') ?? '') : '.';
  const appliesItself = path !== '.' && isWithin(file, path);
  return (appliesItself && (clusterFolderOf(file) ?? path).length <= path.length ? path : clusterFolderOf(file)) ?? own;
}
