import { APPLICATION, IDENTITY } from '../../api/application.ts';
import type { Envelope } from '../../api/fields.ts';
import { valueAt } from '../../kube/json.ts';
import { isServiceName } from '../../kube/names.ts';
import { isKind, nameOf } from '../../kube/object.ts';
import type { Finding } from '../../report/finding.ts';
import { quoteValue } from '../../report/wording.ts';
import { findingIn, type Manifest } from '../../source/document.ts';
import { parseManifest } from '../../source/parse-manifest.ts';
import type { ExpandContext, Expander } from '../expander.ts';
import { ciliumPolicy } from './access-policy.ts';
import { blockedTraffic } from './blocked-traffic.ts';
import { type Blueprint, NAME_LABEL } from './blueprint.ts';
import { inconsistencies } from './consistency.ts';
import { deployment } from './deployment.ts';
import { federatedCredential, managedIdentity, serviceAccount } from './identity.ts';
import { secretProviderClass } from './key-vault.ts';
import { withPlace } from './misplaced.ts';
import { networkPolicy } from './network-policy.ts';
import { type Onboarding, onboardingOf } from './onboarding.ts';
import { resourcesOf, type Sources } from './origins.ts';
import { applyPatches } from './patches.ts';
import { route } from './route.ts';
import { autoscaler, disruptionBudget } from './scaling.ts';
import { service, serviceMonitor } from './service.ts';
import { effectiveSpec } from './spec.ts';
import { identityFindings, proxySidecar, reservedPort, workloadFindings } from './warnings.ts';

/** Both kinds give the same objects here, so that swapping one for the other deletes nothing. */
const IDENTITY_BUILDERS = [serviceAccount, managedIdentity, federatedCredential, secretProviderClass];

const APPLICATION_BUILDERS = [
  deployment,
  service,
  autoscaler,
  disruptionBudget,
  serviceMonitor,
  route,
  networkPolicy,
  ciliumPolicy,
  ...IDENTITY_BUILDERS,
];

/** Annotations that are about the source object itself, or that only its builders may set. */
const NOT_INHERITED =
  /^(?:presync\.dev\/|kubectl\.kubernetes\.io\/|azure\.workload\.identity\/|argocd\.argoproj\.io\/tracking-id$)/;

interface Plan<Spec> {
  readonly blueprint: Blueprint<Spec>;
  readonly onboarding: Onboarding;
  readonly sources: Sources;
}

function plan<Spec>({ metadata, spec }: Envelope<Spec>, manifest: Manifest, context: ExpandContext): Plan<Spec> {
  const { name, namespace = context.namespace } = metadata;
  const onboarding = onboardingOf({ name, namespace }, context);
  const blueprint = {
    name,
    namespace,
    labels: { ...metadata.labels, app: name, [NAME_LABEL]: name },
    annotations: Object.fromEntries(
      Object.entries(metadata.annotations ?? {}).filter(([key]) => !NOT_INHERITED.test(key)),
    ),
    spec,
    platform: context.policy.settings(namespace).application ?? {},
    identity: onboarding.status === 'onboarded' ? onboarding.identity : undefined,
  };
  return { blueprint, onboarding, sources: { manifest, configs: context.policy.configs(namespace) } };
}

function badName(manifest: Manifest): Finding[] {
  const name = nameOf(manifest.value);
  if (isServiceName(name)) return [];
  return [
    findingIn(manifest, ['metadata', 'name'], {
      rule: 'input.invalid',
      message: `The name ${quoteValue(name)} cannot be that of a Service, which an Application's name becomes.`,
      remedy: 'Use at most 63 lower-case letters, digits and "-", starting with a letter and not ending with "-".',
    }),
  ];
}

/** Judged on the raw document, so that these are reported beside any other mistake in it. */
function missingFields(manifest: Manifest, { policy, namespace }: ExpandContext): Finding[] {
  const defaults = policy.settings(manifest.value.metadata.namespace ?? namespace).application?.defaults;
  const examples = { image: 'the container image', port: 'the port that the application listens on' };
  return (['image', 'port'] as const)
    .filter((field) => (valueAt(manifest.value, 'spec', field) ?? defaults?.[field]) === undefined)
    .map((field) =>
      findingIn(manifest, ['spec', field], {
        rule: 'input.invalid',
        message: `spec.${field} is missing.`,
        remedy: `Set it to ${examples[field]}.`,
      }),
    );
}

export const expandApplication: Expander = (manifest, context) => {
  if (!isKind(manifest.value, APPLICATION)) return undefined;
  const parsed = parseManifest(APPLICATION, manifest);
  const invalid = [...badName(manifest), ...parsed.findings.map(withPlace), ...missingFields(manifest, context)];
  if (!parsed.value || invalid.length > 0) {
    return {
      resources: [],
      findings: [...invalid, ...reservedPort(valueAt(manifest.value, 'spec', 'port'), manifest)],
    };
  }

  const { blueprint: own, onboarding, sources } = plan(parsed.value, manifest, context);
  const blueprint = { ...own, spec: effectiveSpec(own.spec, own.platform.defaults) };
  const generated = resourcesOf(APPLICATION_BUILDERS, blueprint, sources);
  const { resources, findings } = applyPatches(generated, blueprint.spec.patches ?? [], sources, context.budget);
  const clashes = inconsistencies(blueprint, sources);
  return {
    resources: clashes.length > 0 ? resources.map((resource) => ({ ...resource, refused: true })) : resources,
    findings: [
      ...clashes,
      ...identityFindings(blueprint, onboarding, manifest),
      ...workloadFindings(blueprint, manifest),
      ...blockedTraffic(blueprint, manifest),
      ...proxySidecar(resources),
      ...findings,
    ],
  };
};

export const expandIdentity: Expander = (manifest, context) => {
  if (!isKind(manifest.value, IDENTITY)) return undefined;
  const parsed = parseManifest(IDENTITY, manifest);
  const invalid = [...badName(manifest), ...parsed.findings];
  if (!parsed.value || invalid.length > 0) return { resources: [], findings: invalid };

  const { blueprint, onboarding, sources } = plan(parsed.value, manifest, context);
  return {
    resources: resourcesOf(IDENTITY_BUILDERS, blueprint, sources),
    findings: identityFindings(blueprint, onboarding, manifest),
  };
};
