import { readManifestFiles } from './directory/files.ts';
import { joinReadings, type Reading } from './document.ts';
import { KUSTOMIZATION_NAMES } from './kustomize/names.ts';
import { isHostsOwn } from './kustomize/options.ts';
import type { BuildContext, SourceTool } from './tool.ts';

type FolderBuild = (folder: string, context: BuildContext) => Promise<Reading>;

/** A tool's code loads only once it has claimed something. */
function eachFolder(load: () => Promise<FolderBuild>): SourceTool['build'] {
  return async (folders, context) => {
    const build = await load();
    const readings: Reading[] = [];
    for (const folder of folders) readings.push(await build(folder, context));
    return joinReadings(readings);
  };
}

/** Plain YAML and JSON. It also gets a file that is named itself and that no other tool claims. */
export const DIRECTORY: SourceTool = {
  name: 'directory',
  // A kustomization in the wrong letter case is read so that it is reported.
  files: /\.(?:ya?ml|json)$|(?:^|\/)kustomization$/i,
  build: readManifestFiles,
};

export const KUSTOMIZE: SourceTool = {
  name: 'kustomize',
  markers: KUSTOMIZATION_NAMES,
  isChosen: ({ kustomize }) => isHostsOwn(kustomize),
  overlay: ({ kustomize, ...context }) =>
    kustomize && (async (underlay) => (await import('./kustomize/defined.ts')).buildOver(underlay, kustomize, context)),
  build: eachFolder(async () => (await import('./kustomize/index.ts')).buildKustomization),
};

export const HELM: SourceTool = {
  name: 'Helm',
  markers: ['Chart.yaml'],
  templated: true,
  isChosen: ({ helm }) => Boolean(helm?.chart ?? helm?.isChosen),
  isExpected: ({ helm }) => helm !== undefined,
  build: eachFolder(async () => (await import('./helm/index.ts')).buildChart),
};

/** As in Argo CD, a folder with both a kustomization and a chart is the kustomization's. */
export const SOURCE_TOOLS: readonly SourceTool[] = [
  DIRECTORY,
  {
    name: 'jsonnet',
    files: /\.jsonnet$/i,
    templated: true,
    build: async (files, { tree, jsonnet, budget }) =>
      (await import('./jsonnet/index.ts')).evaluateJsonnet(tree, files, { ...jsonnet, budget }),
  },
  KUSTOMIZE,
  HELM,
];
