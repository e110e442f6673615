// Flux substitutes after it decrypts, which presync cannot do. So a Kustomization may keep its `postBuild` if it applies
// a copy of the output in which nothing but an encrypted Secret takes variables.
import { folderFiles } from '../emit/folder.ts';
import { toYamlStream } from '../emit/serialise.ts';
import { objectAt } from '../kube/json.ts';
import { SECRET } from '../kube/kinds.ts';
import { isKind, isSopsEncrypted, type KubeObject } from '../kube/object.ts';

/** In the artifact. Keep in step with flux/admission-policy.yaml. */
export const SEALED_FOLDER = 'sealed';

export function isEncryptedSecret(object: KubeObject): boolean {
  return isKind(object, SECRET) && isSopsEncrypted(object);
}

function sealed(object: KubeObject): KubeObject {
  if (isEncryptedSecret(object)) return object;
  const annotations = {
    ...objectAt(object.metadata, 'annotations'),
    'kustomize.toolkit.fluxcd.io/substitute': 'disabled',
  };
  return { ...object, metadata: { ...object.metadata, annotations } };
}

export function sealedFiles(objects: readonly KubeObject[]): [path: string, text: string][] {
  return [...folderFiles(toYamlStream(objects.map(sealed)))].map(([name, text]) => [`${SEALED_FOLDER}/${name}`, text]);
}
