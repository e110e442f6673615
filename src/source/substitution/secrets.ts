import type { Report } from '../../report/report.ts';
import { Redaction } from '../redaction.ts';
import { usableValues, type Variables } from './variables.ts';

/** Fixed words and places in the repo, which no variable reaches. */
const UNMASKED: ReadonlySet<string> = new Set([
  'tool',
  'policy',
  'rule',
  'severity',
  'source',
  'related',
  'phase',
  'health',
  'type',
  'status',
]);

/** What operators made of secrets cannot be known from the variables alone, so substitution leaves it here. */
const derived = new WeakMap<Variables, Set<string>>();

export function derivedSecretsOf(variables: Variables): Set<string> {
  const secrets = derived.get(variables) ?? new Set();
  derived.set(variables, secrets);
  return secrets;
}

/** The secret values, and whatever substitution has made of them. */
export function secretsOf(variables: Variables | undefined): string[] {
  if (!variables?.secret?.length) return [];
  const values = usableValues(variables);
  return [...variables.secret.map((name) => values.get(name) ?? ''), ...derivedSecretsOf(variables)];
}

/** Hides the values of variables that came from a Secret, wherever substitution has put them. */
export function variableMask(
  apps: readonly { readonly variables?: Variables }[],
  others: readonly string[] = [],
): (text: string) => string {
  const secrets = [...apps.flatMap(({ variables }) => secretsOf(variables)), ...others];
  if (secrets.length === 0) return (text) => text;
  const redaction = new Redaction(secrets);
  return (text) => redaction.apply(text);
}

function masked(value: unknown, redaction: Redaction): unknown {
  if (typeof value === 'string') return redaction.apply(value);
  if (Array.isArray(value)) return value.map((item) => masked(item, redaction));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, member]) => [key, UNMASKED.has(key) ? member : masked(member, redaction)]),
  );
}

/** Every text of the report, with the secrets hidden. */
export function maskSecrets(report: Report, secrets: readonly string[]): Report {
  return masked(report, new Redaction(new Set(secrets))) as Report;
}
