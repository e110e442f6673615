import type { DraftObject } from '../draft.ts';
import { fromPlatform, fromSpec, type IdentityBlueprint, metadataOf } from './blueprint.ts';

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

export function serviceAccount(blueprint: IdentityBlueprint): DraftObject {
  const clientId = blueprint.spec.azure?.clientId;
  const annotations = clientId ? { [CLIENT_ID_ANNOTATION]: fromSpec(['azure', 'clientId'], clientId) } : {};
  return { apiVersion: 'v1', kind: 'ServiceAccount', metadata: metadataOf(blueprint, { annotations }) };
}

export function managedIdentity(blueprint: IdentityBlueprint): DraftObject | undefined {
  const { identity, name, namespace } = blueprint;
  if (!identity) return undefined;
  // Without this, pruning the object deletes the identity in Azure, and its role grants with it.
  const detach = { [RECONCILE_POLICY]: fromPlatform(['azure', 'onDelete'], 'detach-on-delete') };
  const metadata = metadataOf(guarded(blueprint), { annotations: identity.detachOnDelete ? detach : {} });
  const spec = {
    azureName: fromPlatform(['azure', 'adopt', `${namespace}/${name}`, 'identity'], identity.name),
    location: fromPlatform(['azure', 'location'], identity.location),
    owner: { armId: fromPlatform(['azure', 'resourceGroups', identity.resourceGroupKey], identity.resourceGroup) },
    operatorSpec: { configMaps: { clientId: { name: identityConfigMapName(name), key: CLIENT_ID_VARIABLE } } },
  };
  return { apiVersion: AZURE_API_VERSION, kind: 'UserAssignedIdentity', metadata, spec };
}

export function federatedCredential(blueprint: IdentityBlueprint): DraftObject | undefined {
  const { identity, name, namespace } = blueprint;
  if (!identity) return undefined;
  const spec = {
    azureName: fromPlatform(['azure', 'adopt', `${namespace}/${name}`, 'credential'], identity.credentialName),
    owner: { name },
    audiences: ['api://AzureADTokenExchange'],
    issuer: fromPlatform(['azure', 'oidcIssuer'], identity.issuer),
    subject: `system:serviceaccount:${namespace}:${name}`,
  };
  const metadata = metadataOf(guarded(blueprint));
  return { apiVersion: AZURE_API_VERSION, kind: 'FederatedIdentityCredential', metadata, spec };
}
