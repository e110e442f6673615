import type { GradedFinding, NotChecked } from '../finding.ts';
import { formatLocation } from '../report.ts';
import { leniencyOf, printable, subjectOf } from './text.ts';

/** What every format says of a finding besides its rule and its place, as lines without control characters. */
export function sentencesOf(finding: GradedFinding): string[] {
  const { message, related, remedy } = finding;
  const [subject, leniency] = [subjectOf(finding), leniencyOf(finding)];
  return [
    subject ? `${subject}: ${message}` : message,
    ...(related ? [`See: ${formatLocation(related)}`] : []),
    ...(leniency ? [`Note: ${leniency}`] : []),
    `Fix: ${remedy}`,
  ].map(printable);
}

export function describeNotChecked(entry: NotChecked): string {
  const subject = subjectOf(entry);
  return printable(subject ? `${subject}: ${entry.reason}` : entry.reason);
}
