import type { RuleRecord } from './record.ts';

export const APPLICATION_RULES = [
  {
    id: 'application.reserved-port',
    severity: 'error',
    fixed: true,
    reason: 'Port 8081 belongs to the metrics port that every Application gets.',
    remedy: 'Serve the application on another port.',
  },
  {
    id: 'application.not-onboarded',
    severity: 'error',
    fixed: true,
    reason: "Policy does not say where this namespace's Azure identities live, so they cannot be generated.",
    remedy:
      'Ask the platform team to add the namespace to Config.spec.application.azure.resourceGroups, or to set azure to false on other clouds.',
  },
  {
    id: 'application.client-id-required',
    severity: 'error',
    fixed: true,
    reason:
      "The Key Vault driver needs the identity's client id as a literal, and Azure assigns it only once the identity exists.",
    remedy: 'Sync without the secrets, read the id from the ConfigMap NAME-identity, and set spec.azure.clientId.',
  },
  {
    id: 'application.gateway-not-configured',
    severity: 'error',
    fixed: true,
    reason: 'A route needs a Gateway to attach to, and policy names none.',
    remedy: 'Set Config.spec.application.gateway, or use spec.ingress.kind: Ingress.',
  },
  {
    id: 'application.protected-field',
    severity: 'error',
    reason:
      "A patch or annotation changes an Azure object, an object's identity or a selector. That could adopt another team's identity or cut a workload off from its pods.",
    remedy: 'Remove it. These fields come from platform policy.',
  },
  {
    id: 'application.identity-not-configured',
    severity: 'warning',
    reason: 'No policy says whether Azure is used, so the managed identity and its credential are left out.',
    remedy: 'Set Config.spec.application.azure, to false if there is no Azure.',
  },
  {
    id: 'application.ignored-annotations',
    severity: 'warning',
    reason: 'spec.ingress.annotations apply only to an Ingress, and the default kind is HTTPRoute.',
    remedy: 'Remove them, or set spec.ingress.kind: Ingress.',
  },
  {
    id: 'application.blocked-traffic',
    severity: 'warning',
    reason:
      "The Application's inbound rules do not admit the gateway of its route, or the Prometheus of its ServiceMonitor.",
    remedy:
      'Admit them in the Application or in alwaysAllow. If a baseline policy in the cluster does, turn this rule off.',
  },
  {
    id: 'application.no-disruption-budget',
    severity: 'warning',
    reason: 'With one replica there is no PodDisruptionBudget, so node maintenance can stop the only pod.',
    remedy: 'Set spec.autoscaling.minReplicas to 2 or more.',
  },
] as const satisfies readonly RuleRecord[];
