import { posix } from 'node:path';
import type { JsonObject } from '../../kube/json.ts';
import { messageOf, systemCodeOf } from '../../report/errors.ts';
import type { Document } from '../document.ts';
import { unreadableFinding } from '../file.ts';
import { Submodules } from '../submodule.ts';
import { madeFrom } from './edit.ts';
import { type BuildFiles, pathFrom } from './inputs.ts';
import { KUSTOMIZATION_NAMES } from './names.ts';

const MANIFEST = /\.ya?ml$/;

export function hasKustomization(folder: string, { tree }: BuildFiles): boolean {
  return KUSTOMIZATION_NAMES.some((name) => tree.entry(posix.join(folder, name)).type === 'file');
}

/** Unlike presync's own walk, Flux's takes dot-files and a chart's files, and neither JSON nor `.presyncignore`. */
function manifestsIn(top: string, inputs: BuildFiles): string[] {
  const { tree, budget, findings } = inputs;
  const submodules = new Submodules(tree, budget);
  const namesIn = (folder: string): string[] => {
    try {
      const names = tree.list(folder);
      if (names.length === 0) submodules.checkEmptyFolder(folder);
      return names;
    } catch (error) {
      const reason = systemCodeOf(error) ?? messageOf(error);
      findings.push(unreadableFinding(tree.display(folder), { type: 'unreadable', reason }));
      return [];
    }
  };
  const scan = (folder: string): string[] =>
    namesIn(folder).flatMap((name) => {
      budget.spend('steps');
      const path = posix.join(folder, name);
      const entry = tree.entry(path);
      // It follows no link to a folder.
      if (entry.type !== 'folder' || entry.real !== path) return MANIFEST.test(name) ? path : [];
      return hasKustomization(path, inputs) ? path : scan(path);
    });
  const found = scan(top);
  findings.push(...submodules.findings);
  return found;
}

/** The kustomization that Flux writes for a folder that has none. It is placed at `source`. */
export function generateAsFlux(folder: string, source: Document, inputs: BuildFiles): Document<JsonObject> {
  const resources = manifestsIn(folder, inputs).map((path) => pathFrom(folder, path));
  return madeFrom(source, resources.length > 0 ? { resources } : { namespace: '_placeholder' });
}
