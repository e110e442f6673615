/** What makes two findings the same one, for a Baseline and for `diff`. Files, lines and positions in lists do not. */
import { parseImage } from '../kube/image.ts';
import { formatStep, isList, isObject, type Json, type Path, parsePath, stringAt, valueAt } from '../kube/json.ts';
import { groupKindOf, identityKey, type KubeObject, type ObjectRef } from '../kube/object.ts';
import { quantityOf } from '../kube/quantity.ts';
import { sha256Hex } from '../kube/sha256.ts';
import type { Finding, Fingerprint } from './finding.ts';

const ANY_VALUE = '(any)';
const UNSET = '(unset)';
const NO_FIELD = '(object)';
const SEPARATOR = ', ';

/** kustomize renames a generated ConfigMap or Secret with each change of its content. */
const CONTENT_HASH = /-[245-9bcdfghkmt]{10}$/;
/** These change with every new image. */
const VERSION_LABELS: ReadonlySet<string> = new Set(['app.kubernetes.io/version', 'helm.sh/chart']);

export function objectKey(ref: ObjectRef): string {
  const isGenerated = ref.kind === 'ConfigMap' || ref.kind === 'Secret';
  return identityKey(groupKindOf(ref), ref.namespace, isGenerated ? ref.name.replace(CONTENT_HASH, '-*') : ref.name);
}

export function namespaceInKey(key: string): string {
  return key.split('/')[1] ?? '';
}

/** `containers[main].ports[*].hostPort`. */
function stableField(object: KubeObject | undefined, path: Path): string {
  const steps = path.map((step, index) =>
    typeof step === 'number'
      ? `[${stringAt(object, ...path.slice(0, index + 1), 'name') ?? '*'}]`
      : formatStep(step, index),
  );
  return steps.join('') || NO_FIELD;
}

function isImage(path: Path): boolean {
  return path.at(-1) === 'image' || path.at(-2) === 'image';
}

/** The same text in any order, and for any tag of an image. */
function canonical(value: Json | undefined, path: Path): string {
  if (value === undefined || value === null) return UNSET;
  if (isList(value)) return JSON.stringify(value.map((item) => canonical(item, [])).sort());
  if (isObject(value)) {
    const keys = Object.keys(value).filter((key) => value[key] != null && !VERSION_LABELS.has(key));
    return JSON.stringify(keys.sort().map((key) => [key, canonical(value[key], [key])]));
  }
  return typeof value === 'string' && isImage(path) ? parseImage(value).repository : String(value);
}

/** Even the digest of a password gives it away to a patient guesser. */
function mayBeSecret({ kind }: KubeObject, path: Path): boolean {
  if (kind === 'Secret' && path[0] !== 'type' && path[1] !== 'name') return true;
  return path.includes('stringData') || (path.at(-3) === 'env' && path.at(-1) === 'value');
}

function valueIn(object: KubeObject | undefined, path: Path, { rule, message }: Finding): string {
  // Only the message tells the validations of a custom rule apart. Ours may be reworded by an upgrade.
  if (!object || path.length === 0) return rule.startsWith('custom.') ? digestOf(message) : ANY_VALUE;
  const value = valueAt(object, ...path);
  return value != null && mayBeSecret(object, path) ? ANY_VALUE : canonical(value, path);
}

function digestOf(text: string): string {
  return `sha256:${sha256Hex(text).slice(0, 16)}`;
}

/** `object` is the one that the finding is about. The result may hold any of its values: see `publishable`. */
export function fingerprintOf(finding: Finding, object: KubeObject | undefined, app: string): Fingerprint {
  const { rule, measure = {} } = finding;
  const { of, missing, amount, limit, appWide } = measure;
  const path = typeof of === 'object' ? of : parsePath(finding.field ?? '');
  return {
    object: finding.object ? objectKey(finding.object) : `(app)//${app}`,
    rule,
    field: typeof of === 'string' ? of : stableField(object, path),
    value: missing?.toSorted().join(SEPARATOR) ?? (amount === undefined ? valueIn(object, path, finding) : `${amount}`),
    limit: limit === undefined ? undefined : `${limit}`,
    isSet: missing && true,
    appWide,
  };
}

/** Fit to be stored: a value is in the clear only if the report shows it anyway. */
export function publishable(print: Fingerprint, { message }: Finding, mask: (text: string) => string): Fingerprint {
  const { value, isSet } = print;
  if (mask(value) !== value) return { ...print, value: ANY_VALUE };
  const isPlain = /^(?:\(\w+\)|true|false|sha256:[\da-f]{16})$/.test(value) || quantityOf(value) !== undefined;
  return isSet || isPlain || message.includes(value) ? print : { ...print, value: digestOf(value) };
}

/** How much better than the accepted value the finding's is: 0 if they are the same, nothing if it is new or worse. */
export function marginTo(accepted: string, { value, limit, isSet }: Fingerprint): number | undefined {
  if (accepted === value) return 0;
  if (accepted === ANY_VALUE) return Infinity;
  if (accepted.startsWith('sha256:')) return accepted === digestOf(value) ? 0 : undefined;
  if (isSet) {
    const [was, is] = [accepted.split(SEPARATOR), value.split(SEPARATOR)];
    return is.every((member) => was.includes(member)) ? was.length - is.length : undefined;
  }
  const [was, is, bound = was] = [accepted, value, limit].map((text) => quantityOf(text)?.nanos);
  if (was === undefined || is === undefined || bound === undefined) return undefined;
  const isBetween = (bound <= is && is <= was) || (was <= is && is <= bound);
  return isBetween ? Math.abs(Number(was - is)) : undefined;
}
