import { describeRef } from '../../kube/object.ts';
import type { GradedFinding } from '../../report/finding.ts';
import { marginTo } from '../../report/fingerprint.ts';
import { isLower } from '../../report/grade.ts';
import type { FindingChanges } from './comparison.ts';
import { type Key, pair } from './pair.ts';

const subject: Key<GradedFinding> = ({ rule, object, fingerprint, source }) => {
  const about = fingerprint?.appWide ? undefined : fingerprint?.object;
  return [rule, object ? about : source?.file, fingerprint?.field];
};
const valued: Key<GradedFinding> = (it) => [...subject(it), it.fingerprint?.value];

/** None holds a line number, and `app` is absent when there is only one. */
const KEYS: readonly Key<GradedFinding>[] = [
  (it) => [...valued(it), it.message, it.severity, it.app],
  (it) => [...valued(it), it.app],
  (it) => [...subject(it), it.app],
  (it) => [it.rule, it.object && describeRef(it.object), it.message, it.severity],
  valued,
  subject,
];

function isWorse({ fingerprint: now, severity }: GradedFinding, earlier: GradedFinding): boolean {
  if (isLower(earlier.severity, severity)) return true;
  return now !== undefined && marginTo(earlier.fingerprint?.value ?? now.value, now) === undefined;
}

function fateOf(finding: GradedFinding, earlier: GradedFinding | undefined): keyof FindingChanges {
  if (!earlier || isWorse(finding, earlier)) return 'new';
  return earlier.severity === finding.severity && earlier.message === finding.message ? 'unchanged' : 'changed';
}

/** `unjudged` names the apps that `head` could not judge whole, whose findings are out of sight rather than fixed. */
export function compareFindings(
  base: readonly GradedFinding[],
  head: readonly GradedFinding[],
  unjudged: ReadonlySet<string>,
): FindingChanges {
  const pairs = pair(base, head, KEYS);
  const remaining = new Set(pairs.values());
  const isHidden = ({ app }: GradedFinding): boolean => (app === undefined ? unjudged.size > 0 : unjudged.has(app));
  const having = (fate: keyof FindingChanges): GradedFinding[] =>
    head.filter((it) => fateOf(it, pairs.get(it)) === fate);
  return {
    new: having('new'),
    changed: having('changed'),
    fixed: base.filter((it) => !remaining.has(it) && !isHidden(it)),
    unchanged: having('unchanged'),
  };
}
