import type * as z from 'zod';
import type { SourceKind } from '../api/kind.ts';
import { type Json, objectAt, type Path, withValueAt } from '../kube/json.ts';
import { isSopsEncrypted } from '../kube/object.ts';
import type { RuleId } from '../report/catalogue/index.ts';
import type { Finding } from '../report/finding.ts';
import { findingIn, type Manifest } from './document.ts';
import { hiddenByDropping, holdsNull, withoutNulls } from './null-members.ts';
import { describeIssue, type FieldProblem, requirementOf } from './schema-issues.ts';

export interface Parsed<T> {
  /** Absent when a finding is an error. */
  readonly value?: T;
  readonly findings: readonly Finding[];
}

const MOST_PROBLEMS = 100;

function problemsWith<T>(schema: z.ZodType<T>, value: Json): { value?: T; problems: FieldProblem[] } {
  // Compiling a schema pays off only after more objects than most apps have.
  const result = schema.safeParse(value, { error: requirementOf, jitless: true });
  if (result.success) return { value: result.data, problems: [] };
  return { problems: result.error.issues.flatMap((issue) => describeIssue(issue, value)) };
}

/** Checks any value against a schema, and words what is wrong with it. `written` is the value with its `null` members. */
export function parseValue<T>(
  schema: z.ZodType<T>,
  value: Json,
  written?: Json,
): { value?: T; problems: FieldProblem[] } {
  const parsed = problemsWith(schema, value);
  const hidden =
    written && holdsNull(written)
      ? problemsWith(schema, written).problems.flatMap((problem) => hiddenByDropping(problem, written, value))
      : [];
  const problems = [...parsed.problems, ...hidden].slice(0, MOST_PROBLEMS);
  return problems.length > 0 ? { problems } : parsed;
}

export function problemFinding(manifest: Manifest, { path, unknown, ...words }: FieldProblem, rule: RuleId): Finding {
  const finding = findingIn(manifest, path, { rule, ...words });
  return unknown ? { ...finding, source: manifest.locate(path).key ?? finding.source } : finding;
}

function without(value: Json, path: Path): Json {
  const members = Object.entries(objectAt(value, ...path.slice(0, -1)) ?? {});
  return withValueAt(value, path.slice(0, -1), Object.fromEntries(members.filter(([key]) => key !== path.at(-1))));
}

function encrypted(manifest: Manifest): Finding {
  return findingIn(manifest, ['sops'], {
    rule: 'input.unsupported',
    message: `This ${manifest.value.kind} is encrypted with SOPS, and presync has to read it.`,
    remedy: 'Commit it in the clear, and move its secret values to an encrypted Secret.',
  });
}

export function parseManifest<T>(type: SourceKind<T>, manifest: Manifest): Parsed<T> {
  if (isSopsEncrypted(manifest.value)) return { findings: [encrypted(manifest)] };
  const input = withoutNulls(manifest.value);
  const { value, problems } = parseValue(type.schema(), input, manifest.value);
  const tolerated = type.tolerant ? problems.filter(({ unknown }) => unknown) : [];
  if (tolerated.length === 0) {
    return { value, findings: problems.map((problem) => problemFinding(manifest, problem, 'input.invalid')) };
  }
  const known = tolerated.reduce<Json>((rest, { path }) => without(rest, path), manifest.value);
  const second = parseValue(type.schema(), withoutNulls(known), known);
  const warnings = tolerated.map((problem) => problemFinding(manifest, problem, 'input.unknown-field'));
  const errors = second.problems.map((problem) => problemFinding(manifest, problem, 'input.invalid'));
  return { value: second.value, findings: [...warnings, ...errors] };
}
