import {
  type AliasEvent,
  EVENT_ID,
  getScalarValue,
  type MappingEvent,
  SCALAR_STYLE,
  type ScalarEvent,
  type SequenceEvent,
} from 'js-yaml';
import type { Parsed } from './events.ts';

/** The start of a value. The members of a map or list follow it. */
export type YamlNode = ScalarEvent | AliasEvent | MappingEvent | SequenceEvent;

/** yq writes the tag. */
const MERGE_TAGS: readonly (string | undefined)[] = ['!!merge', '!<tag:yaml.org,2002:merge>'];

/** Walks the events of a text from first to last. */
export class Cursor {
  readonly #parsed: Parsed;
  #index = 0;
  #offset = 0;

  constructor(parsed: Parsed) {
    this.#parsed = parsed;
  }

  /** Where the last node starts. An empty scalar has no place, and gets that of the node before it. */
  get offset(): number {
    return this.#offset;
  }

  /** The next member of the open map, list or document, or undefined at its end. */
  next(): YamlNode | undefined {
    const event = this.#parsed.events[this.#index++];
    if (event === undefined || event.type === EVENT_ID.POP || event.type === EVENT_ID.DOCUMENT) return undefined;
    this.#offset = Math.max(this.#offset, startOf(event));
    return event;
  }

  /** The root of the next document. */
  nextDocument(): YamlNode | undefined {
    const { events } = this.#parsed;
    while (this.#index < events.length && events[this.#index++]?.type !== EVENT_ID.DOCUMENT);
    return this.next();
  }

  text(scalar: ScalarEvent): string {
    return getScalarValue(this.#parsed.text, scalar);
  }

  /** The anchor that a node defines, or that an alias names. */
  anchor({ anchorStart, anchorEnd }: YamlNode): string | undefined {
    return anchorStart < 0 ? undefined : this.#parsed.text.slice(anchorStart, anchorEnd);
  }

  tag({ tagStart, tagEnd }: ScalarEvent): string | undefined {
    return tagStart < 0 ? undefined : this.#parsed.text.slice(tagStart, tagEnd);
  }

  isMergeKey(node: YamlNode): boolean {
    return (
      node.type === EVENT_ID.SCALAR &&
      node.valueEnd - node.valueStart === 2 &&
      (isPlain(node) || MERGE_TAGS.includes(this.tag(node))) &&
      this.text(node) === '<<'
    );
  }
}

export function isPlain(scalar: ScalarEvent): boolean {
  return scalar.style === SCALAR_STYLE.PLAIN && scalar.tagStart < 0;
}

/** The parser's offsets leave out an opening quote and the `*` of an alias. */
function startOf(node: YamlNode): number {
  if (node.type === EVENT_ID.ALIAS) return node.anchorStart - 1;
  if (node.type !== EVENT_ID.SCALAR) return node.start;
  const isQuoted = node.style === SCALAR_STYLE.SINGLE_QUOTED || node.style === SCALAR_STYLE.DOUBLE_QUOTED;
  return isQuoted ? node.valueStart - 1 : node.valueStart;
}
