import { formatPath, type Path } from '../../../kube/json.ts';
import { describeRef, type ObjectRef } from '../../../kube/object.ts';
import type { Finding, Problem } from '../../../report/finding.ts';
import type { Budget } from '../../../source/budget.ts';
import { findingIn, type Manifest } from '../../../source/document.ts';
import { withoutExcerpt } from '../../../source/excerpt.ts';
import type { ExpectedObject } from '../../../source/resource.ts';
import type { Dialect } from '../dialects.ts';
import type { Definition } from '../model.ts';
import { describePlace, type Part, placeOf } from '../part.ts';
import { type Bindings, fieldsReadBy, likeliestField } from './reads.ts';
import type { PlacedFailure } from './scope.ts';
import { holdsSecret } from './secrets.ts';

/** One custom resource while it is expanded. */
export interface Instance {
  readonly manifest: Manifest;
  readonly ref: ObjectRef;
  readonly definition: Definition;
  readonly dialect: Dialect;
  /** Where its objects go unless an entry says otherwise. */
  readonly namespace: string;
  readonly budget: Budget;
  readonly findings: Finding[];
  readonly expected: ExpectedObject[];
}

/** `Katalog "sites" (policy/sites.yaml:12)`. */
export function describePart(part: Part): string {
  return `${part.owner.kind} "${part.owner.name}" (${describePlace(part)})`;
}

/** A finding at the resource, which also names the line of the Katalog. */
export function findingFor(
  instance: Instance,
  part: Part,
  problem: Problem & Partial<Finding>,
  field: Path = [],
): Finding {
  const finding = findingIn(instance.manifest, field, { object: instance.ref, related: placeOf(part), ...problem });
  const { source } = finding;
  return source && holdsSecret(instance, field) ? { ...finding, source: withoutExcerpt(source) } : finding;
}

/** The field of the resource that is behind the template in `part`. */
export function fieldBehind(instance: Instance, part: Part, bindings: Omit<Bindings, 'library'>): Path | undefined {
  const fields = fieldsReadBy(part, { ...bindings, library: instance.definition.library });
  return likeliestField(fields, instance.manifest.value);
}

function waiverFor({ kind, name }: ObjectRef): string {
  return `add a waiver of katalog.runtime-only with "kind: ${kind}" and "name: ${name}"`;
}

/** `part` decides something about the resource itself, and only an operator could act on it. */
export function reportRuntimeOnly(instance: Instance, part: Part, need: string): void {
  instance.findings.push(
    findingFor(instance, part, {
      rule: 'katalog.runtime-only',
      message: `${describePart(part)} needs ${need}, which cannot be computed from Git.`,
      remedy: `Remove it from the ${part.owner.kind}. To render without it, ${waiverFor(instance.ref)}.`,
    }),
  );
}

/** An object that cannot be rendered, and that something else may supply. */
export function expectObject(instance: Instance, ref: ObjectRef, { part, message: need }: PlacedFailure): void {
  const finding = findingFor(instance, part, {
    rule: 'katalog.runtime-only',
    object: ref,
    message: `${describeRef(ref)} of ${describeRef(instance.ref)} cannot be computed from Git: ${describePart(part)} needs ${need}.`,
    remedy: `Commit a ${ref.kind} named ${ref.name} to the app, or create it in the cluster and pass --state or --live. To leave it out, ${waiverFor(ref)}.`,
  });
  instance.expected.push({ ref, ownerLabel: [instance.dialect.ownerLabel, instance.ref.name], finding });
}

export function reportFailure(
  instance: Instance,
  { kind, message, part }: PlacedFailure,
  bindings: Omit<Bindings, 'library'> = {},
): void {
  if (kind === 'runtime') {
    reportRuntimeOnly(instance, part, message);
    return;
  }
  const field = fieldBehind(instance, part, bindings);
  const remedies = {
    absent: `Set ${field ? formatPath(field) : 'the value'}, or have the template allow for its absence, as {{ get .spec "a" "b" | default "x" }} does.`,
    limit: 'Simplify the template, and check that no note calls itself.',
  };
  const other = field ? `Correct ${formatPath(field)}, or the template.` : 'Correct the template.';
  const problem = {
    rule: kind === 'limit' ? 'input.limit' : 'katalog.template',
    message: `A template of ${describePart(part)} failed: ${message}.`,
    remedy: kind === 'absent' || kind === 'limit' ? remedies[kind] : other,
  } as const;
  instance.findings.push(findingFor(instance, part, problem, field));
}
