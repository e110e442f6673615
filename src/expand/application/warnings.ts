import { type Path, valueAt } from '../../kube/json.ts';
import type { ObjectRef } from '../../kube/object.ts';
import type { Finding } from '../../report/finding.ts';
import { findingIn, type Manifest } from '../../source/document.ts';
import { findingAt, type Resource } from '../../source/resource.ts';
import type { Blueprint, IdentityBlueprint } from './blueprint.ts';
import { identityConfigMapName } from './identity.ts';
import type { Onboarding } from './onboarding.ts';
import { METRICS_PORT } from './spec.ts';

// The `application.*` rules: what the operator that we are modelled on would do without a word.

const PROXY_SIDECAR = 'azure.workload.identity/inject-proxy-sidecar';

/** A warning belongs to a generated object, whose annotation can then carry it to the host. */
function generated({ name, namespace }: Blueprint<unknown>, apiVersion: string, kind: string): ObjectRef {
  return { apiVersion, kind, namespace, name };
}

function* onboardingFindings(
  blueprint: IdentityBlueprint,
  onboarding: Onboarding,
  manifest: Manifest,
): Generator<Finding> {
  const rule = 'application.not-onboarded';
  if (onboarding.status === 'onboarded') return;
  if (onboarding.status === 'incomplete') {
    yield findingIn(manifest, ['metadata', 'namespace'], {
      rule,
      message: onboarding.message,
      remedy: onboarding.remedy,
    });
    return;
  }
  const policySays =
    onboarding.status === 'no-azure' ? 'policy says that there is no Azure' : 'no policy configures Azure';
  if (manifest.value.kind === 'Identity' || blueprint.spec.azure) {
    const [what, path]: [string, Path] = blueprint.spec.azure
      ? ['spec.azure', ['spec', 'azure']]
      : ['An Identity', ['kind']];
    const remedy =
      'Remove it, or render under a policy (--policy or .presync/) that sets Config.spec.application.azure.';
    yield findingIn(manifest, path, { rule, message: `${what} needs an Azure identity, but ${policySays}.`, remedy });
  } else if (onboarding.status === 'unconfigured') {
    yield findingIn(manifest, [], {
      rule: 'application.identity-not-configured',
      message: `The managed identity and its credential are left out, because ${policySays}.`,
      remedy:
        'Pass the platform policy with --policy, or set Config.spec.application.azure in .presync/, to false if there is no Azure.',
      object: generated(blueprint, 'v1', 'ServiceAccount'),
    });
  }
}

function* keyVaultFindings(
  { name, namespace, spec, identity }: IdentityBlueprint,
  manifest: Manifest,
): Generator<Finding> {
  const path = ['spec', 'azure', 'secretProviderClass'];
  if (!spec.azure?.secretProviderClass || !identity) return;
  if (!spec.azure.clientId) {
    const command = `kubectl -n ${namespace} get configmap ${identityConfigMapName(name)} -o jsonpath='{.data.AZURE_CLIENT_ID}'`;
    yield findingIn(manifest, path, {
      rule: 'application.client-id-required',
      message:
        "Key Vault secrets need the identity's client id, which Azure assigns when the identity is first synced.",
      remedy: `Set spec.azure.clientId to the output of: ${command}. For a new app, sync once without secretProviderClass first.`,
    });
  }
  if (!identity.tenantId) {
    const remedy = 'Ask the platform team to set Config.spec.application.azure.tenantId.';
    yield findingIn(manifest, path, {
      rule: 'application.not-onboarded',
      message: 'Policy lacks the tenant that Key Vault needs.',
      remedy,
    });
  }
}

export function identityFindings(blueprint: IdentityBlueprint, onboarding: Onboarding, manifest: Manifest): Finding[] {
  return [...onboardingFindings(blueprint, onboarding, manifest), ...keyVaultFindings(blueprint, manifest)];
}

function* routeFindings(blueprint: Blueprint, manifest: Manifest): Generator<Finding> {
  const { host, kind, annotations = {} } = blueprint.spec.ingress;
  if (kind === 'Ingress') return;
  if (host && !blueprint.platform.gateway?.name) {
    yield findingIn(manifest, ['spec', 'ingress', 'host'], {
      rule: 'application.gateway-not-configured',
      message: `The ${kind} for ${host} needs a Gateway, and policy names none.`,
      remedy:
        'Set spec.ingress.kind: Ingress, or have Config.spec.application.gateway.name set in the governing policy.',
    });
  }
  // The platform's default annotations are meant for those apps that choose an Ingress.
  const inherited = blueprint.platform.defaults?.ingress?.annotations ?? {};
  if (Object.keys(annotations).some((key) => annotations[key] !== inherited[key])) {
    yield findingIn(manifest, ['spec', 'ingress', 'annotations'], {
      rule: 'application.ignored-annotations',
      message: `spec.ingress.annotations apply only to an Ingress, and spec.ingress.kind is ${kind}.`,
      remedy: 'Remove them, or set spec.ingress.kind: Ingress.',
      object: host ? generated(blueprint, 'gateway.networking.k8s.io/v1', kind) : undefined,
    });
  }
}

export function reservedPort(port: unknown, manifest: Manifest): Finding[] {
  if (port !== METRICS_PORT) return [];
  return [
    findingIn(manifest, ['spec', 'port'], {
      rule: 'application.reserved-port',
      message: `Port ${METRICS_PORT} is reserved for the metrics port that every Application gets.`,
      remedy: 'Serve the application on another port, such as 8080, and set spec.port to it.',
    }),
  ];
}

/** Judged on the result, which a patch may have changed. */
export function proxySidecar(resources: readonly Resource[]): Finding[] {
  const resource = resources.find(({ object }) => object.kind === 'Deployment');
  const path = ['spec', 'template', 'metadata', 'annotations', PROXY_SIDECAR];
  if (!resource || valueAt(resource.object, ...path) === undefined) return [];
  return [
    findingAt(resource, path, {
      rule: 'application.protected-field',
      message: `${PROXY_SIDECAR} adds a privileged root container after every check, whatever its value.`,
      remedy: 'Remove it, and use an Azure SDK that supports workload identity.',
    }),
  ];
}

export function* workloadFindings(blueprint: Blueprint, manifest: Manifest): Generator<Finding> {
  const { port, autoscaling } = blueprint.spec;
  yield* reservedPort(port, manifest);
  if (autoscaling.minReplicas === 1) {
    yield findingIn(manifest, ['spec', 'autoscaling', 'minReplicas'], {
      rule: 'application.no-disruption-budget',
      message:
        'With a minimum of 1 replica there is no PodDisruptionBudget, so node maintenance can stop the only pod.',
      remedy: 'Set spec.autoscaling.minReplicas to 2 or more.',
      object: generated(blueprint, 'apps/v1', 'Deployment'),
    });
  }
  yield* routeFindings(blueprint, manifest);
}
