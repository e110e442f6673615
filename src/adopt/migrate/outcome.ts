import { describeRef, refOf } from '../../kube/object.ts';
import { formatFindings, printable, type TextOptions } from '../../report/formats/text.ts';
import { counted, listed } from '../../report/wording.ts';
import { type Manifest, sourceOf } from '../../source/document.ts';
import type { Migration } from './index.ts';
import type { Refusal } from './rewrite.ts';

/** What `migrate` says of one definition. */
export interface Outcome {
  readonly moves: boolean;
  readonly text: string;
}

const lines = (...all: string[]): string => all.map((line) => `${printable(line)}\n`).join('');

function doubtsAbout({ comparisons, patched, render }: Migration): string[] {
  const changes = comparisons.flatMap((it) => it.changes);
  const tally = (['added', 'changed', 'pruned'] as const).flatMap((sort) => {
    const count = changes.filter(({ change }) => change === sort).length;
    return count > 0 ? `${counted(count, 'object')} would be ${sort}` : [];
  });
  const isUnseen = comparisons.length === 0 || comparisons.some(({ faults }) => faults.length > 0);
  const target = render ? 'the Render' : "the plugin's parameters";
  return [
    ...tally,
    ...(isUnseen ? ['its objects could not be compared'] : []),
    ...(patched.length > 0
      ? [`a patch changes its ${listed(patched)}, and must be aimed at ${target} in the same commit`]
      : []),
  ];
}

export function outcomeOf(
  definition: Manifest,
  result: Migration | Refusal | undefined,
  options: TextOptions & { readonly accept?: boolean },
): Outcome {
  const subject = `${sourceOf(definition).file}: ${describeRef(refOf(definition.value))}`;
  if (!result) return { moves: true, text: lines(`${subject} is behind presync already.`) };
  if ('reason' in result) return { moves: false, text: lines(`${subject} cannot move: ${result.reason}.`) };

  const { comparisons, notes } = result;
  const faults = [...new Map(comparisons.flatMap((it) => it.faults).map((it) => [JSON.stringify(it), it])).values()];
  const diffs = comparisons.flatMap(({ changes }) => changes.flatMap(({ diff }) => diff.split('\n')));
  const evidence = formatFindings(faults, options) + lines(...diffs);
  if (faults.some(({ rule }) => rule !== 'fleet.not-followed')) {
    return { moves: false, text: evidence + lines(`${subject} cannot move: it does not build, as shown above.`) };
  }
  const doubts = doubtsAbout(result);
  if (doubts.length > 0 && !options.accept) {
    return {
      moves: false,
      text: evidence + lines(`${subject} is not moved: ${listed(doubts)}. --accept moves it all the same.`),
    };
  }
  const errors = comparisons.flatMap(({ report }) => report.findings.filter(({ severity }) => severity === 'error'));
  const objects = comparisons.reduce((sum, it) => sum + it.objects.length, 0);
  const verdict =
    doubts.length > 0 ? `moves, although ${listed(doubts)}` : `moves with ${counted(objects, 'object')} unchanged`;
  const blocked = `It will not sync until its ${counted(errors.length, 'error')} ${errors.length > 1 ? 'are' : 'is'} fixed, or accepted with "plugin baseline".`;
  const remarks = [...notes, ...(errors.length > 0 ? [blocked] : [])].map((note) => `  ${note}`);
  return {
    moves: true,
    text: evidence + formatFindings(errors, options) + lines(`${subject} ${verdict}.`, ...remarks),
  };
}
