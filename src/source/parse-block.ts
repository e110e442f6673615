import type * as z from 'zod';
import { formatPath } from '../kube/json.ts';
import type { Finding } from '../report/finding.ts';
import type { Document } from './document.ts';
import { withoutNulls } from './null-members.ts';
import { parseValue } from './parse-manifest.ts';

/** A map of settings in an app's definition, or what is wrong with it. An absent one is empty. */
export function parseBlock<T extends object>(schema: z.ZodType<T>, block: Document): T | Finding[] {
  const { value, problems } = parseValue(schema, withoutNulls(block.value) ?? {});
  return (
    value ??
    problems.map(({ path, unknown, ...words }) => {
      const { source, key } = block.locate(path);
      return { rule: 'input.invalid', ...words, field: formatPath(path), source: (unknown && key) || source };
    })
  );
}
