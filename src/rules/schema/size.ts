import { possibleHosts } from '../../host/index.ts';
import { isList, type Json } from '../../kube/json.ts';
import { isSopsEncrypted } from '../../kube/object.ts';
import { quietly } from '../../kube/unknown-reads.ts';
import { annotationBytes, MOST_ANNOTATION_BYTES } from '../../kube/validation/labels.ts';
import type { Finding, Problem } from '../../report/finding.ts';
import { findingAt, type Resource } from '../../source/resource.ts';
import type { App, ObjectRule } from '../rule.ts';

const LONGEST_ESCAPE = 6;
const MOST_REQUEST_BYTES = 3 * 1024 * 1024;

function plainBytes(text: string): number {
  return Buffer.byteLength(text) + 2;
}

/** As Go writes it, which escapes each character that HTML would mind. */
function escapedBytes(text: string): number {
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

function sizeProblem(
  { object, implied }: Resource,
  { host, syncOptions = {} }: App,
): (Problem & Partial<Finding>) | undefined {
  // Most objects are far too small to be worth measuring, and ciphertext is longer than what the server gets.
  if (2 * jsonBytes(object, mostBytes) <= MOST_ANNOTATION_BYTES || isSopsEncrypted(object)) return undefined;
  const size = jsonBytes(object, plainBytes);
  if (size > MOST_REQUEST_BYTES) {
    const message = `This ${object.kind} has ${size} bytes, but a request to the API server may have ${MOST_REQUEST_BYTES}.`;
    return { rule: 'output.size', message, remedy: 'Split it, or make it smaller.', circumstance: 'any-request' };
  }
  const own = annotationBytes(object.metadata.annotations);
  const bytes = own + jsonBytes(object, escapedBytes);
  // Helm keeps no copy. Annotations that are too large without one are `output.schema`.
  if (implied || own > MOST_ANNOTATION_BYTES || bytes <= MOST_ANNOTATION_BYTES) return undefined;
  if (!possibleHosts(host).some((it) => it.appliesClientSide(object, syncOptions))) return undefined;
  return {
    rule: 'output.size',
    message: `With the copy that client-side apply keeps, the annotations of this ${object.kind} would hold ${bytes} bytes, but may hold ${MOST_ANNOTATION_BYTES}.`,
    remedy: 'Give it the annotation "argocd.argoproj.io/sync-options: ServerSideApply=true", or make it smaller.',
  };
}

export const objectSize: ObjectRule = {
  scope: 'object',
  // A value that is not known is taken to be short.
  check: (resource, app) =>
    quietly(() => {
      const problem = sizeProblem(resource, app);
      return problem ? [findingAt(resource, [], problem)] : [];
    }),
};
