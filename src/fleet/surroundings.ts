import { posix } from 'node:path';
import { pathInSource } from '../app/flux/kustomization.ts';
import { gitRefOf } from '../app/flux/source.ts';
import type { Surroundings } from '../app/flux/surroundings.ts';
import { stringAt } from '../kube/json.ts';
import type { Manifest } from '../source/document.ts';
import type { RemoteFiles } from '../source/remote.ts';
import type { FileTree } from '../source/tree.ts';
import type { FollowContext } from './definition.ts';
import { FluxSources } from './flux-source.ts';

const holdsChart = (tree: FileTree, folder: string): boolean =>
  tree.entry(posix.join(folder, 'Chart.yaml')).type === 'file';

/** Such an artifact has the chart at its root, or in its one folder. */
function chartIn(tree: FileTree): RemoteFiles | undefined {
  const path = ['.', ...tree.list('.')].find((folder) => holdsChart(tree, folder));
  return path === undefined ? undefined : { tree, path };
}

/** On the command line, a HelmRelease can draw on the whole repository. */
export function surroundingsOf(context: FollowContext, cluster?: string): Surroundings {
  const { referenced, repositories } = context;
  const repositoryOf = async (source: Manifest | undefined, path: string): Promise<FileTree | undefined> => {
    const { own } = repositories;
    const url = stringAt(source?.value.spec, 'url');
    if (!source || !url) return path !== '.' && holdsChart(own, path) ? own : undefined;
    const tree = await repositories.checkoutOf(url);
    return tree === own && repositories.isOnOtherRevision({ ...gitRefOf(source.value), path }) ? undefined : tree;
  };
  return {
    object: async (reference, manifest) => referenced.find(reference, { manifest, cluster }),
    async chart({ sourceRef, source, chart, release: manifest }) {
      const path = pathInSource(chart);
      if (sourceRef.kind === 'ExternalArtifact') {
        const artifact = await new FluxSources({ manifest, cluster }, context).artifact(sourceRef, path);
        return 'rule' in artifact ? undefined : chartIn(artifact);
      }
      const tree = ['GitRepository', 'Bucket'].includes(sourceRef.kind) ? await repositoryOf(source, path) : undefined;
      return tree && { tree, path };
    },
  };
}
