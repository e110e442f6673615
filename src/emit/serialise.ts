import { isList, isObject, type Json, type JsonObject } from '../kube/json.ts';
import { isSopsEncrypted, type KubeObject } from '../kube/object.ts';
import { remembering } from '../kube/remembering.ts';

// Starting with a letter rules out every number and date, in YAML 1.1 (kubectl) and in 1.2 (Flux) alike.
const PLAIN = /^[A-Za-z/](?:[\w./@:-]*[\w/])?$/;
const RESERVED = /^(?:y|n|yes|no|on|off|true|false|null)$/i;
const NOT_FOR_A_BLOCK = /[^\n -~]|^[\n ]| \n| $|\n\n$/;
// Legal in JSON, but a control character or a line break in YAML.
const UNPRINTABLE = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;
const LONGEST_SIMPLE_KEY = 1000;
const LEADING_KEYS = ['apiVersion', 'kind', 'metadata'];

function quoted(text: string): string {
  return JSON.stringify(text).replace(UNPRINTABLE, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

const oneLine = remembering((text) => (PLAIN.test(text) && !RESERVED.test(text) ? text : quoted(text)));

function textScalar(text: string, indent: string): string {
  if (!text.includes('\n') || NOT_FOR_A_BLOCK.test(text)) return oneLine(text);
  const keepsNewline = text.endsWith('\n');
  const lines = (keepsNewline ? text.slice(0, -1) : text).split('\n');
  return `|${keepsNewline ? '' : '-'}${lines.map((line) => (line ? `\n${indent}  ${line}` : '\n')).join('')}`;
}

function keysOf(object: JsonObject, sorted: boolean): string[] {
  const keys = Object.keys(object).filter((key) => object[key] !== undefined);
  // Even for two keys, sorting costs many times what it does to see that they are in order.
  return sorted && keys.some((key, index) => index > 0 && key < (keys[index - 1] as string)) ? keys.sort() : keys;
}

/** SOPS signs values in the order that they stand in, so its objects keep theirs. */
function topLevelKeys(object: JsonObject, sorted: boolean): string[] {
  const keys = keysOf(object, sorted);
  if (!sorted) return keys;
  return [...LEADING_KEYS.filter((key) => keys.includes(key)), ...keys.filter((key) => !LEADING_KEYS.includes(key))];
}

class YamlWriter {
  text = '';
  readonly #sorted: boolean;

  constructor(sorted: boolean) {
    this.#sorted = sorted;
  }

  /** The first entry continues the current line. */
  map(object: JsonObject, keys: readonly string[], indent: string): void {
    let lead = '';
    for (const key of keys) {
      const name = oneLine(key);
      this.text += name.length > LONGEST_SIMPLE_KEY ? `${lead}? ${name}\n${indent}:` : `${lead}${name}:`;
      this.#value(object[key] ?? null, indent, false);
      lead = indent;
    }
  }

  #list(items: readonly Json[], indent: string): void {
    let lead = '';
    for (const item of items) {
      this.text += `${lead}-`;
      this.#value(item, indent, true);
      lead = indent;
    }
  }

  #value(value: Json, indent: string, inList: boolean): void {
    if (typeof value === 'string') this.text += ` ${textScalar(value, indent)}\n`;
    else if (isList(value)) this.#nestedList(value, inList ? `${indent}  ` : indent, inList);
    else if (isObject(value)) this.#nestedMap(value, `${indent}  `, inList);
    else this.text += ` ${value}\n`;
  }

  #nestedList(items: readonly Json[], indent: string, inList: boolean): void {
    if (items.length === 0) this.text += ' []\n';
    else this.text += inList ? ' ' : `\n${indent}`;
    this.#list(items, indent);
  }

  #nestedMap(object: JsonObject, indent: string, inList: boolean): void {
    const keys = keysOf(object, this.#sorted);
    if (keys.length === 0) this.text += ' {}\n';
    else this.text += inList ? ' ' : `\n${indent}`;
    this.map(object, keys, indent);
  }
}

/** One document, without a `---`: keys sorted, no anchors, and quoted so that kubectl and Flux read the same values. */
export function toYaml(object: JsonObject): string {
  const sorted = !isSopsEncrypted(object);
  const writer = new YamlWriter(sorted);
  writer.map(object, topLevelKeys(object, sorted), '');
  return writer.text || '{}\n';
}

/** The stream, or nothing if it would be longer than `maxBytes`. */
export function toYamlStream(objects: readonly KubeObject[]): string;
export function toYamlStream(objects: readonly KubeObject[], maxBytes: number): string | undefined;
export function toYamlStream(objects: readonly KubeObject[], maxBytes = Infinity): string | undefined {
  const documents: string[] = [];
  let bytes = 0;
  for (const object of objects) {
    const document = `---\n${toYaml(object)}`;
    bytes += Buffer.byteLength(document);
    if (bytes > maxBytes) return undefined;
    documents.push(document);
  }
  return documents.join('');
}

function jsonText(value: Json, indent: string, sorted: boolean): string {
  const inner = `${indent}  `;
  if (isList(value)) {
    const items = value.map((item) => inner + jsonText(item, inner, sorted));
    return items.length === 0 ? '[]' : `[\n${items.join(',\n')}\n${indent}]`;
  }
  if (!isObject(value)) return typeof value === 'string' ? quoted(value) : String(value);
  const sortedBelow = sorted && !isSopsEncrypted(value);
  const members = (typeof value.kind === 'string' ? topLevelKeys : keysOf)(value, sortedBelow).map(
    (key) => `${inner}${quoted(key)}: ${jsonText(value[key] ?? null, inner, sortedBelow)}`,
  );
  return members.length === 0 ? '{}' : `{\n${members.join(',\n')}\n${indent}}`;
}

/** Like `JSON.stringify`, but sorted and exact for large integers. */
export function toJson(value: Json): string {
  return `${jsonText(value, '', true)}\n`;
}

export function toJsonList(objects: readonly KubeObject[]): string {
  return toJson({ apiVersion: 'v1', kind: 'List', items: objects });
}
