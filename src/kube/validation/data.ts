import { isObject, valueAt } from '../json.ts';
import { isCiphertext } from '../unknown.ts';
import type { Check, KindChecks } from './checks.ts';
import type { Field } from './field.ts';
import { DATA_KEY_FORM, invalidKey, isDataKey } from './values.ts';

const MOST_BYTES = 1024 * 1024;

function isEncoded(entry: Field): boolean {
  return entry.parent.key === (entry.root.at('kind').text === 'Secret' ? 'data' : 'binaryData');
}

function contentOf(entry: Field): Buffer {
  return Buffer.from(entry.text, isEncoded(entry) ? 'base64' : 'utf8');
}

function checkSize(entries: readonly Field[]): void {
  // Text is seldom long enough to be worth measuring.
  if (entries.reduce((sum, { text }) => sum + text.length, 0) * 3 <= MOST_BYTES) return;
  const sizes = entries.map((entry) => ({ entry, bytes: isCiphertext(entry.value) ? 0 : contentOf(entry).length }));
  const total = sizes.reduce((sum, { bytes }) => sum + bytes, 0);
  if (total <= MOST_BYTES) return;
  sizes
    .reduce((a, b) => (b.bytes > a.bytes ? b : a))
    .entry.report({
      type: 'invalid-value',
      message: `is the largest of values that hold ${total} bytes together, but may hold ${MOST_BYTES}`,
      remedy: 'Split the data among several objects, or keep it in an image or a volume.',
    });
}

const CONFIG_MAP: Check = (configMap) => {
  const [texts, blobs] = [configMap.at('data').members, configMap.at('binaryData').members];
  for (const entry of [...texts, ...blobs]) if (!isDataKey(String(entry.key))) invalidKey(entry, DATA_KEY_FORM);
  for (const blob of blobs) {
    if (valueAt(configMap.value, 'data', blob.key) !== undefined)
      blob.conflict('is in data too', 'Keep only one of the two.');
  }
  checkSize([...texts, ...blobs]);
};

function isJsonMap(content: Buffer): boolean {
  try {
    const value: unknown = JSON.parse(content.toString());
    return value === null || isObject(value);
  } catch {
    return false;
  }
}

/** For each type of Secret, the keys that it needs. One of those that "|" joins is enough. */
const KEYS_BY_TYPE: ReadonlyMap<string, readonly string[]> = new Map([
  ['kubernetes.io/tls', ['tls.crt', 'tls.key']],
  ['kubernetes.io/basic-auth', ['username|password']],
  ['kubernetes.io/ssh-auth', ['ssh-privatekey']],
  ['kubernetes.io/dockercfg', ['.dockercfg']],
  ['kubernetes.io/dockerconfigjson', ['.dockerconfigjson']],
]);

function checkType(type: Field, entries: ReadonlyMap<string | number, Field>): void {
  for (const wanted of KEYS_BY_TYPE.get(type.text) ?? []) {
    const [entry] = wanted.split('|').flatMap((key) => entries.get(key) ?? []);
    if (!entry || (wanted === 'ssh-privatekey' && !entry.isFilled)) {
      const message = `is ${type.text}, which needs the key ${wanted.replace('|', ' or ')}`;
      type.report({ type: 'missing-field', message, remedy: 'Add it to data or stringData, or use the type Opaque.' });
    } else if (wanted.startsWith('.docker') && !isJsonMap(contentOf(entry))) {
      entry.report({
        type: 'invalid-value',
        message: 'is not a JSON object',
        remedy: 'Make it with kubectl create secret docker-registry.',
      });
    }
  }
  if (type.text !== 'kubernetes.io/service-account-token') return;
  type.root.at('metadata', 'annotations', 'kubernetes.io/service-account.name').require('with this type');
}

const SECRET: Check = (secret) => {
  const maps = [secret.at('data'), secret.at('stringData')];
  for (const map of maps) {
    // `{password:text}` without a blank is one key, and holds the secret.
    if (map.members.every(({ key }) => isDataKey(String(key)))) continue;
    map.report({ type: 'invalid-value', message: `has a key that is not ${DATA_KEY_FORM}` });
  }
  const entries = new Map(maps.flatMap(({ members }) => members).map((entry) => [entry.key, entry]));
  checkSize([...entries.values()].filter(({ key }) => isDataKey(String(key))));
  checkType(secret.at('type'), entries);
};

export const KINDS: KindChecks = { ConfigMap: CONFIG_MAP, Secret: SECRET };
