import { isObject, type Json } from '../../kube/json.ts';
import { messageOf } from '../../report/errors.ts';
import type { Finding } from '../../report/finding.ts';
import { quoteValue } from '../../report/wording.ts';
import { decodeText } from '../decode.ts';
import { withoutCredentials } from '../git/url.ts';

export const SCHEMA_FILE = 'values.schema.json';

const REFERENCE_KEYS = ['$ref', '$dynamicRef', '$recursiveRef', '$schema'];
/** The schema's own parts, and the drafts that are compiled into Helm. */
const NEEDS_NO_LOADING =
  /^(?:#|$|https?:\/\/json-schema\.org\/(?:draft-0[467]\/|draft\/(?:2019-09|2020-12)\/)?schema#?$)/;

/** A pointer can make a schema of any part, so every key counts. */
function linksIn(schema: Json): { references: string[]; hasId: boolean } {
  const references: string[] = [];
  let hasId = false;
  const pending = [schema];
  for (let value = pending.pop(); value !== undefined; value = pending.pop()) {
    if (typeof value !== 'object' || value === null) continue;
    const links = Object.entries(value).filter(([key, it]) => REFERENCE_KEYS.includes(key) && typeof it === 'string');
    references.push(...links.map(([, link]) => String(link)).filter((link) => !NEEDS_NO_LOADING.test(link)));
    for (const member of Object.values(value)) pending.push(member ?? null);
    hasId ||= isObject(value) && typeof (value.$id ?? value.id) === 'string';
  }
  return { references, hasId };
}

/**
 * Why Helm must not be given this schema: it would read any file, or ask any server, that a reference names.
 * A chart that only lacks its schema renders the same, so a reference to a server is no error.
 */
export function withheldSchema(content: Uint8Array, file: string): Finding | undefined {
  const text = decodeText(content, file);
  if (typeof text !== 'string') return text;
  let schema: Json;
  try {
    schema = JSON.parse(text);
  } catch (error) {
    const position = /at position (\d+)/.exec(messageOf(error))?.[1];
    const line = text.slice(0, Number(position ?? 0)).split('\n').length;
    return { rule: 'input.syntax', message: `${file} is not JSON.`, remedy: 'Correct it.', source: { file, line } };
  }
  const { references, hasId } = linksIn(schema);
  const local = references.find((it) => /^file:/i.test(it) || (!hasId && !URL.canParse(it)));
  const reference = local ?? references[0];
  if (reference === undefined) return undefined;
  const source = { file, line: text.slice(0, Math.max(0, text.indexOf(reference))).split('\n').length };
  const shown = quoteValue(withoutCredentials(reference).replace(/\?.*/s, ''));
  const remedy = 'Copy what it refers to under $defs, and refer to that with "#/$defs/NAME".';
  if (local === undefined) {
    const message = `This schema refers to ${shown}, which is not fetched, so the values are not checked against it.`;
    return { rule: 'input.skipped', message, remedy, source };
  }
  const message = `This schema refers to ${shown}, which Helm would look for outside the root.`;
  return { rule: 'input.outside-root', message, remedy, source };
}
