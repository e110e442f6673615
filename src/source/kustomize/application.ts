import { type Json, type JsonObject, listAt, stringAt, valueAt } from '../../kube/json.ts';

const APPLICATION = { group: 'gap.io', kind: 'Application' };
const PERSONA = { group: 'dorgu.io', kind: 'ApplicationPersona' };
const IMAGE = 'spec/image';

const REFERENCES: Readonly<Record<string, readonly string[]>> = {
  ConfigMap: ['spec/env/valueFrom/configMapKeyRef/name', 'spec/envFrom/configMapRef/name', 'spec/filesFrom/configmap'],
  Secret: [
    'spec/env/valueFrom/secretKeyRef/name',
    'spec/envFrom/secretRef/name',
    'spec/filesFrom/secret',
    'spec/filesFrom/azureFile/secretName',
    'spec/imagePullSecrets/name',
  ],
  PersistentVolumeClaim: ['spec/filesFrom/persistentVolumeClaim'],
};

export const isApplication = (kind: string): boolean => kind === APPLICATION.kind;

/** Kustomize refuses two descriptions of one field that disagree on `create`, so the repo's own is matched. */
function createsImage(configuration: Json): boolean {
  return listAt(configuration, 'images').some(
    (spec) =>
      stringAt(spec, 'path') === IMAGE &&
      Object.entries(APPLICATION).every(([key, value]) => (stringAt(spec, key) ?? value) === value) &&
      valueAt(spec, 'create') === true,
  );
}

/** Tells kustomize where an Application names its image and other objects, for `images:`, prefixes and generators' hashes. */
export function applicationConfiguration(repoConfigurations: readonly Json[]): JsonObject {
  return {
    images: [{ ...APPLICATION, path: IMAGE, create: repoConfigurations.some(createsImage) }],
    nameReference: [
      ...Object.entries(REFERENCES).map(([kind, paths]) => ({
        kind,
        version: 'v1',
        fieldSpecs: paths.map((path) => ({ ...APPLICATION, path })),
      })),
      // A persona would otherwise lose a renamed Application, and its checks would pass by matching nothing.
      { ...APPLICATION, fieldSpecs: [{ ...PERSONA, path: 'spec/name' }] },
    ],
  };
}
