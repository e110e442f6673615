import { formatPath, isList, isObject, type Json, type JsonObject, type Path, setMember } from '../../kube/json.ts';
import { holdsStandIn } from '../../kube/unknown.ts';
import type { Finding, Problem } from '../../report/finding.ts';
import { closestWord, quoteValue } from '../../report/wording.ts';
import type { Budget } from '../budget.ts';
import { type Document, type Position, sourceOf, withValue } from '../document.ts';
import { keepText } from '../keep-text.ts';
import { mapScalars } from '../map-scalars.ts';
import { SHORTEST_INFIX } from '../redaction.ts';
import { readPlainScalar } from '../yaml/scalar.ts';
import { asFluxWrites } from './flux-scalar.ts';
import { type Fault, type Filled, fillTemplate, type VariableScope } from './template.ts';

/** One place before and after substitution, which may change the keys on the way to it. */
interface Place {
  readonly written: Path;
  readonly filled: Path;
}

const MOST_FINDINGS = 100;
const keyOf = (path: Path): string => JSON.stringify(path);
const isTemplate = (text: string): boolean => text.includes('${') || text.includes('$$');

function problemOf(fault: Fault, scope: VariableScope): Omit<Problem, 'rule'> {
  const toKeep =
    'To keep the text, double its dollar sign, or annotate the object kustomize.toolkit.fluxcd.io/substitute: disabled.';
  if (fault.kind === 'malformed') {
    return {
      message: `The placeholder at character ${fault.offset + 1} of this text is malformed: ${fault.problem}.`,
      remedy: `Write it like \${name} or \${name:=default}. ${toKeep}`,
    };
  }
  const name = quoteValue(fault.name);
  if (fault.kind === 'inapplicable') {
    return {
      message: `The substring of the variable ${name} cannot be taken: ${fault.problem}.`,
      remedy: 'Change the offset or the length.',
    };
  }
  const meant = closestWord(fault.name, scope.values.keys());
  return {
    message: `The variable ${name} is not set.${meant ? ` Did you mean ${meant}?` : ''}`,
    remedy: `Supply it, or give it a default as in \${${fault.name.slice(0, 80)}:=default}. ${toKeep}`,
  };
}

/** Substitutes in the keys and strings of one document. Unless it does so as Flux, a variable cannot add structure. */
export class Substitution {
  readonly findings: Finding[] = [];
  /** These leave the document whole. */
  readonly warnings: Finding[] = [];
  /** Whatever was made from a secret variable. */
  readonly secrets: string[] = [];
  readonly #document: Document;
  readonly #scope: VariableScope;
  /** Set to substitute as Flux, which parses each result. */
  readonly #fluxBudget: Budget | undefined;
  readonly #unset = new Set<string>();
  /** By filled path: the key as written, and the text of a scalar that is no longer a string. */
  readonly #writtenKeys = new Map<string, string>();
  readonly #scalarTexts = new Map<string, string>();
  readonly #nulls = new Set<string>();

  constructor(document: Document, scope: VariableScope, fluxBudget?: Budget) {
    this.#fluxBudget = fluxBudget;
    this.#document = document;
    this.#scope = scope;
  }

