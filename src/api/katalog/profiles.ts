import * as z from 'zod';
import {
  count,
  countOrPercent,
  flag,
  integer,
  oneOf,
  optional,
  portOrName,
  protocol,
  quantities,
  required,
  textMap,
  texts,
  word,
} from './scalars.ts';

const peers = z
  .array(
    z.strictObject({
      podSelector: textMap,
      namespaceSelector: textMap,
      ipBlock: z.strictObject({ cidr: required, except: texts }).optional(),
    }),
  )
  .optional();

// A port that came out empty would open every port, so it is an error rather than absent.
const ports = z.array(z.strictObject({ protocol, port: portOrName.optional() })).optional();

const scalingRules = z
  .strictObject({
    stabilizationWindowSeconds: optional(integer(0, 3600)),
    selectPolicy: optional(oneOf('Max', 'Min', 'Disabled')),
    policies: z
      .array(z.strictObject({ type: oneOf('Pods', 'Percent'), value: integer(1), periodSeconds: integer(1, 1800) }))
      .optional(),
  })
  .optional();

export const scaling = { scaleUp: scalingRules, scaleDown: scalingRules };

const seccompProfile = z
  .strictObject({ type: oneOf('RuntimeDefault', 'Localhost', 'Unconfined'), localhostProfile: word })
  .optional();

const security = { runAsNonRoot: flag, runAsUser: count, runAsGroup: count, seccompProfile };

/** The fields that a profile of each class can set. An entry may set the same ones itself. */
export const PROFILE_FIELDS = {
  networkPolicies: {
    podSelector: textMap,
    ingress: z.array(z.strictObject({ from: peers, ports })).optional(),
    egress: z.array(z.strictObject({ to: peers, ports })).optional(),
    policyTypes: z.array(oneOf('Ingress', 'Egress')).optional(),
  },
  resourceQuotas: { hard: quantities },
  limitRanges: {
    limits: z
      .array(
        z.strictObject({
          type: oneOf('Container', 'Pod', 'PersistentVolumeClaim'),
          max: quantities,
          min: quantities,
          default: quantities,
          defaultRequest: quantities,
          maxLimitRequestRatio: quantities,
        }),
      )
      .optional(),
  },
  hpa: {
    minReplicas: optional(integer(1)),
    maxReplicas: optional(integer(1)),
    targetCPUUtilizationPercentage: count,
    behavior: z.strictObject(scaling).optional(),
  },
  pdb: { minAvailable: countOrPercent, maxUnavailable: countOrPercent },
  rollingUpdate: { maxSurge: countOrPercent, maxUnavailable: countOrPercent },
  resources: { requests: quantities, limits: quantities },
  probes: {
    initialDelaySeconds: count,
    periodSeconds: count,
    failureThreshold: count,
    successThreshold: count,
    timeoutSeconds: count,
  },
  containerSecurity: {
    ...security,
    allowPrivilegeEscalation: flag,
    readOnlyRootFilesystem: flag,
    capabilities: z.strictObject({ add: texts, drop: texts }).optional(),
  },
  podSecurity: { ...security, fsGroup: count },
};

export type ProfileClass = keyof typeof PROFILE_FIELDS;

export const PROFILE_CLASSES = Object.keys(PROFILE_FIELDS) as ProfileClass[];

export function profileSchema(profileClass: ProfileClass): z.ZodType {
  return z.strictObject({ name: required, description: z.string().optional(), ...PROFILE_FIELDS[profileClass] });
}
