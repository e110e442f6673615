import { posix } from 'node:path';
import type * as z from 'zod';
import { type BlockName, outlineSchemas } from '../../../api/katalog/documents.ts';
import { valueAt } from '../../../kube/json.ts';
import type { GroupKind } from '../../../kube/object.ts';
import type { Finding, Problem } from '../../../report/finding.ts';
import { quoteValue } from '../../../report/wording.ts';
import type { Budget } from '../../../source/budget.ts';
import type { Document, Manifest } from '../../../source/document.ts';
import { readDocuments, unreadableFinding } from '../../../source/file.ts';
import { parseValue } from '../../../source/parse-manifest.ts';
import { findingAbout, isTemplate, type Part, partAt, textIn, wholePart } from '../part.ts';

/** What a Katalog can refer to by name. */
export interface LoadContext {
  /** Motifs, Katalogs and Komposers, those that take precedence first. */
  readonly importable: readonly Manifest[];
  readonly crdOf: (type: GroupKind) => Manifest | undefined;
}

export interface Loading extends LoadContext {
  readonly budget: Budget;
  readonly findings: Finding[];
  /** What has been read so far, by its place. */
  readonly outlines: Map<string, Part>;
}

export function report(loading: Loading, part: Part, problem: Problem & Partial<Finding>): undefined {
  loading.findings.push(findingAbout(part, problem));
}

export function reportInvalid(loading: Loading, part: Part, message: string, remedy: string): undefined {
  report(loading, part, { rule: 'katalog.invalid', message, remedy });
}

/** With `skipsTemplates`, a value that holds a template passes: it is checked once it has been rendered. */
export function conforms(loading: Loading, part: Part, schema: z.ZodType, skipsTemplates = false): boolean {
  const written = valueAt(part.document.value, ...part.path);
  const problems = parseValue(schema, part.value ?? null, written).problems.filter(
    ({ path, unknown }) => unknown || !skipsTemplates || !isTemplate(valueAt(part.value, ...path)),
  );
  for (const { path, unknown, message, remedy } of problems) {
    const field = partAt(part, ...path);
    const key = unknown && field.document.locate(field.path).key;
    const isSecret = typeof field.value === 'string' && field.path.includes('secrets') && path.includes('data');
    const shown = isSecret ? message.replace(quoteValue(field.value), 'text') : message;
    report(loading, field, { rule: 'katalog.invalid', message: shown, remedy, ...(key && { source: key }) });
  }
  return problems.length === 0;
}

export function isRemote(reference: string): boolean {
  return /^(?:[a-z]+:\/\/|git@)/.test(reference);
}

/** The documents of the file that `reference` names, relative to the file that it is written in. */
export function readReferenced(loading: Loading, reference: Part): readonly Document[] | undefined {
  const name = textIn(reference);
  const { home } = reference.document;
  const refuse = (reason: string, remedy: string): undefined =>
    report(loading, reference, { rule: 'katalog.import', message: `${name} cannot be read: ${reason}.`, remedy });
  if (isRemote(name))
    return refuse('presync downloads no part of a Katalog', 'Commit a copy, and name it by a relative path.');
  if (!home) return refuse('standard input has no folder', `Pass the ${reference.owner.kind} as a file.`);
  const path = posix.isAbsolute(name) ? name : posix.join(posix.dirname(home.path), name);
  const entry = home.tree.entry(path);
  if (entry.type === 'outside') {
    const { rule, message, remedy } = unreadableFinding(name, entry);
    return report(loading, reference, { rule, message, remedy });
  }
  if (entry.type !== 'file') {
    return refuse(
      `there is no file ${home.tree.display(path)}`,
      'Commit the file, or correct the path. It is relative to the file that it is written in.',
    );
  }
  const { documents, findings } = readDocuments(home.tree, path, loading.budget);
  loading.findings.push(...findings);
  return findings.length > 0 ? undefined : documents.filter(({ value }) => value !== null);
}

/** The block that `block` includes, if any, and then `block` itself. */
export function withIncluded(loading: Loading, block: Part, name: BlockName): Part[] {
  const reference = partAt(block, 'include');
  const documents = textIn(reference) ? readReferenced(loading, reference) : undefined;
  if (!documents) return [block];
  const [document, ...others] = documents;
  if (!document || others.length > 0) {
    const message = `${textIn(reference)} holds ${documents.length} documents, but an include takes one.`;
    report(loading, reference, { rule: 'katalog.import', message, remedy: `Put just the ${name} block in it.` });
    return [block];
  }
  const whole = wholePart(block.owner, document);
  const keys = name === 'reconcile' ? [name, 'reconciler'] : [name];
  const wrapper = keys.find((key) => valueAt(whole.value, key) !== undefined);
  const wrapped = wrapper && Object.keys(whole.value ?? {}).length === 1 ? partAt(whole, wrapper) : whole;
  if (!conforms(loading, wrapped, outlineSchemas()[name])) return [block];
  if (textIn(wrapped, 'include')) {
    reportInvalid(
      loading,
      partAt(wrapped, 'include'),
      'An included file cannot include another.',
      'Merge the two files.',
    );
  }
  return [wrapped, block];
}
