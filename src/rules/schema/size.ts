import { possibleHosts } from '../../host/index.ts';
import { isList, type Json } from '../../kube/json.ts';
import { isSopsEncrypted } from '../../kube/object.ts';
import { annotationBytes, MOST_ANNOTATION_BYTES } from '../../kube/validation/labels.ts';
import { findingAt } from '../../source/resource.ts';
import type { ObjectRule } from '../rule.ts';

const LONGEST_ESCAPE = 6;

/** As Go writes it, which escapes each character that HTML would mind. */
function exactBytes(text: string): number {
  return Buffer.byteLength(JSON.stringify(text)) + (LONGEST_ESCAPE - 1) * (text.match(/[<>&]/g)?.length ?? 0);
}

function mostBytes(text: string): number {
  return LONGEST_ESCAPE * text.length + 2;
}

function jsonBytes(value: Json | undefined, bytesOf: (text: string) => number): number {
  if (typeof value === 'string') return bytesOf(value);
  if (typeof value !== 'object' || value === null) return String(value).length;
  let sum = 1;
  if (isList(value)) for (const item of value) sum += jsonBytes(item, bytesOf) + 1;
  else for (const key in value) sum += key.length + 4 + jsonBytes(value[key], bytesOf);
  return sum;
}

export const objectSize: ObjectRule = {
  scope: 'object',
  *check(resource, { host, syncOptions = {} }) {
    const { object, implied } = resource;
    // Helm keeps no such copy, and ciphertext is longer than what the server gets.
    if (implied || isSopsEncrypted(object)) return;
    // Most objects are far too small to be worth measuring. The annotations count twice.
    if (2 * jsonBytes(object, mostBytes) <= MOST_ANNOTATION_BYTES) return;
    const own = annotationBytes(object.metadata.annotations);
    const bytes = own + jsonBytes(object, exactBytes);
    // Without the copy it is `output.schema`.
    if (own > MOST_ANNOTATION_BYTES) return;
    if (bytes <= MOST_ANNOTATION_BYTES || !possibleHosts(host).some((it) => it.appliesClientSide(object, syncOptions)))
      return;
    yield findingAt(resource, [], {
      rule: 'output.size',
      message: `With the copy that client-side apply keeps, the annotations of this ${object.kind} would hold ${bytes} bytes, but may hold ${MOST_ANNOTATION_BYTES}.`,
      remedy: 'Give it the annotation "argocd.argoproj.io/sync-options: ServerSideApply=true", or make it smaller.',
    });
  },
};
