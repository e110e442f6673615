import type { BaselineSpec } from '../api/baseline.ts';
import { type Path, valueAt } from '../kube/json.ts';
import type { Finding, Fingerprint, SourceLocation } from './finding.ts';
import { marginTo } from './fingerprint.ts';
import { counted, listed } from './wording.ts';

/** The values that a Baseline accepts of one field, under one rule. */
export interface BaselineEntry {
  readonly rule: string;
  readonly field: string;
  readonly values: readonly string[];
}

/** A governing Baseline. Its entries are made when first asked for: one app needs few of a fleet's. */
export class LocatedBaseline {
  readonly #accepted: NonNullable<BaselineSpec['accepted']>;
  readonly #locate: (path: Path) => SourceLocation;
  readonly #entries = new Map<string, readonly BaselineEntry[]>();

  constructor({ accepted = {} }: BaselineSpec, locate: (path: Path) => SourceLocation) {
    this.#accepted = accepted;
    this.#locate = locate;
  }

  get objects(): string[] {
    return Object.keys(this.#accepted);
  }

  /** The same objects on every call, so that an entry is recognised across apps. */
  entriesOf(object: string): readonly BaselineEntry[] {
    const known = this.#entries.get(object);
    if (known || !valueAt(this.#accepted, object)) return known ?? [];
    const entries = Object.entries(this.#accepted[object] ?? {}).flatMap(([rule, fields]) =>
      Object.entries(fields).map(([field, values]) => ({
        rule,
        field,
        values: Array.isArray(values) ? values.map(String) : [String(values)],
      })),
    );
    this.#entries.set(object, entries);
    return entries;
  }

  /** One finding for an object, however many of its entries are unused. */
  unusedFinding(object: string, unused: readonly BaselineEntry[]): Finding {
    const [first] = unused;
    const isAll = unused.length === this.entriesOf(object).length;
    const named = isAll ? [...new Set(unused.map((it) => it.rule))] : unused.map((it) => `${it.rule} at ${it.field}`);
    return {
      rule: 'policy.waiver-unused',
      message: `The baseline has ${counted(unused.length, 'entry', 'entries')} for ${object} that no finding in any app matches: ${listed(named)}.`,
      remedy: 'Remove what has been fixed, so that it cannot come back, or run `plugin baseline` again.',
      source: this.#locate(['spec', 'accepted', object, ...(isAll || !first ? [] : [first.rule, first.field])]),
    };
  }
}

function entriesFor(
  { rule, field }: Fingerprint,
  objects: readonly string[],
  baselines: readonly LocatedBaseline[],
): BaselineEntry[] {
  const entries: BaselineEntry[] = [];
  for (const baseline of baselines) {
    for (const object of objects) {
      const entry = baseline.entriesOf(object).find((it) => it.rule === rule && it.field === field);
      if (entry) entries.push(entry);
    }
  }
  return entries;
}

/** Matches the findings of one app. Each accepted value covers one of them. */
export class BaselineMatcher {
  /** Also those whose value a finding has outgrown. */
  readonly matched = new Set<BaselineEntry>();
  readonly #left = new Map<BaselineEntry, string[]>();
  readonly #objectsOfApp: () => readonly string[];

  constructor(objectsOfApp: () => readonly string[]) {
    this.#objectsOfApp = objectsOfApp;
  }

  /** True if the finding is accepted. Otherwise the values that would have been, if any. */
  match(print: Fingerprint, baselines: readonly LocatedBaseline[]): true | string[] {
    const objects = print.appWide ? this.#objectsOfApp() : [print.object];
    const entries = entriesFor(print, objects, baselines);
    let tightest: { left: string[]; index: number; margin: number } | undefined;
    for (const entry of entries) {
      this.matched.add(entry);
      const left = this.#left.get(entry) ?? [...entry.values];
      this.#left.set(entry, left);
      for (const [index, value] of left.entries()) {
        const margin = marginTo(value, print);
        if (margin !== undefined && (!tightest || margin < tightest.margin)) tightest = { left, index, margin };
      }
    }
    if (!tightest) return entries.flatMap((entry) => this.#left.get(entry) ?? []);
    tightest.left.splice(tightest.index, 1);
    return true;
  }
}

/** Tells the author why a finding that was accepted is back. */
export function outgrownRemark(accepted: readonly string[]): string {
  if (accepted.length === 0) return '';
  const isReadable = accepted.every((value) => !value.startsWith('sha256:'));
  return isReadable
    ? ` The baseline accepts ${listed([...new Set(accepted)], 'or')} here.`
    : ' The baseline accepts this only as it was before the change.';
}
