import { posix } from 'node:path';
import { isList, isObject, type Json, listAt, objectAt, stringAt, valueAt } from '../../kube/json.ts';
import { type Document, subDocument } from '../document.ts';
import { withMember } from './edit.ts';
import { holdsEmpty } from './inputs.ts';
import type { Kustomization, Plan } from './plan.ts';

// Most kustomizations only list resources and set a namespace, and starting kustomize costs far more than that work.
// Whatever is not plain to see here is left to the program. It would also stumble over a list or a number
// where a workload needs a map, which `output.schema` reports with a line.

const HEADER: Readonly<Record<string, string>> = {
  apiVersion: 'kustomize.config.k8s.io/v1beta1',
  kind: 'Kustomization',
};

/** YAML that kustomize may read otherwise than kubectl. A false match only costs time. */
const READ_OTHERWISE = [
  /^(?:%|---[ \t]*[^\s#])|<<|[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]|\\[NLPxuU]/m,
  // Tags, dates, long numbers, and the booleans of YAML 1.1.
  /(?:^|[\s,[{])(?:![!\w<]|\d{4}-\d\d?-\d|[-+]?[\d_]{16}|0x|(?:y|n|yes|no|on|off)[ \t]*(?:$|[#,\]}]))/im,
  // Keys that are no text.
  /(?:^|[\s,[{])(?:[-+.\d][\w.+-]{0,40}|true|false|null|~|\*[\w-]{1,99})[ \t]*:(?:\s|$)|^[ -]*\? /im,
];
const OWN_ANNOTATION = /config\.k(?:ubernete|8)s\.io\//;
const BUILT_IN = /^[^./]*(?:\/|$)|(?<!gateway\.networking)\.k8s\.io\//;
const NAMESPACED =
  /^(?:ConfigMap|CronJob|DaemonSet|Deployment|HorizontalPodAutoscaler|Ingress|Job|LimitRange|NetworkPolicy|PersistentVolumeClaim|Pod|PodDisruptionBudget|ResourceQuota|Role|Secret|Service|ServiceAccount|StatefulSet)$/;
/** Kustomize knows these by their kind alone, and changes more in them than a namespace. */
const SPECIAL = /^(?:Namespace|APIService|CustomResourceDefinition|ClusterRole)$|(?:RoleBinding|WebhookConfiguration)$/;

const isTextMap = (map: Json | undefined): boolean =>
  map === undefined ||
  (isObject(map) && Object.keys(map).length > 0 && Object.values(map).every((it) => typeof it === 'string'));

function isPassedThrough(document: Document): boolean {
  const { value } = document;
  const { name, namespace = 'default', labels, annotations } = objectAt(value, 'metadata') ?? {};
  const identity = [valueAt(value, 'apiVersion'), valueAt(value, 'kind'), name, namespace];
  return (
    identity.every((it) => typeof it === 'string' && /^[^,]+$/.test(it)) &&
    !stringAt(value, 'kind')?.endsWith('List') &&
    [labels, annotations].every(isTextMap) &&
    !holdsEmpty(document) &&
    !Object.keys(objectAt(annotations) ?? {}).some((key) => OWN_ANNOTATION.test(key))
  );
}

function takesNamespace({ value }: Document): boolean {
  const kind = stringAt(value, 'kind') ?? '';
  return BUILT_IN.test(stringAt(value, 'apiVersion') ?? '') ? NAMESPACED.test(kind) : !SPECIAL.test(kind);
}

function areDistinct(objects: readonly Document[]): boolean {
  const ids = objects.map((it) => {
    const { name, namespace = 'default' } = objectAt(it.value, 'metadata') ?? {};
    return `${stringAt(it.value, 'kind')}/${takesNamespace(it) ? namespace : ''}/${name}`;
  });
  return new Set(ids).size === ids.length;
}

function onlyLists({ rewritten, folder }: Kustomization): boolean {
  const { resources, namespace, ...rest } = rewritten;
  const says = resources === undefined ? namespace !== undefined : isList(resources);
  const isName = namespace === undefined || (typeof namespace === 'string' && /^[^,]+$/.test(namespace));
  return says && isName && !folder.includes('..') && Object.entries(rest).every(([key, it]) => it === HEADER[key]);
}

function inNamespace(objects: Document[], namespace: Document): Document[] | undefined {
  if (!areDistinct(objects)) return undefined;
  if (namespace.value === null) return objects;
  const moved = objects.map((it) =>
    withMember(it, 'metadata', withMember(subDocument(it, ['metadata']), 'namespace', namespace)),
  );
  return objects.every(takesNamespace) && areDistinct(moved) ? moved : undefined;
}

/** What kustomize would build, if that is certain without it. */
export function withoutProgram(plan: Plan, top: Kustomization): Document[] | undefined {
  const { documents, copies, budget, notices } = plan.inputs;
  const isPlain = (text: string | Uint8Array): boolean => !READ_OTHERWISE.some((it) => it.test(String(text)));
  if (
    notices.some(({ rule }) => rule === 'input.skipped') ||
    !plan.kustomizations.every(onlyLists) ||
    ![...copies.values()].every(isPlain)
  )
    return undefined;
  const byFolder = new Map(plan.kustomizations.map((it) => [it.folder, it]));

  function objectsOf({ folder, rewritten, document }: Kustomization, above: readonly string[]): Document[] | undefined {
    // Kustomize calls it a cycle if a base is, or holds, the folder of one of its overlays.
    if (above.some((it) => folder === '.' || `${it}/`.startsWith(`${folder}/`))) return undefined;
    const parts: (readonly Document[])[] = [];
    for (const reference of listAt(rewritten.resources)) {
      const path = posix.join(folder, String(reference), '.').replace(/\/$/, '');
      const base = byFolder.get(path);
      const part = base ? objectsOf(base, [...above, folder]) : documents.get(path);
      if (!part?.every(isPassedThrough)) return undefined;
      budget.spend('steps', 10 * (1 + part.length));
      parts.push(part);
    }
    return inNamespace(parts.flat(), subDocument(document, ['namespace']));
  }

  const built = objectsOf(top, []);
  // Once anything has moved, kustomize also follows the references of bindings and webhooks.
  const hasMoved = plan.kustomizations.some(({ rewritten }) => rewritten.namespace !== undefined);
  return hasMoved && !built?.every(takesNamespace) ? undefined : built;
}
