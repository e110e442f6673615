import { dump } from 'js-yaml';
import type { KeyVault } from '../../api/application.ts';
import type { DraftObject } from '../draft.ts';
import { fromPlatform, fromSpec, type IdentityBlueprint, metadataOf } from './blueprint.ts';

type VaultSecret = KeyVault['secrets'][number];

const SETTING = ['azure', 'secretProviderClass'];

/** The Secret that the CSI driver fills while a pod mounts the volume. */
export function keyVaultSecretName(name: string): string {
  return `${name}-keyvault`;
}

/** The driver writes a file for each object, so two versions of one secret need two names. */
function fileNamer(secrets: readonly VaultSecret[]): (secret: VaultSecret) => string {
  const firstVersions = new Map(secrets.toReversed().map(({ name, version }) => [name, version]));
  return ({ name, version }) => (firstVersions.get(name) === version ? name : `${name}.${version ?? 'latest'}`);
}

/** YAML in a string, whose items are again YAML in strings. */
function objectsParameter(files: ReadonlyMap<string, VaultSecret>): string {
  const options = { lineWidth: -1 };
  const array = [...files].map(([file, { name, version }]) =>
    dump(
      { objectName: name, objectType: 'secret', objectVersion: version, objectAlias: file === name ? undefined : file },
      options,
    ),
  );
  return dump({ array }, options);
}

export function secretProviderClass(blueprint: IdentityBlueprint): DraftObject | undefined {
  const { clientId, secretProviderClass: vault } = blueprint.spec.azure ?? {};
  const tenantId = blueprint.identity?.tenantId;
  if (!vault || !clientId || !tenantId) return undefined;
  const fileOf = fileNamer(vault.secrets);
  const objects = objectsParameter(new Map(vault.secrets.map((secret) => [fileOf(secret), secret])));
  const data = vault.secrets.map((secret) => ({ objectName: fileOf(secret), key: secret.env }));
  const parameters = {
    clientID: fromSpec(['azure', 'clientId'], clientId),
    tenantID: fromPlatform(['azure', 'tenantId'], tenantId),
    keyvaultName: fromSpec([...SETTING, 'keyvaultName'], vault.keyvaultName),
    objects: fromSpec([...SETTING, 'secrets'], objects),
  };
  const secret = {
    secretName: keyVaultSecretName(blueprint.name),
    type: 'Opaque',
    data: fromSpec([...SETTING, 'secrets'], data),
  };
  const spec = { provider: 'azure', parameters, secretObjects: [secret] };
  return {
    apiVersion: 'secrets-store.csi.x-k8s.io/v1',
    kind: 'SecretProviderClass',
    metadata: metadataOf(blueprint),
    spec,
  };
}
