import * as z from 'zod';
import { anyObject, dnsLabel, type Envelope, time, withEnvelope } from './fields.ts';
import { once, type SourceKind } from './kind.ts';

const policyTestSpec = once(() => {
  const rules = z.array(z.string());
  const reference = z.string().regex(/^[^/]+\/(?:[^/]+\/)?[^/]+$/, 'must be Kind/name or Kind/namespace/name');
  const pathOrObject = z.union([z.string(), anyObject()], 'must be a path or an object');
  return z
    .strictObject({
      objects: z.array(anyObject()).min(1).optional().describe('The manifests or short sources to check.'),
      paths: z.array(z.string()).min(1).optional().describe("Files and folders to check, from this file's folder."),
      namespace: dnsLabel().default('default').describe('The destination.'),
      app: z.string().optional().describe("The app's name, which waivers match. Default: the test's."),
      project: z.string().optional().describe("The app's project, for policy that is narrowed to some."),
      cluster: z.string().optional().describe("The app's cluster, for policy that is narrowed to some."),
      now: time().optional().describe('When waivers are judged. Default: the clock.'),
      state: z
        .union([z.array(pathOrObject), pathOrObject], 'must be a path, an object or a list of them')
        .optional()
        .describe("What is in the cluster: objects, Snapshots, or paths from this file's folder."),
      expect: z.strictObject({
        errors: rules.default([]).describe('Every rule that gives an error.'),
        warnings: rules.optional().describe('Every rule that gives a warning. Unset, warnings do not matter.'),
        objects: z
          .array(z.union([reference, anyObject()], 'must be Kind/name, Kind/namespace/name or a part of an object'))
          .optional()
          .describe('Every object of the output, as Kind/name, Kind/namespace/name or some of its fields.'),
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
