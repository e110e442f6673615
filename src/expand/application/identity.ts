import { fromPlatform, fromSpec, type GeneratedObject, type IdentityBlueprint, metadataOf } from './blueprint.ts';

export const AZURE_API_VERSION = 'managedidentity.azure.com/v1api20230131';
export const CLIENT_ID_VARIABLE = 'AZURE_CLIENT_ID';
const CLIENT_ID_ANNOTATION = 'azure.workload.identity/client-id';
const RECONCILE_POLICY = 'serviceoperator.azure.com/reconcile-policy';
const SYNC_WAVE = 'argocd.argoproj.io/sync-wave';

/** Azure Service Operator writes it, and refuses to if it finds one that it does not own. */
export function identityConfigMapName(name: string): string {
  return `${name}-identity`;
}

/** A team's annotations could pick the operator's credential or have a host replace the object, so only the wave gets through. */
function guarded(blueprint: IdentityBlueprint): IdentityBlueprint {
  const wave = blueprint.annotations[SYNC_WAVE];
  return { ...blueprint, annotations: wave === undefined ? {} : { [SYNC_WAVE]: wave } };
}

export function serviceAccount(blueprint: IdentityBlueprint): GeneratedObject {
  const clientId = blueprint.spec.azure?.clientId;
  const metadata = metadataOf(blueprint, clientId ? { [CLIENT_ID_ANNOTATION]: clientId } : {});
  return {
    object: { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
    links: () => [fromSpec(['metadata', 'annotations', CLIENT_ID_ANNOTATION], 'azure', 'clientId')],
  };
}

export function managedIdentity(blueprint: IdentityBlueprint): GeneratedObject | undefined {
  const { identity, name, namespace } = blueprint;
  if (!identity) return undefined;
  // Without this, pruning the object deletes the identity in Azure, and its role grants with it.
  const metadata = metadataOf(
    guarded(blueprint),
    identity.detachOnDelete ? { [RECONCILE_POLICY]: 'detach-on-delete' } : {},
  );
  const spec = {
    azureName: identity.name,
    location: identity.location,
    owner: { armId: identity.resourceGroup },
    operatorSpec: { configMaps: { clientId: { name: identityConfigMapName(name), key: CLIENT_ID_VARIABLE } } },
  };
  return {
    object: { apiVersion: AZURE_API_VERSION, kind: 'UserAssignedIdentity', metadata, spec },
    links: () => [
      fromPlatform(['metadata', 'annotations', RECONCILE_POLICY], 'azure', 'onDelete'),
      fromPlatform(['spec', 'azureName'], 'azure', 'adopt', `${namespace}/${name}`, 'identity'),
      fromPlatform(['spec', 'location'], 'azure', 'location'),
      fromPlatform(['spec', 'owner', 'armId'], 'azure', 'resourceGroups', identity.resourceGroupKey),
    ],
  };
}

export function federatedCredential(blueprint: IdentityBlueprint): GeneratedObject | undefined {
  const { identity, name, namespace } = blueprint;
  if (!identity) return undefined;
  const spec = {
    azureName: identity.credentialName,
    owner: { name },
    audiences: ['api://AzureADTokenExchange'],
    issuer: identity.issuer,
    subject: `system:serviceaccount:${namespace}:${name}`,
  };
  return {
    object: {
      apiVersion: AZURE_API_VERSION,
      kind: 'FederatedIdentityCredential',
      metadata: metadataOf(guarded(blueprint)),
      spec,
    },
    links: () => [
      fromPlatform(['spec', 'azureName'], 'azure', 'adopt', `${namespace}/${name}`, 'credential'),
      fromPlatform(['spec', 'issuer'], 'azure', 'oidcIssuer'),
    ],
  };
}
