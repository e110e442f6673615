import * as z from 'zod';
import { anyObject, dnsLabel, type Envelope, time, withEnvelope } from './fields.ts';
import { once, type SourceKind } from './kind.ts';

const policyTestSpec = once(() => {
  const rules = z.array(z.string());
  const reference = z.string().regex(/^[^/]+\/(?:[^/]+\/)?[^/]+$/, 'must be Kind/name or Kind/namespace/name');
  const pathOrObject = z.union([z.string(), anyObject()], 'must be a path or an object');
  return z
    .strictObject({
      objects: z.array(anyObject()).min(1).optional(),
      paths: z.array(z.string()).min(1).optional(),
      namespace: dnsLabel().default('default'),
      app: z.string().optional(),
      project: z.string().optional(),
      cluster: z.string().optional(),
      now: time().optional(),
      state: z.union([z.array(pathOrObject), pathOrObject], 'must be a path, an object or a list of them').optional(),
      expect: z.strictObject({
        errors: rules.default([]),
        warnings: rules.optional(),
        objects: z
          .array(z.union([reference, anyObject()], 'must be Kind/name, Kind/namespace/name or a part of an object'))
          .optional(),
      }),
    })
    .refine(({ objects, paths }) => objects ?? paths, 'must have objects or paths');
});

export type PolicyTestSpec = z.output<ReturnType<typeof policyTestSpec>>;

export const POLICY_TEST: SourceKind<Envelope<PolicyTestSpec>> = {
  group: 'presync.dev',
  versions: ['v1'],
  kind: 'PolicyTest',
  schema: once(() => withEnvelope(policyTestSpec())),
};

const simulate = once(() => {
  const operation = z.object({
    cycle: z.int().default(1),
    verb: z.string(),
    resource: z.string(),
    name: z.string().optional(),
  });
  const expect = z.looseObject({ noErrors: z.boolean().optional(), ops: z.array(operation).default([]) });
  return z.object({
    spec: z.object({ katalog: z.string(), cr: z.string(), expect: expect.default({ noErrors: true, ops: [] }) }),
  });
});

export type Simulation = z.output<ReturnType<typeof simulate>>;

/** Orkestra's test of a Katalog, as far as one render can answer it. */
export const SIMULATE: SourceKind<Simulation> = {
  group: 'orkestra.orkspace.io',
  versions: ['v1'],
  kind: 'Simulate',
  schema: simulate,
};
