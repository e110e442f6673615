import { EVENT_ID, type ScalarEvent } from 'js-yaml';
import { isList, isObject, type Json, setMember } from '../../kube/json.ts';
import { quoteValue } from '../../report/wording.ts';
import { type Budget, LIMITS, LimitExceeded } from '../budget.ts';
import { type Cursor, isPlain, type YamlNode } from './cursor.ts';
import { TOO_DEEP } from './events.ts';
import type { YamlFault } from './fault.ts';
import { readPlainScalar } from './scalar.ts';

interface Anchored {
  readonly value: Json;
  /** A scalar as typed, for an alias that is a key. */
  readonly text?: string;
  readonly nodes: number;
  readonly bytes: number;
  readonly height: number;
}

const REPEATED_KEY_REMEDY = 'Keep one of them. If a new object starts here, put a line with "---" before it.';
const TYPED_TAG = /^!!(?:int|float|bool|null)$/;

/** Turns one document's events into data. An alias shares its anchor's value but is charged as if it were a copy. */
export class Converter {
  readonly faults: YamlFault[] = [];
  readonly #anchors = new Map<string | undefined, Anchored>();
  readonly #cursor: Cursor;
  readonly #budget: Budget;
  readonly #lastKeyWins: boolean;
  #nodes = 0;
  #bytes = 0;
  #deepest = 0;

  constructor(cursor: Cursor, budget: Budget, lastKeyWins = false) {
    this.#lastKeyWins = lastKeyWins;
    this.#cursor = cursor;
    this.#budget = budget;
  }

  convert(node: YamlNode | undefined, depth = 0): Json {
    if (node === undefined) return null;
    const anchor = this.#cursor.anchor(node);
    if (node.type === EVENT_ID.ALIAS) return this.#alias(anchor, depth);
    if (anchor === undefined) return this.#content(node, depth);

    const [nodes, bytes, deepest] = [this.#nodes, this.#bytes, this.#deepest];
    this.#anchors.delete(anchor);
    this.#deepest = depth;
    const value = this.#content(node, depth);
    const size = { nodes: this.#nodes - nodes, bytes: this.#bytes - bytes, height: this.#deepest - depth };
    this.#anchors.set(anchor, { value, text: this.#keyText(node), ...size });
    this.#deepest = Math.max(deepest, this.#deepest);
    return value;
  }

  #fault(message: string, remedy: string, offset = this.#cursor.offset): void {
    this.faults.push({ offset, message, remedy });
  }

  #reach(depth: number): void {
    if (depth > LIMITS.nesting) throw new LimitExceeded(TOO_DEEP);
    if (depth > this.#deepest) this.#deepest = depth;
  }

  #content(node: YamlNode, depth: number): Json {
    this.#nodes++;
    if (node.type === EVENT_ID.SCALAR) return this.#scalar(node);
    this.#reach(depth + 1);
    if (node.type === EVENT_ID.MAPPING) return this.#map(depth + 1);
    const items: Json[] = [];
    for (let item = this.#cursor.next(); item; item = this.#cursor.next()) items.push(this.convert(item, depth + 1));
    return items;
  }

  /** Like kubectl, takes a scalar with any other tag for text. */
  #scalar(node: ScalarEvent): Json {
    const text = this.#cursor.text(node);
    this.#bytes += text.length;
    if (isPlain(node)) return readPlainScalar(text);
    const tag = this.#cursor.tag(node);
    if (text === '' && tag !== undefined && !tag.startsWith('!!')) {
      this.#fault('A value that starts with "!" is read as a tag, which leaves it empty.', 'Put the value in quotes.');
    }
    if (tag === '!!binary') return Buffer.from(text, 'base64').toString();
    return tag !== undefined && TYPED_TAG.test(tag) ? readPlainScalar(text) : text;
  }

  #alias(anchor: string | undefined, depth: number): Json {
    const anchored = this.#anchors.get(anchor);
    if (!anchored) {
      const remedy = 'Define the anchor before this point in the same document, or quote a value that starts with "*".';
      this.#fault('This alias has no complete anchor before it.', remedy);
      return null;
    }
    this.#reach(depth + anchored.height);
    this.#nodes += anchored.nodes;
    this.#bytes += anchored.bytes;
    this.#budget.spend('aliases', anchored.nodes);
    this.#budget.spend('bytes', anchored.bytes);
    return anchored.value;
  }

  #keyText(key: YamlNode): string | undefined {
    if (key.type === EVENT_ID.SCALAR) return this.#cursor.text(key);
    return key.type === EVENT_ID.ALIAS ? this.#anchors.get(this.#cursor.anchor(key))?.text : undefined;
  }

  #key(key: YamlNode, depth: number): string | undefined {
    const { offset } = this.#cursor;
    const name = this.#keyText(key);
    if (key.type === EVENT_ID.SCALAR && key.anchorStart < 0) this.#bytes += name?.length ?? 0;
    else this.convert(key, depth);
    if (name !== undefined) return name;
    const remedy = 'Quote the value if it starts with "{{". A Helm template must be rendered first.';
    this.#fault('A key here is a map or a list, not text.', remedy, offset);
    return undefined;
  }

  #map(depth: number): Json {
    const own: Record<string, Json> = {};
    const merged: (readonly Json[])[] = [];
    for (let key = this.#cursor.next(); key; key = this.#cursor.next()) {
      const { offset } = this.#cursor;
      const name = this.#key(key, depth);
      const member = this.convert(this.#cursor.next(), depth);
      if (name === undefined) continue;
      if (this.#cursor.isMergeKey(key)) merged.push(this.#mergeSources(member, offset));
      else if (this.#lastKeyWins || !Object.hasOwn(own, name)) setMember(own, name, member);
      else this.#fault(`The key ${quoteValue(name)} is repeated.`, REPEATED_KEY_REMEDY, offset);
    }
    return merged.length === 0 ? own : withMerged(own, merged.flat());
  }

  #mergeSources(member: Json, offset: number): readonly Json[] {
    const sources = isList(member) ? member : [member];
    if (!sources.every(isObject))
      this.#fault('Only maps can be merged with "<<".', 'Give it the alias of a map.', offset);
    return sources;
  }
}

/** A map's own keys win, then the earlier of the merged maps. */
function withMerged(own: Record<string, Json>, sources: readonly Json[]): Json {
  for (const source of sources.filter(isObject)) {
    for (const [key, value] of Object.entries(source)) {
      if (!Object.hasOwn(own, key)) setMember(own, key, value ?? null);
    }
  }
  return own;
}
