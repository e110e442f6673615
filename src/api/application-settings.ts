import * as z from 'zod';
import { applicationSpec, guid } from './application.ts';
import { accessPolicy, ipv4Range, networkPolicies } from './application-network.ts';
import { dnsLabel, dnsSubdomain, glob, labels, optionalPart } from './fields.ts';
import { once } from './kind.ts';

const RESOURCE_GROUP = /^\/subscriptions\/[^/]+\/resourceGroups\/[^/]+$/i;

const existingIdentities = once(() => {
  const azureName = z.string().regex(/^[A-Za-z0-9][\w-]{2,119}$/, 'must be 3 to 120 letters, digits, "-" or "_"');
  const owner = z.string().regex(/^[a-z0-9-]+\/[a-z0-9-]+$/, 'must be namespace/name');
  return z.record(owner, z.strictObject({ identity: azureName, credential: azureName.optional() }));
});

const azureSettings = once(() =>
  z.strictObject({
    location: z.string().min(1).optional(),
    onDelete: z.enum(['detach', 'delete']).optional(),
    tenantId: guid().optional(),
    oidcIssuer: z
      .string()
      .regex(/^https:\/\/\S{1,592}$/, 'must be an https URL')
      .optional(),
    resourceGroups: z
      .record(glob(), z.string().regex(RESOURCE_GROUP, 'must be /subscriptions/ID/resourceGroups/NAME'))
      .optional(),
    adopt: optionalPart(existingIdentities),
  }),
);

const ciliumSettings = once(() =>
  z.strictObject({
    gateway: z.boolean().optional(),
    nodeLocalDns: z
      .strictObject({ podLabels: labels().optional(), namespace: dnsLabel().optional(), ipv4: ipv4Range().optional() })
      .refine(({ podLabels, ipv4 }) => podLabels ?? ipv4, 'must have podLabels or ipv4')
      .optional(),
  }),
);

/** `Config.spec.application`. Every field is optional, because several Configs merge into one. */
export const applicationSettings = once(() =>
  z.strictObject({
    defaults: optionalPart(applicationSpec),
    gateway: z
      .strictObject({
        name: dnsSubdomain().optional(),
        namespace: dnsLabel().optional(),
        sectionName: dnsSubdomain().optional(),
        podNamespace: dnsLabel().optional(),
      })
      .optional(),
    ingressClassName: dnsSubdomain().optional(),
    serviceMonitorLabels: labels().optional(),
    alwaysAllow: optionalPart(() =>
      z.strictObject({ accessPolicy: accessPolicy().optional(), networkPolicies: networkPolicies().optional() }),
    ),
    cilium: optionalPart(ciliumSettings),
    azure: z.union([z.literal(false), azureSettings()]).optional(),
  }),
);

export type ApplicationSettings = z.output<ReturnType<typeof applicationSettings>>;
export type AzureSettings = z.output<ReturnType<typeof azureSettings>>;
