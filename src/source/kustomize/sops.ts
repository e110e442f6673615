import { RE2JS } from 're2js';
import { formatPath, type Json, type JsonObject, objectAt, type Path, stringAt } from '../../kube/json.ts';
import { isSopsEncrypted } from '../../kube/object.ts';
import type { Finding } from '../../report/finding.ts';
import { type Document, sourceOf } from '../document.ts';
import { withoutExcerpt } from '../excerpt.ts';
import { mapScalars } from '../map-scalars.ts';

// Without presync, Flux decrypts a patch before it builds. After presync's build it can only decrypt whole objects.

const USUAL_RULE = '^(data|stringData)$';

const isCiphertext = (value: Json): value is string => typeof value === 'string' && value.startsWith('ENC[AES256_GCM,');

function scalarsOf(value: Json): [Path, Json][] {
  const scalars: [Path, Json][] = [];
  mapScalars(value, (scalar, path) => {
    scalars.push([path, scalar]);
    return scalar;
  });
  return scalars;
}

/** A file's data key, as encrypted for each of its readers. */
function keysOf(object: Json): Json[] {
  return scalarsOf(objectAt(object, 'sops') ?? {}).flatMap(([path, value]) => (path.at(-1) === 'enc' ? [value] : []));
}

/** Whether SOPS would try to decrypt the value under these keys. Rules by comment cannot be told once it is built. */
function ruleOf(sops: JsonObject): ((keys: readonly string[]) => boolean) | undefined {
  if (sops.encrypted_comment_regex || sops.unencrypted_comment_regex) return undefined;
  const suffix = stringAt(sops, 'encrypted_suffix') || stringAt(sops, 'unencrypted_suffix');
  const pattern = stringAt(sops, 'encrypted_regex') || stringAt(sops, 'unencrypted_regex') || USUAL_RULE;
  const isExemption = Boolean(sops.unencrypted_suffix || sops.unencrypted_regex);
  if (suffix) return (keys) => keys.some((key) => key.endsWith(suffix)) !== isExemption;
  try {
    const regex = RE2JS.compile(pattern);
    return (keys) => keys.some((key) => regex.matcher(key).find()) !== isExemption;
  } catch {
    return undefined;
  }
}

/** SOPS binds a value to the keys above it, and to no index. */
const keysOn = (path: Path): string[] => path.filter((step) => typeof step === 'string');

interface Sealed {
  readonly keys: readonly Json[];
  readonly place: string;
}

function faultIn(object: JsonObject, sealed: ReadonlyMap<Json, readonly Sealed[]>): [Path, string] | undefined {
  const isEncrypted = isSopsEncrypted(object);
  const covers = isEncrypted ? ruleOf(objectAt(object, 'sops') ?? {}) : undefined;
  const keys = keysOf(object);
  const fits = (path: Path, it: Sealed): boolean =>
    isEncrypted &&
    it.place === keysOn(path).join(':') &&
    (keys.length === 0 || it.keys.some((key) => keys.includes(key)));
  for (const [path, value] of scalarsOf({ ...object, sops: null })) {
    if (sealed.get(value)?.some((it) => fits(path, it)) === false) return [path, 'was encrypted for another place'];
    if (value !== null && value !== '' && !isCiphertext(value) && covers?.(keysOn(path)))
      return [path, 'is in the clear, where SOPS expects ciphertext'];
  }
  return undefined;
}

/** A finding for each built object that kustomize has mixed from files in a way that SOPS cannot decrypt. */
export function undecryptable(built: readonly Document[], encrypted: readonly Document[]): Finding[] {
  const sealed = new Map<Json, Sealed[]>();
  for (const { value } of encrypted) {
    const keys = keysOf(value);
    for (const [path, it] of scalarsOf(value).filter(([, scalar]) => isCiphertext(scalar))) {
      if (!sealed.has(it)) sealed.set(it, []);
      sealed.get(it)?.push({ keys, place: keysOn(path).join(':') });
    }
  }
  return built.flatMap((document): Finding[] => {
    const object = objectAt(document.value) ?? {};
    const [path, fault] = faultIn(object, sealed) ?? [];
    if (!path) return [];
    return [
      {
        rule: 'input.unsupported',
        message: `After kustomize, ${object.kind} ${stringAt(object, 'metadata', 'name')} cannot be decrypted: ${formatPath(path)} ${fault}.`,
        remedy: "Keep all of the object's secret values in one encrypted file, and patch or copy none of them.",
        field: formatPath(path),
        source: withoutExcerpt(sourceOf(document, path)),
      },
    ];
  });
}
