import * as z from 'zod';
import { accessPolicy, ingress, networkPolicies } from './application-network.ts';
import { containerSecurity, envSource, envVar, exactlyOneOf, podSecurity, probe, resources } from './container.ts';
import {
  annotations,
  anyJson,
  anyObject,
  count,
  dnsSubdomain,
  type Envelope,
  intOrPercent,
  optionalPart,
  port,
  quantity,
  withEnvelope,
} from './fields.ts';
import { once, type SourceKind } from './kind.ts';

const runtime = once(() => z.enum(['java', 'nodejs', 'python', 'dotnet', 'sdk']));

export const guid = once(() =>
  z
    .string()
    .regex(/^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i, 'must be a GUID, as in 8-4-4-4-12 hexadecimal digits'),
);

const autoscaling = once(() =>
  z.strictObject({
    minReplicas: count().optional(),
    maxReplicas: count().optional(),
    scalingStrategy: z.strictObject({ cpu: z.strictObject({ thresholdPercentage: count().min(1) }) }).optional(),
  }),
);

const keyVault = once(() =>
  z.strictObject({
    keyvaultName: z.string().regex(/^[A-Za-z0-9-]{3,24}$/, 'must be 3 to 24 letters, digits or "-"'),
    secrets: z
      .array(
        z.strictObject({
          name: z.string().regex(/^[A-Za-z0-9-]{1,127}$/, 'must be at most 127 letters, digits or "-"'),
          env: z.string().regex(/^[A-Za-z_][\w.-]{0,252}$/, 'must be the name of an environment variable'),
          version: z
            .string()
            .regex(/^[A-Za-z0-9]+$/, 'must be letters and digits')
            .optional(),
        }),
      )
      .min(1),
  }),
);

const azure = once(() => z.strictObject({ clientId: guid().optional(), secretProviderClass: optionalPart(keyVault) }));

const observability = once(() =>
  z.strictObject({
    prometheusMetrics: z
      .strictObject({
        enabled: z.boolean().optional(),
        path: z.string().regex(/^\//, 'must start with "/"').optional(),
        port: z.union([port(), z.enum(['http', 'metrics'])]).optional(),
      })
      .optional(),
    autoInstrumentation: z.strictObject({ enabled: z.boolean().optional(), runtime: runtime().optional() }).optional(),
  }),
);

const fileSource = once(() =>
  z
    .strictObject({
      configmap: dnsSubdomain().optional(),
      secret: dnsSubdomain().optional(),
      persistentVolumeClaim: dnsSubdomain().optional(),
      emptyDir: z
        .strictObject({ medium: z.enum(['Memory', 'Disk']).optional(), sizeLimit: quantity().optional() })
        .optional(),
      azureFile: z.strictObject({ shareName: z.string().min(1), secretName: dnsSubdomain() }).optional(),
      mountPath: z
        .string()
        .regex(/^\/[^:]*$/, 'must be an absolute path without ":"')
        .optional(),
      readOnly: z.boolean().optional(),
    })
    .refine(...exactlyOneOf('configmap', 'secret', 'persistentVolumeClaim', 'emptyDir', 'azureFile'))
    .refine(({ emptyDir, mountPath }) => !emptyDir || mountPath, {
      path: ['mountPath'],
      error: 'must be given for an emptyDir',
    }),
);

const strategy = once(() =>
  z
    .strictObject({
      type: z.enum(['RollingUpdate', 'Recreate']).optional(),
      rollingUpdate: z
        .strictObject({ maxSurge: intOrPercent().optional(), maxUnavailable: intOrPercent().optional() })
        .optional(),
    })
    .refine((it) => it.type !== 'Recreate' || !it.rollingUpdate, {
      path: ['rollingUpdate'],
      error: 'must be left out with Recreate',
    }),
);

const operation = once(() => {
  const pointer = z.string().regex(/^\//, 'must be a JSON Pointer such as /spec/replicas');
  return z
    .strictObject({
      op: z.enum(['add', 'remove', 'replace', 'move', 'copy', 'test']),
      path: pointer,
      from: pointer.optional(),
      value: anyJson().optional(),
    })
    .refine(({ op, from }) => from || (op !== 'move' && op !== 'copy'), {
      path: ['from'],
      error: 'must be given for move and copy',
    })
    .refine(({ op, value }) => value !== undefined || !['add', 'replace', 'test'].includes(op), {
      path: ['value'],
      error: 'must be given for add, replace and test',
    });
});

const patch = once(() =>
  z.strictObject({
    target: z.strictObject({ kind: z.string(), name: z.string().optional() }),
    patch: z.array(operation()),
  }),
);

/** Every field is optional, because the same schema reads the platform's defaults. */
export const applicationSpec = once(() =>
  z.strictObject({
    image: z
      .string()
      .regex(/^[!-~]+$/, 'must be an image reference without blanks')
      .optional(),
    port: port().optional(),
    command: z.array(z.string()).optional(),
    args: z.array(z.string()).optional(),
    resources: optionalPart(resources),
    autoscaling: optionalPart(autoscaling),
    service: optionalPart(() => z.strictObject({ port: port().optional() })),
    ingress: optionalPart(ingress),
    livenessProbe: optionalPart(probe),
    readinessProbe: optionalPart(probe),
    startupProbe: optionalPart(probe),
    env: z.array(z.lazy(envVar)).optional(),
    envFrom: z.array(z.lazy(envSource)).optional(),
    azure: optionalPart(azure),
    networkPolicies: optionalPart(networkPolicies),
    accessPolicy: optionalPart(accessPolicy),
    runtime: optionalPart(runtime),
    observability: optionalPart(observability),
    filesFrom: z.array(z.lazy(fileSource)).optional(),
    podAnnotations: annotations().optional(),
    imagePullSecrets: optionalPart(() => z.array(z.strictObject({ name: dnsSubdomain() }))),
    securityContext: optionalPart(containerSecurity),
    podSecurityContext: optionalPart(podSecurity),
    automountServiceAccountToken: z.boolean().optional(),
    strategy: optionalPart(strategy),
    progressDeadlineSeconds: count().min(1).optional(),
    terminationGracePeriodSeconds: count().optional(),
    topologySpreadConstraints: z.array(z.lazy(anyObject)).optional(),
    patches: z.array(z.lazy(patch)).optional(),
  }),
);

const identitySpec = once(() => z.strictObject({ azure: optionalPart(azure) }));

export type ApplicationSpec = z.output<ReturnType<typeof applicationSpec>>;
export type IdentitySpec = z.output<ReturnType<typeof identitySpec>>;
export type FileSource = z.output<ReturnType<typeof fileSource>>;
export type KeyVault = z.output<ReturnType<typeof keyVault>>;
export type Patch = z.output<ReturnType<typeof patch>>;
export type PatchOperation = z.output<ReturnType<typeof operation>>;

export const APPLICATION: SourceKind<Envelope<ApplicationSpec>> = {
  group: 'gap.io',
  versions: ['v1'],
  kind: 'Application',
  schema: once(() => withEnvelope(applicationSpec())),
};

export const IDENTITY: SourceKind<Envelope<IdentitySpec>> = {
  group: 'gap.io',
  versions: ['v1'],
  kind: 'Identity',
  schema: once(() => withEnvelope(identitySpec().default({}))),
};
