import { readFileSync } from 'node:fs';
import { isObject, objectAt, type Path, stringAt, valueAt } from '../../kube/json.ts';
import { isSopsEncrypted } from '../../kube/object.ts';
import { messageOf, systemCodeOf, UsageError } from '../../report/errors.ts';
import type { Finding } from '../../report/finding.ts';
import { formatLocation } from '../../report/report.ts';
import { quoteValue } from '../../report/wording.ts';
import { Budget } from '../budget.ts';
import { decodeText } from '../decode.ts';
import { type Document, sourceOf, textAt } from '../document.ts';
import { flatten } from '../identify.ts';
import { parseYaml } from '../yaml/parse.ts';

export interface Variables {
  readonly values: Readonly<Record<string, string>>;
  /** The names whose values came from a Secret. */
  readonly secret?: readonly string[];
  /** The names that are set, to a value that is not at hand. A name in `values` is not among them. */
  readonly unknown?: readonly string[];
  /** Any other name may be set too, as by a ConfigMap that is not at hand. */
  readonly incomplete?: boolean;
  /** Flux substitutes, and not presync. `always`: even if there is no variable. */
  readonly byFlux?: { readonly always?: boolean };
}

export interface VariableDefinition {
  readonly name: string;
  readonly value: string;
  readonly isSecret?: boolean;
}

export const NAME_RULE = 'A name has only letters, digits and "_", and does not start with a digit.';

export function isVariableName(name: string): boolean {
  return /^[A-Za-z_]\w*$/.test(name);
}

/** Flux removes every newline from a value. */
export function usableValues({ values }: Variables): Map<string, string> {
  return new Map(Object.entries(values).map(([name, value]) => [name, value.replaceAll('\n', '')]));
}

/** The last definition of a name wins. */
export function variablesFrom(definitions: readonly VariableDefinition[]): Variables {
  const last = [...new Map(definitions.map((definition) => [definition.name, definition])).values()];
  return {
    values: Object.fromEntries(last.map(({ name, value }) => [name, value])),
    secret: last.filter(({ isSecret }) => isSecret).map(({ name }) => name),
  };
}

const ENCRYPTED = 'this is encrypted with SOPS; decrypt it first.';
const ASSIGNMENT = /^\s*(?:export\s+)?([^\s:=]+)\s*=(.*)$/s;
const isBlankOrComment = (line: string): boolean => /^\s*(?:#|$)/.test(line);

function fromEnvLines(lines: readonly string[], file: string): VariableDefinition[] {
  return lines.flatMap((line, index) => {
    if (isBlankOrComment(line)) return [];
    const [, name, rest = ''] = ASSIGNMENT.exec(line) ?? [];
    const quoted = /^\s*(["'])(.*?)\1\s*(?:#.*)?$/s.exec(rest)?.[2];
    if (name === undefined || (quoted === undefined && /^\s*["']/.test(rest))) {
      throw new UsageError(`${file}:${index + 1} is not NAME=VALUE, or leaves a quote open.`);
    }
    return { name, value: quoted ?? rest.replace(/\s#.*/s, '').trim() };
  });
}

function membersAt(document: Document, path: Path): VariableDefinition[] {
  return Object.entries(objectAt(document.value, ...path) ?? {}).map(([name, value]) => {
    if (typeof value !== 'object' || value === null) return { name, value: textAt(document, [...path, name]) };
    throw new UsageError(
      `${formatLocation(sourceOf(document, [...path, name]))}: ${name} is a map or a list, but a variable is text.`,
    );
  });
}

function fromDocument(document: Document): VariableDefinition[] {
  const { value } = document;
  const refuse = (reason: string): UsageError => new UsageError(`${formatLocation(sourceOf(document))}: ${reason}`);
  if (!isObject(value)) throw refuse('variables are NAME=VALUE lines, a map, a ConfigMap or a Secret.');
  if (isSopsEncrypted(value)) throw refuse(ENCRYPTED);
  if (valueAt(value, 'apiVersion') === undefined) return membersAt(document, []);
  if (stringAt(value, 'kind') === 'ConfigMap') return membersAt(document, ['data']);
  if (stringAt(value, 'kind') !== 'Secret') throw refuse('only a ConfigMap or a Secret holds variables.');
  const decoded = membersAt(document, ['data']).map(({ name, value: encoded }) => {
    if (!/^[A-Za-z\d+/\n]*={0,2}\n?$/.test(encoded)) throw refuse(`data.${name} is not base64.`);
    return { name, value: Buffer.from(encoded, 'base64').toString() };
  });
  return [...decoded, ...membersAt(document, ['stringData'])].map((definition) => ({ ...definition, isSecret: true }));
}

function unusable({ source, message, remedy }: Finding): UsageError {
  return new UsageError(
    `${source ? formatLocation(source) : ''}: ${message} ${remedy.replace(/ If the file is not a manifest.*/, '')}`,
  );
}

function contentOf(file: string): Buffer {
  try {
    return readFileSync(file);
  } catch (error) {
    throw new UsageError(`The variables in ${file} cannot be read (${systemCodeOf(error) ?? messageOf(error)}).`);
  }
}

/** The content tells the format, since a pipe has no extension. */
function fromFile(file: string): VariableDefinition[] {
  const text = decodeText(contentOf(file), file);
  if (typeof text !== 'string') throw unusable(text);
  if (/^\s*sops_mac\s*=\s*["']?ENC\[/m.test(text)) throw new UsageError(`${file}: ${ENCRYPTED}`);
  const lines = text.split('\n');
  if (ASSIGNMENT.test(lines.find((line) => !isBlankOrComment(line)) ?? '')) return fromEnvLines(lines, file);

  const budget = new Budget();
  const { documents, findings } = parseYaml(text, { file, budget });
  if (findings[0]) throw unusable(findings[0]);
  return documents.flatMap((document) => flatten(document, budget)).flatMap(fromDocument);
}

/** From `--var-file` and `--var`, which wins. A bad name or file is a `UsageError`. */
export function variablesFromOptions(
  files: readonly string[],
  assignments: readonly (readonly [string, string])[],
): Variables {
  const definitions: VariableDefinition[] = [
    ...files.flatMap(fromFile),
    ...assignments.map(([name, value]) => ({ name, value })),
  ];
  const bad = definitions.find(({ name }) => !isVariableName(name));
  if (bad) throw new UsageError(`${quoteValue(bad.name)} cannot name a variable. ${NAME_RULE}`);
  return variablesFrom(definitions);
}

/** A value of `over` wins, and one of either takes the place of a variable that is not at hand. */
export function mergedVariables(under: Variables | undefined, over: Variables | undefined): Variables | undefined {
  if (!under || !over) return under ?? over;
  const values = { ...under.values, ...over.values };
  const unknown = [...(under.unknown ?? []), ...(over.unknown ?? [])].filter((name) => !Object.hasOwn(values, name));
  return { ...under, ...over, values, unknown, secret: [...(under.secret ?? []), ...(over.secret ?? [])] };
}
