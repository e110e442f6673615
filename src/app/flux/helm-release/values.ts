import type { HelmReleaseSpec } from '../../../api/helm-release.ts';
import {
  isObject,
  type Json,
  type JsonObject,
  mergeObjects,
  objectAt,
  type Path,
  valueAt,
  withValueAt,
} from '../../../kube/json.ts';
import { isSopsEncrypted } from '../../../kube/object.ts';
import type { Finding } from '../../../report/finding.ts';
import { findingIn, type Manifest, sourceOf, subDocument } from '../../../source/document.ts';
import { parseEmbedded } from '../../../source/embedded.ts';
import { withoutExcerpt } from '../../../source/excerpt.ts';
import type { InlineValues } from '../../../source/helm/options.ts';
import { pathOfParameter, withParameter } from '../../../source/helm/values.ts';
import { mapScalars } from '../../../source/map-scalars.ts';
import { SHORTEST_INFIX } from '../../../source/redaction.ts';
import { dataAt } from '../source.ts';
import { describeReference } from '../surroundings.ts';
import type { Obstacle, Release } from './release.ts';

type ValuesReference = HelmReleaseSpec['valuesFrom'][number];

/** A value as `--set` reads it. */
function typed(text: string): Json {
  const [, items] = /^\{(.*)\}$/s.exec(text) ?? [];
  if (items !== undefined) return items.split(',').map(typed);
  if (/^(?:true|false|null)$/i.test(text)) return JSON.parse(text.toLowerCase());
  return /^(?:0|-?[1-9]\d{0,14})$/.test(text) ? Number(text) : text.replace(/\\(.)/gs, '$1');
}

function targetValue(text: string, { literal }: ValuesReference): Json {
  if (literal) return text;
  return /^(["']).*\1$/s.test(text) ? text.replace(/^["']+|["']+$/g, '') : typed(text);
}

/** A release's values, put together as helm-controller does. */
export class ReleaseValues {
  readonly findings: Finding[] = [];
  /** The texts that came from Secrets. */
  readonly secrets: string[] = [];
  readonly inline: InlineValues;
  readonly #release: Release;
  readonly #under: InlineValues[] = [];
  readonly #over: InlineValues[] = [];
  #merged: JsonObject = {};

  constructor(release: Release) {
    this.#release = release;
    this.inline = { document: subDocument(release.manifest, ['spec', 'values']), field: 'spec.values' };
  }

  /** The later ones win. */
  get layers(): InlineValues[] {
    return [...this.#under, ...(this.inline.document.value === null ? [] : [this.inline]), ...this.#over];
  }

  async read(): Promise<Obstacle | undefined> {
    const { spec, namespace, find, surroundings } = this.#release;
    for (const [at, entry] of spec.valuesFrom.entries()) {
      const reference = { ...entry, namespace };
      const holder = await find(reference);
      const withheld = surroundings?.withheld?.(reference);
      if (holder && !isSopsEncrypted(holder.value)) this.#add(holder, entry, at);
      else if (holder || withheld || !entry.optional) {
        const state = holder ? 'is encrypted' : (withheld ?? 'was not found');
        return {
          cause: 'values',
          reason: `Some of its values are in ${describeReference(reference)}, which ${state}.`,
        };
      }
    }
    return undefined;
  }

  #add(holder: Manifest, entry: ValuesReference, at: number): void {
    const data = dataAt(holder.value, entry.valuesKey);
    if (!data) {
      if (!entry.optional) this.findings.push(this.#missingKey(holder, entry, at));
      return;
    }
    const field = [data.field, entry.valuesKey];
    if (entry.targetPath) {
      const value = targetValue(data.text, entry);
      this.#set(pathOfParameter(entry.targetPath), value, holder, field);
      if (entry.kind === 'Secret') this.#hide(value);
      return;
    }
    const { documents, findings } = parseEmbedded(data.text, holder, field);
    this.findings.push(...findings);
    for (const document of documents.slice(0, 1)) {
      this.#under.push({ document });
      this.#merged = mergeObjects(this.#merged, objectAt(document.value) ?? {});
      if (entry.kind === 'Secret') this.#hide(document.value);
    }
  }

  /**
   * Flux merges `spec.values` before it sets a `targetPath`, and again at the end. So the path wins only where it
   * writes into a map or list of `spec.values` itself, and not into a merged copy.
   */
  #set(path: Path, value: Json, holder: Manifest, field: Path): void {
    const earlier = this.#merged;
    const wins = path.some((_, depth) => depth > 0 && !isObject(valueAt(earlier, ...path.slice(0, depth))));
    const both = mergeObjects(earlier, objectAt(this.inline.document.value) ?? {});
    this.#merged = objectAt(withParameter(both, path, value)) ?? {};
    // A list replaces the one below it, so the layer must hold all of it.
    const list = path.findIndex((step) => typeof step === 'number');
    const head = list < 0 ? path : path.slice(0, list);
    const document = {
      value: withValueAt({}, head, valueAt(this.#merged, ...head) ?? null),
      locate: () => ({ source: withoutExcerpt(sourceOf(holder, field)) }),
    };
    (wins ? this.#over : this.#under).push({ document });
  }

  #hide(values: Json): void {
    mapScalars(values, (scalar) => {
      if (typeof scalar === 'string' && scalar.length >= SHORTEST_INFIX) this.secrets.push(scalar);
      return null;
    });
  }

  #missingKey(holder: Manifest, { kind, name, valuesKey }: ValuesReference, at: number): Finding {
    return findingIn(this.#release.manifest, ['spec', 'valuesFrom', at], {
      rule: 'output.helm-release',
      message: `${kind} ${name} has no key ${valuesKey}.`,
      remedy: 'Correct valuesKey, or add that key.',
      related: withoutExcerpt(sourceOf(holder)),
    });
  }
}
