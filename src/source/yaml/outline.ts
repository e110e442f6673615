import { EVENT_ID, SCALAR_STYLE } from 'js-yaml';
import type { Position } from '../document.ts';
import { Cursor, isPlain, type YamlNode } from './cursor.ts';
import { readEvents } from './events.ts';

/** Where each part of a document is. Built only when something has to be located. */
export interface Outline {
  /** Where a finding about it points: a scalar on the line of its key, and otherwise the key if there is one. */
  readonly offset: number;
  readonly keyOffset?: number;
  readonly scalar?: Position['scalar'];
  readonly children?: Children;
}

type Children = ReadonlyMap<string | number, Outline>;

function mergedChildren(outline: Outline): [string | number, Outline][] {
  const children = [...(outline.children ?? [])];
  return typeof children[0]?.[0] === 'number' ? children.flatMap(([, item]) => [...(item.children ?? [])]) : children;
}

class Outliner {
  readonly #cursor: Cursor;
  readonly #anchors = new Map<string | undefined, Outline>();

  constructor(cursor: Cursor) {
    this.#cursor = cursor;
  }

  outline(node: YamlNode | undefined, keyOffset?: number): Outline {
    const anchor = node && this.#cursor.anchor(node);
    if (!node || node.type === EVENT_ID.ALIAS)
      return { offset: this.#cursor.offset, ...this.#anchors.get(anchor), keyOffset };
    const outline = this.#content(node, keyOffset);
    if (anchor !== undefined) this.#anchors.set(anchor, outline);
    return outline;
  }

  #content(node: YamlNode, keyOffset: number | undefined): Outline {
    const { offset } = this.#cursor;
    if (node.type !== EVENT_ID.SCALAR) {
      return {
        offset: keyOffset ?? offset,
        keyOffset,
        children: node.type === EVENT_ID.MAPPING ? this.#members() : this.#items(),
      };
    }
    const isBlock = node.style === SCALAR_STYLE.LITERAL_BLOCK || node.style === SCALAR_STYLE.FOLDED_BLOCK;
    const scalar = { text: this.#cursor.text(node), quoted: !isPlain(node) };
    return { offset: isBlock ? (keyOffset ?? offset) : offset, keyOffset, scalar };
  }

  #items(): Children {
    const items = new Map<number, Outline>();
    for (let item = this.#cursor.next(); item; item = this.#cursor.next()) items.set(items.size, this.outline(item));
    return items;
  }

  #members(): Children {
    const members = new Map<string | number, Outline>();
    for (let key = this.#cursor.next(); key; key = this.#cursor.next()) {
      const { offset } = this.#cursor;
      const name = this.outline(key).scalar?.text ?? '';
      const member = this.outline(this.#cursor.next(), offset);
      const inherited = this.#cursor.isMergeKey(key) ? mergedChildren(member) : undefined;
      if (!inherited) members.set(name, member);
      for (const [merged, outline] of inherited ?? []) if (!members.has(merged)) members.set(merged, outline);
    }
    return members;
  }
}

/** The outlines of the documents in a text that has been read without a fault before. */
export function outlinesOf(text: string): Outline[] {
  const parsed = readEvents(text);
  if ('reason' in parsed) return [];
  const cursor = new Cursor(parsed);
  const outlines: Outline[] = [];
  for (let root = cursor.nextDocument(); root; root = cursor.nextDocument())
    outlines.push(new Outliner(cursor).outline(root));
  return outlines;
}
