import { type Json, objectAt, stringAt, valueAt } from '../json.ts';
import { matchesSelector } from '../selector.ts';
import { all, type Check, each, oneOf, required, shown, struct } from './checks.ts';
import type { Field } from './field.ts';
import { invalidKey, isQualified, LABEL_VALUE, QUALIFIED_FORM, QUALIFIED_NAME } from './values.ts';

export const MOST_ANNOTATION_BYTES = 256 * 1024;

export function annotationBytes(annotations: Json | undefined): number {
  const entries = Object.entries(objectAt(annotations) ?? {});
  return entries.reduce((sum, [key, value]) => sum + key.length + Buffer.byteLength(stringAt(value) ?? ''), 0);
}

export const LABELS: Check = (labels) => {
  for (const label of labels.members) {
    if (isQualified(String(label.key))) LABEL_VALUE(label);
    else invalidKey(label, QUALIFIED_FORM);
  }
};

export const ANNOTATIONS: Check = (annotations) => {
  for (const annotation of annotations.members) {
    if (!isQualified(String(annotation.key).toLowerCase())) invalidKey(annotation, QUALIFIED_FORM);
  }
  const bytes = annotationBytes(annotations.value);
  if (bytes <= MOST_ANNOTATION_BYTES) return;
  const message = `holds ${bytes} bytes, but must hold at most ${MOST_ANNOTATION_BYTES}`;
  annotations.report({ type: 'invalid-value', message });
};

/** Of a template, whose other metadata the server ignores. */
export const TEMPLATE_METADATA: Check = struct({ labels: LABELS, annotations: ANNOTATIONS });

/** Of a claim's template, whose other metadata the server refuses. */
export const CLAIM_METADATA: Check = all(TEMPLATE_METADATA, (metadata) => {
  for (const member of metadata.members) {
    if (member.key !== 'labels' && member.key !== 'annotations' && (member.value !== 0 || member.key !== 'generation'))
      member.forbid("in a claim's template");
  }
});

export const VALUES_FIT_OPERATOR: Check = (requirement) => {
  const [operator, values] = [requirement.at('operator').text, requirement.at('values')];
  if (operator === 'In' || operator === 'NotIn') values.require(`with the operator ${operator}`);
  if (operator === 'Exists' || operator === 'DoesNotExist') values.forbid(`with the operator ${operator}`);
};

export const LABEL_SELECTOR: Check = struct({
  matchLabels: LABELS,
  matchExpressions: each(
    struct(
      {
        key: required(QUALIFIED_NAME),
        operator: required(oneOf('In NotIn Exists DoesNotExist')),
        values: each(LABEL_VALUE),
      },
      VALUES_FIT_OPERATOR,
    ),
  ),
});

/** One of a selector's `matchLabels` or `matchExpressions`, with the label that it is about. */
interface Term {
  readonly key: string;
  readonly term: Field;
}

export function termsOf(selector: Field): Term[] {
  return [
    ...selector.at('matchLabels').members.map((term) => ({ key: String(term.key), term })),
    ...selector.at('matchExpressions').items.map((term) => ({ key: term.at('key').text, term })),
  ];
}

/** `value` is that of the term's label, if there is one. */
export function isMet({ key, term }: Term, value: string | undefined): boolean {
  if (typeof term.key === 'string') return term.text === value;
  return matchesSelector({ matchExpressions: [term.value ?? null] }, { [key]: value });
}

export function checkSelects(terms: readonly Term[], template: Field): void {
  const labels = template.at('metadata', 'labels');
  for (const it of terms) {
    const label = labels.at(it.key);
    // A null is an empty value.
    const isThere = valueAt(labels.value, it.key) !== undefined;
    if (isMet(it, isThere ? label.text : undefined)) continue;
    const actual = isThere ? `is ${shown(label)}` : 'is not set';
    it.term.conflict(
      `does not select the template's pods, whose label ${it.key.slice(0, 80)} ${actual}`,
      "Make the template's metadata.labels match the selector. The selector of an object that exists cannot change.",
    );
  }
}
