import * as z from 'zod';
import type { GroupKind } from '../kube/object.ts';
import { once } from './kind.ts';

// Only what says where an app's files and variables are. `kustomize.ts` has what says how they are built.

export const FLUX_KUSTOMIZATION: GroupKind = { group: 'kustomize.toolkit.fluxcd.io', kind: 'Kustomization' };

const reference = once(() => z.object({ kind: z.string(), name: z.string(), namespace: z.string().optional() }));

export const kustomizationSpec = once(() =>
  z.object({
    sourceRef: reference(),
    path: z.string().default(''),
    targetNamespace: z.string().optional(),
    force: z.boolean().optional(),
    kubeConfig: z.record(z.string(), z.object({ name: z.string() })).optional(),
    postBuild: z
      .object({
        substitute: z.record(z.string(), z.string()).default({}),
        substituteFrom: z
          .array(z.object({ kind: z.string(), name: z.string(), optional: z.boolean().optional() }))
          .default([]),
        substituteStrategy: z.string().optional(),
      })
      .optional(),
  }),
);

export const artifactGeneratorSpec = once(() => {
  const copy = z.object({
    from: z.string().regex(/^@[^/]+\//),
    to: z.string().regex(/^@artifact\//),
    exclude: z.array(z.string()).default([]),
    strategy: z.string().default('Overwrite'),
  });
  return z.object({
    sources: z.array(reference().extend({ alias: z.string() })),
    pathPattern: z.string().optional(),
    artifacts: z.array(z.object({ name: z.string(), copy: z.array(copy) })),
  });
});

export type KustomizationSpec = z.output<ReturnType<typeof kustomizationSpec>>;
export type ArtifactGeneratorSpec = z.output<ReturnType<typeof artifactGeneratorSpec>>;
export type CopyOperation = ArtifactGeneratorSpec['artifacts'][number]['copy'][number];
