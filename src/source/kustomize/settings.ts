import type * as z from 'zod';
import type { JsonObject } from '../../kube/json.ts';
import type { Finding } from '../../report/finding.ts';
import { type Document, withValue } from '../document.ts';
import { parseBlock } from '../parse-block.ts';

/** The fields of `settings` that the schema knows, or what is wrong with them. */
export function parseSettings<T>(schema: z.ZodType<T>, settings: Document): Document<T & JsonObject> | Finding[] {
  const parsed = parseBlock(schema as z.ZodType<T & JsonObject>, settings);
  return Array.isArray(parsed) ? parsed : withValue(settings, parsed);
}
