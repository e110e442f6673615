import { type Render, relativePathOf } from '../../api/render.ts';
import { FLUX } from '../../host/flux.ts';
import type { FileTree } from '../../source/tree.ts';
import type { AppInput } from '../input.ts';

/** What a Render says of its app. Its variables are in other objects, and are the caller's to add. */
export function appFromRender({ metadata, spec }: Render, tree: FileTree): AppInput {
  const { name, namespace = 'default' } = metadata;
  return {
    tree,
    paths: [relativePathOf(spec)],
    name,
    namespace: spec.targetNamespace ?? namespace,
    project: namespace,
    host: FLUX,
    allowEmpty: spec.allowEmpty,
  };
}
