import * as z from 'zod';
import { once } from './kind.ts';

// The blocks of an Argo CD source, as far as they decide what is built.

const jsonnetVariables = once(() =>
  z.array(z.object({ name: z.string(), value: z.string().default(''), code: z.boolean().optional() })).default([]),
);

export const directoryBlock = once(() =>
  z.strictObject({
    recurse: z.boolean().optional(),
    include: z.string().max(2000).optional(),
    exclude: z.string().max(2000).optional(),
    jsonnet: z
      .strictObject({ extVars: jsonnetVariables(), tlas: jsonnetVariables(), libs: z.array(z.string()).default([]) })
      .optional(),
  }),
);

export const helmBlock = once(() => {
  const [text, flag] = [z.string().optional(), z.boolean().optional()];
  return z.object({
    valueFiles: z.array(z.string()).default([]),
    ignoreMissingValueFiles: flag,
    values: text,
    parameters: z.array(z.object({ name: z.string(), value: z.string().default(''), forceString: flag })).default([]),
    fileParameters: z.array(z.object({ name: z.string(), path: z.string() })).default([]),
    releaseName: text,
    namespace: text,
    kubeVersion: text,
    apiVersions: z.array(z.string()).optional(),
    skipCrds: flag,
    skipTests: flag,
    skipSchemaValidation: flag,
  });
});

export type DirectoryBlock = z.output<ReturnType<typeof directoryBlock>>;
export type HelmBlock = z.output<ReturnType<typeof helmBlock>>;
