import * as z from 'zod';
import { isDnsLabel, isDnsSubdomain } from '../kube/names.ts';
import { exactlyOneOf } from './container.ts';
import { annotations, anyObject, dnsSubdomain, port } from './fields.ts';
import { once } from './kind.ts';

function isIpv4(text: string): boolean {
  const octets = text.split('.');
  return octets.length === 4 && octets.every((octet) => /^(?:0|[1-9]\d{0,2})$/.test(octet) && Number(octet) <= 255);
}

function isHost(host: string): boolean {
  return isDnsSubdomain(host) && !isIpv4(host);
}

const HOST_RULE = 'must be a lower-case host name, without a scheme, port or path';

/** What both an Ingress and an HTTPRoute take as a prefix. */
function isPathPrefix(path: string): boolean {
  return /^\/[-\w/.~!$&'()+,;=:@%]{0,1023}$/.test(path) && !/\/\/|\/\.\.?(?:\/|$)|%2f|%(?![\da-f]{2})/i.test(path);
}

export const ipv4Range = once(() =>
  z.string().refine((text) => isIpv4(text.replace(/\/(?:[12]?\d|3[0-2])$/, '')), 'must be an IPv4 address or range'),
);

export const ingress = once(() => {
  const host = z.string().refine((text) => isHost(text.replace(/^\*\./, '')), HOST_RULE);
  const prefix = z
    .string()
    .refine(isPathPrefix, 'must be a plain prefix such as /api, without a wildcard, query, "//" or ".."');
  // The lengths are the Gateway API's limits.
  return z.strictObject({
    host: host.optional(),
    additionalHosts: z.array(host).max(15).optional(),
    paths: z.array(prefix).min(1).max(64).optional(),
    kind: z.enum(['HTTPRoute', 'Ingress', 'GRPCRoute']).optional(),
    annotations: annotations().optional(),
    tls: z.strictObject({ secretName: dnsSubdomain().optional() }).optional(),
  });
});

export const networkPolicies = once(() => {
  const list = z.array(anyObject()).optional();
  return z.strictObject({
    ingress: z.array(z.strictObject({ from: list, ports: list })).optional(),
    egress: z.array(z.strictObject({ to: list, ports: list })).optional(),
  });
});

const accessRule = once(() => {
  const nameOrAny = z.string().refine((name) => name === '*' || isDnsLabel(name), 'must be a name or "*"');
  return z.strictObject({
    application: nameOrAny,
    namespace: nameOrAny.optional(),
    cluster: dnsSubdomain().optional(),
  });
});

const externalRule = once(() =>
  z
    .strictObject({
      host: z
        .string()
        .refine((host) => isHost(host.replace(/^\*\*?\./, '')), HOST_RULE)
        .optional(),
      ipv4: ipv4Range().optional(),
      ports: z
        .array(z.strictObject({ port: port(), protocol: z.enum(['TCP', 'UDP']).optional() }))
        .min(1)
        .max(40)
        .optional(),
    })
    .refine(...exactlyOneOf('host', 'ipv4')),
);

export const accessPolicy = once(() => {
  const rules = z.array(accessRule()).optional();
  return z.strictObject({
    inbound: z.strictObject({ rules }).optional(),
    outbound: z.strictObject({ rules, external: z.array(externalRule()).optional() }).optional(),
  });
});

export type AccessRule = z.output<ReturnType<typeof accessRule>>;
export type ExternalRule = z.output<ReturnType<typeof externalRule>>;
