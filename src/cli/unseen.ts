import { ruleRecord } from '../report/catalogue/index.ts';
import type { FleetReport } from '../report/fleet-report.ts';
import { fleetTotals } from '../report/fleet-totals.ts';
import { formatFindings } from '../report/formats/text.ts';
import { counted } from '../report/wording.ts';
import { STDERR, wantsColour } from './terminal.ts';

/** For stderr: what a file that is generated from the report cannot cover. `subject` names the file. */
export function describeUnseen(report: FleetReport, subject: string): string {
  const broken = report.findings.filter(({ rule }) => ruleRecord(rule).fixed);
  const lines = [
    ...(broken.length > 0 ? [`${subject} does not cover the above: mend it, and run this again.`] : []),
    ...fleetTotals(report).gaps.map(
      ({ apps, what, mend }) => `${subject} misses all or part of ${counted(apps.length, 'app')}, as ${what}: ${mend}.`,
    ),
  ];
  return formatFindings(broken, { colour: wantsColour(STDERR) }) + lines.map((line) => `${line}\n`).join('');
}
