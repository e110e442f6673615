import type * as z from 'zod';
import { formatPath, type JsonObject } from '../../kube/json.ts';
import type { Finding } from '../../report/finding.ts';
import { type Document, withValue } from '../document.ts';
import { withoutNulls } from '../null-members.ts';
import { parseValue } from '../parse-manifest.ts';

/** The fields of `settings` that the schema knows, or what is wrong with them. */
export function parseSettings<T>(schema: z.ZodType<T>, settings: Document): Document<T & JsonObject> | Finding[] {
  const { value, problems } = parseValue(schema, withoutNulls(settings.value));
  if (problems.length === 0) return withValue(settings, value as T & JsonObject);
  return problems.map(({ path, unknown, ...words }) => {
    const { source, key } = settings.locate(path);
    return { rule: 'input.invalid', ...words, field: formatPath(path), source: (unknown && key) || source };
  });
}
