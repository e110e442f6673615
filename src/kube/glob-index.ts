/** Finds the items whose glob may match a name, by the text that the glob starts with, without trying each. */
export class GlobIndex<Item> {
  /** A name without a wildcard ends in a space here, so that it is no prefix of longer ones. */
  readonly #byPrefix = new Map<string, Item[]>();

  add(glob: string, item: Item): void {
    const prefix = `${glob} `.replace(/[*?[].*/, '');
    if (!this.#byPrefix.get(prefix)?.push(item)) this.#byPrefix.set(prefix, [item]);
  }

  /** In no order, and an item once for each of its globs. */
  candidates(name: string): Item[] {
    if (this.#byPrefix.size === 0) return [];
    const prefixes = Array.from({ length: name.length + 2 }, (_, length) => `${name} `.slice(0, length));
    return prefixes.flatMap((prefix) => this.#byPrefix.get(prefix) ?? []);
  }
}
