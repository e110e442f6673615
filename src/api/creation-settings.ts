import * as z from 'zod';
import { once } from './kind.ts';

export const CREATED_KINDS = ['Secret', 'ConfigMap', 'PersistentVolumeClaim', 'ServiceAccount', 'Namespace'] as const;

const FIELD = String.raw`[\w*-]+(?:\.[\w*-]+|\[[\w./-]+\])*`;
const NAME = new RegExp(String.raw`^\*?(?:[a-z0-9.-]|\{${FIELD}(?:\|${FIELD})*\})+\*?$`);

const creation = once(() => {
  const field = z.string().regex(new RegExp(`^${FIELD}$`), 'must be a field such as spec.tls.enabled');
  const name = z.string().regex(NAME, 'must be a name with fields in braces, such as "{metadata.name}-credentials"');
  return z.strictObject({
    kind: z.enum(CREATED_KINDS),
    names: z.array(name),
    when: z.array(field).optional(),
    anyNamespace: z.boolean().optional(),
  });
});

/** `Config.spec.creates`: what a controller makes for an object, by that object's `Kind.group`. */
export const creationSettings = once(() => z.record(z.string(), z.array(creation())));

export type Creation = z.output<ReturnType<typeof creation>>;
