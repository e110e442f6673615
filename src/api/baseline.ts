import * as z from 'zod';
import { type Envelope, withEnvelope } from './fields.ts';
import { once, type PolicyKind } from './kind.ts';

const baselineSpec = once(() => {
  const value = z.union([z.string(), z.number(), z.boolean()]);
  const fields = z.record(z.string(), z.union([value, z.array(value)], 'must be a value or a list of values'));
  return z.strictObject({ accepted: z.record(z.string(), z.record(z.string(), fields)).optional() });
});

/** `accepted` is by object, rule and field. A list stands for several findings. */
export type BaselineSpec = z.output<ReturnType<typeof baselineSpec>>;

export const BASELINE: PolicyKind<Envelope<BaselineSpec>> = {
  group: 'presync.dev',
  versions: ['v1'],
  kind: 'Baseline',
  namespaced: false,
  inApp: 'policy',
  schema: once(() => withEnvelope(baselineSpec())),
};
