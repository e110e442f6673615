import { posix } from 'node:path';
import { type JsonObject, stringAt } from '../../kube/json.ts';
import { messageOf, systemCodeOf } from '../../report/errors.ts';
import type { Document } from '../document.ts';
import { unreadableFinding } from '../file.ts';
import { flatten } from '../identify.ts';
import { mapScalars } from '../map-scalars.ts';
import { Submodules } from '../submodule.ts';
import { madeFrom } from './edit.ts';
import { type BuildFiles, pathFrom } from './inputs.ts';
import { KUSTOMIZATION_NAMES } from './names.ts';
import type { Kustomization } from './plan.ts';

const MANIFEST = /\.ya?ml$/;
const DATE = /^\d{4}-\d\d?-\d\d?(?:$|[Tt ])/;
const LOCAL_CONFIG = 'config.kubernetes.io/local-config';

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

/** Kustomize reads an unquoted `yes` as text, and rewrites an unquoted date. */
function isReadAlike(document: Document): boolean {
  let isAlike = true;
  mapScalars(document.value, (value, path) => {
    if (typeof value === 'boolean') isAlike &&= /^(?:true|false)$/i.test(document.locate(path).scalar?.text ?? '');
    else if (typeof value === 'string' && DATE.test(value)) isAlike &&= document.locate(path).scalar?.quoted === true;
    return value;
  });
  return isAlike;
}

/** What kustomize would make of a kustomization that only lists files, where that is plain to see. */
export function withoutProgram({ document, folder }: Kustomization, inputs: BuildFiles): Document[] | undefined {
  const { resources = [], ...rest } = document.value;
  const changes = Object.keys(rest).filter((field) => field !== 'namespace' || inputs.documents.size > 0);
  if (changes.length > 0 || !Array.isArray(resources)) return undefined;
  const files = resources.map((name) => inputs.documents.get(posix.join(folder, String(name))));
  if (!files.every((it) => it !== undefined)) return undefined;
  const objects = files.flat().flatMap((it) => flatten(it, inputs.budget));
  const isKept = ({ value }: Document): boolean =>
    stringAt(value, 'kind') !== undefined && stringAt(value, 'metadata', 'annotations', LOCAL_CONFIG) === undefined;
  return objects.every((it) => isKept(it) && isReadAlike(it)) ? objects : undefined;
}