  /** Meaningless if there are findings afterwards. */
  run(): Document {
    const value = this.#value(this.#document.value, { written: [], filled: [] });
    const filled: Document = { value, home: this.#document.home, locate: (path) => this.#locate(path) };
    if (this.#nulls.size === 0) return filled;
    const restore = (scalar: Json, path: Path): Json =>
      scalar === false && this.#nulls.has(keyOf(path)) ? null : scalar;
    return withValue(filled, mapScalars(keepText(filled).value, restore));
  }

  #locate(path: Path): Position {
    const position = this.#document.locate(
      path.map((step, depth) => this.#writtenKeys.get(keyOf(path.slice(0, depth + 1))) ?? step),
    );
    const text = this.#scalarTexts.get(keyOf(path));
    return text === undefined ? position : { ...position, scalar: { text, quoted: false } };
  }

  #report(path: Path, problem: () => Omit<Problem, 'rule'>): void {
    if (this.findings.length >= MOST_FINDINGS) return;
    this.findings.push({
      rule: 'input.variable',
      ...problem(),
      field: formatPath(path),
      source: sourceOf(this.#document, path),
    });
  }

  #warnOfUnset(name: string, path: Path): void {
    if (this.#unset.has(name) || this.#unset.size >= MOST_FINDINGS) return;
    this.#unset.add(name);
    const { message, remedy } = problemOf({ kind: 'unset', name }, this.#scope);
    this.warnings.push({
      rule: 'input.unset-variable',
      message: `${message} Flux 2.9 and later refuse that by default; earlier ones leave it empty.`,
      remedy,
      field: formatPath(path),
      source: sourceOf(this.#document, path),
    });
  }

  #fill(template: string, path: Path): Filled {
    const filled = fillTemplate(template, this.#scope);
    for (const fault of filled.faults) {
      if (fault.kind === 'unset' && this.#fluxBudget) this.#warnOfUnset(fault.name, path);
      else this.#report(path, () => problemOf(fault, this.#scope));
    }
    for (const secret of filled.secrets)
      this.secrets.push(secret.length > 0 && secret.length < SHORTEST_INFIX ? filled.text : secret);
    return filled;
  }

  #value(value: Json, place: Place): Json {
    if (typeof value === 'string') return isTemplate(value) ? this.#scalar(value, place) : value;
    if (isObject(value)) return this.#members(value, place);
    if (!isList(value)) return value;
    return value.map((item, index) =>
      this.#value(item, { written: [...place.written, index], filled: [...place.filled, index] }),
    );
  }

  #scalarAsFlux(template: string, { written }: Place, budget: Budget): Json {
    const scalar = asFluxWrites(template);
    const { text, secrets } = this.#fill(scalar.text, written);
    const value = scalar.read(text, typeof written.at(-1) === 'number', budget);
    if (value === undefined && holdsStandIn(text)) return text;
    if (value === undefined) {
      this.#report(written, () => ({
        message: 'With its variables in it, this value is not valid YAML, so Flux cannot build the object.',
        remedy: "Flux drops the quotes around a placeholder. Put quotes into the variable's own value.",
      }));
      return null;
    }
    if (secrets.length > 0 && typeof value !== 'object') this.secrets.push(String(value));
    // Flux writes an object's labels back as text.
    const isLabel = written[0] === 'metadata' && written[1] === 'labels';
    return isLabel && typeof value !== 'object' ? String(value) : value;
  }

  #scalar(template: string, place: Place): Json {
    if (this.#fluxBudget) return this.#scalarAsFlux(template, place, this.#fluxBudget);
    const { text, isWhole, secrets } = this.#fill(template, place.written);
    const typed = isWhole ? readPlainScalar(text) : text;
    if (typeof typed === 'string' || this.#document.locate(place.written).scalar?.quoted !== false) return text;
    if (secrets.length > 0 && typeof typed !== 'object') this.secrets.push(String(typed));
    this.#scalarTexts.set(keyOf(place.filled), text);
    if (typed !== null) return typed;
    // `keepText` passes over a null, so `false` stands in until it has told which fields are text.
    this.#nulls.add(keyOf(place.filled));
    return false;
  }

  #members(object: JsonObject, place: Place): JsonObject {
    const members: Record<string, Json> = {};
    for (const [writtenKey, member = null] of Object.entries(object)) {
      const written = [...place.written, writtenKey];
      const key = isTemplate(writtenKey) ? this.#fill(writtenKey, written).text : writtenKey;
      const filled = [...place.filled, key];
      if (key !== writtenKey) this.#writtenKeys.set(keyOf(filled), writtenKey);
      if (Object.hasOwn(members, key) && this.findings.length === 0 && !this.#fluxBudget) {
        this.#report(written, () => ({
          message: `After substitution the key ${quoteValue(key)} is repeated.`,
          remedy: 'Remove one of the two, or change the variable.',
        }));
      }
      setMember(members, key, this.#value(member, { written, filled }));
    }
    return members;
  }
}
