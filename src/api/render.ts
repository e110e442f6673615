import { posix } from 'node:path';
import * as z from 'zod';
import { isObject, type JsonObject } from '../kube/json.ts';
import { parseDuration } from '../kube/time.ts';
import { dnsLabel, dnsSubdomain } from './fields.ts';
import { once, type SourceKind } from './kind.ts';
import { renderKustomizeSchema } from './kustomize.ts';

export const SOURCE_KINDS = ['GitRepository', 'OCIRepository', 'Bucket', 'ExternalArtifact'] as const;

export interface SourceRef {
  readonly kind: (typeof SOURCE_KINDS)[number];
  readonly name: string;
  /** Default: the Render's own. */
  readonly namespace?: string;
}

export interface VariablesRef {
  readonly kind: 'ConfigMap' | 'Secret';
  readonly name: string;
  readonly optional: boolean;
}

export interface PostBuild {
  readonly substitute: Readonly<Record<string, string>>;
  readonly substituteFrom: readonly VariablesRef[];
}

export interface RenderRef {
  readonly name: string;
  /** Default: the Render's own. */
  readonly namespace?: string;
}

export interface RenderHelm {
  /** From the chart's folder. */
  readonly valuesFiles?: readonly string[];
  readonly values?: JsonObject;
  readonly releaseName?: string;
}

export interface RenderSpec {
  readonly sourceRef: SourceRef;
  /** As typed; see `relativePathOf`. */
  readonly path: string;
  /** Default: the Render's own. */
  readonly targetNamespace?: string;
  readonly helm?: RenderHelm;
  readonly kustomize?: { readonly namespace?: string };
  readonly postBuild: PostBuild;
  /** Renders, or else Kustomizations, that must be applied and Ready first. */
  readonly dependsOn: readonly RenderRef[];
  readonly allowEmpty: boolean;
  /** Text that `parseDuration` accepts. */
  readonly interval: string;
  readonly suspend: boolean;
}

export interface Render {
  readonly metadata: { readonly name: string; readonly namespace?: string };
  readonly spec: RenderSpec;
}

/** The path from the source's root. As in a Kustomization, a leading `/` means that root. */
export function relativePathOf(spec: RenderSpec): string {
  const path = posix.join('.', spec.path).replace(/\/$/, '');
  // To the pipeline, a bare "-" is standard input.
  return path === '-' ? './-' : path;
}

/** Keep in step with flux/crd.yaml. */
export const renderSchema = once((): z.ZodType<Render> => {
  const [name, namespace] = [dnsSubdomain(), dnsLabel()];
  const postBuild = z.strictObject({
    substitute: z.record(z.string(), z.string()).default({}),
    substituteFrom: z
      .array(z.strictObject({ kind: z.enum(['ConfigMap', 'Secret']), name, optional: z.boolean().default(false) }))
      .max(64)
      .default([]),
  });
  const spec = z.strictObject({
    sourceRef: z.strictObject({
      apiVersion: z.string().optional(),
      kind: z.enum(SOURCE_KINDS),
      name,
      namespace: namespace.optional(),
    }),
    path: z
      .string()
      .max(1024)
      .refine((path) => !path.split('/').includes('..'), 'must not contain ".."')
      .default('.'),
    targetNamespace: namespace.optional(),
    helm: z
      .strictObject({
        valuesFiles: z.array(z.string().max(1024)).max(64).optional(),
        values: z.custom<JsonObject>(isObject, 'must be a map').optional(),
        releaseName: name.max(53).optional(),
      })
      .optional(),
    kustomize: renderKustomizeSchema().optional(),
    postBuild: postBuild.prefault({}),
    dependsOn: z
      .array(z.strictObject({ name, namespace: namespace.optional() }))
      .max(64)
      .default([]),
    allowEmpty: z.boolean().default(false),
    interval: z
      .string()
      .max(32)
      .refine((interval) => (parseDuration(interval) ?? 0) >= 1000, 'must be a duration of at least 1s, such as 10m')
      .default('10m'),
    suspend: z.boolean().default(false),
  });
  return z.strictObject({
    apiVersion: z.literal('presync.dev/v1'),
    kind: z.literal('Render'),
    metadata: z.looseObject({ name, namespace: namespace.optional() }),
    spec,
    status: z.unknown().optional(),
  });
});

export const RENDER: SourceKind<Render> = {
  group: 'presync.dev',
  kind: 'Render',
  versions: ['v1'],
  schema: renderSchema,
};
