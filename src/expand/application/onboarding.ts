import type { AzureSettings } from '../../api/application-settings.ts';
import { matchesGlob } from '../../kube/glob.ts';
import { sha256Hex } from '../../kube/sha256.ts';
import { listed } from '../../report/wording.ts';
import type { ExpandContext } from '../expander.ts';

/** Where one workload's identity lives in Azure. All of it comes from policy. */
export interface AzureIdentity {
  readonly name: string;
  readonly credentialName: string;
  readonly location: string;
  readonly resourceGroup: string;
  /** The key of `resourceGroups` that matched. */
  readonly resourceGroupKey: string;
  readonly issuer: string;
  readonly tenantId?: string;
  readonly detachOnDelete: boolean;
}

export interface Owner {
  readonly namespace: string;
  readonly name: string;
}

export type Onboarding =
  | { readonly status: 'onboarded'; readonly identity: AzureIdentity }
  /** `azure: false`, or no policy that says anything. */
  | { readonly status: 'no-azure' | 'unconfigured' }
  | { readonly status: 'incomplete'; readonly message: string; readonly remedy: string };

const SETTING = 'Config.spec.application.azure';
// With the hash, within the 120 characters of a credential's name.
const LONGEST_PREFIX = 100;

/** The operator adopts any identity of the same name, so `a` + `b-c` must not meet `a-b` + `c`, nor another cluster's. */
function azureName({ namespace, name }: Owner, cluster = ''): string {
  const hash = sha256Hex(`${cluster}/${namespace}/${name}`).slice(0, 16);
  return `${`${namespace}-${name}`.slice(0, LONGEST_PREFIX)}-${hash}`;
}

function resourceGroupKeyOf({ resourceGroups = {} }: AzureSettings, namespace: string): string | undefined {
  if (Object.hasOwn(resourceGroups, namespace)) return namespace;
  const globs = Object.keys(resourceGroups).filter((glob) => matchesGlob(glob, namespace));
  return globs.sort((a, b) => b.length - a.length)[0];
}

function onboard(azure: AzureSettings, owner: Owner, cluster: string | undefined): Onboarding {
  const { location, oidcIssuer: issuer, tenantId } = azure;
  const resourceGroupKey = resourceGroupKeyOf(azure, owner.namespace);
  const resourceGroup = resourceGroupKey && azure.resourceGroups?.[resourceGroupKey];
  if (!resourceGroupKey || !resourceGroup) {
    const message = `Namespace ${owner.namespace} is not onboarded: policy gives it no Azure resource group.`;
    const remedy = `Check the namespace (locally, --namespace). If it is right, ask the platform team to add it to ${SETTING}.resourceGroups.`;
    return { status: 'incomplete', message, remedy };
  }
  if (!location || !issuer) {
    const missing = listed([...(location ? [] : ['location']), ...(issuer ? [] : ['oidcIssuer'])]);
    const remedy = `Ask the platform team to set ${missing} in ${SETTING}.`;
    return { status: 'incomplete', message: `Policy lacks the Azure ${missing} that an identity needs.`, remedy };
  }
  const adopted = azure.adopt?.[`${owner.namespace}/${owner.name}`];
  const generated = azureName(owner, cluster);
  const names = { name: adopted?.identity ?? generated, credentialName: adopted?.credential ?? generated };
  const detachOnDelete = azure.onDelete !== 'delete';
  return {
    status: 'onboarded',
    identity: { location, resourceGroup, resourceGroupKey, issuer, tenantId, detachOnDelete, ...names },
  };
}

export function onboardingOf(owner: Owner, { policy, cluster }: ExpandContext): Onboarding {
  const azure = policy.settings(owner.namespace).application?.azure;
  if (azure) return onboard(azure, owner, cluster);
  if (azure === false) return { status: 'no-azure' };
  if (policy.source !== 'platform') return { status: 'unconfigured' };
  // Leaving the identity out would have a sync prune it.
  const message = `Platform policy does not say whether namespace ${owner.namespace} uses Azure.`;
  return {
    status: 'incomplete',
    message,
    remedy: `Ask the platform team to set ${SETTING}, to false on other clouds.`,
  };
}
