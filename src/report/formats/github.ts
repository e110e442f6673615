import type { GradedFinding } from '../finding.ts';
import type { Report } from '../report.ts';
import { describeNotChecked, sentencesOf } from './sentences.ts';
import { formatVerdict, withoutControls } from './text.ts';

const COMMANDS = { error: 'error', warning: 'warning', info: 'notice' } as const;

function command(
  name: string,
  properties: Readonly<Record<string, string | number | undefined>>,
  text: string,
): string {
  const pairs = Object.entries(properties).flatMap(([key, value]) =>
    value === undefined ? [] : [`${key}=${withoutControls(String(value)).replace(/[%:,]/g, encodeURIComponent)}`],
  );
  return `::${name} ${pairs.join(',')}::${text.replace(/[%\n]/g, encodeURIComponent)}\n`;
}

function annotation(finding: GradedFinding): string {
  const { severity, source, rule } = finding;
  const properties = { file: source?.file, line: source?.line, col: source?.column, title: rule };
  return command(COMMANDS[severity], properties, sentencesOf(finding).join('\n'));
}

/** Workflow commands of GitHub Actions. Users' text is only ever inside one, so it cannot start another. */
export function formatGithub(report: Report): string {
  // GitHub shows ten notices a step, so each rule gets one.
  const unchecked = new Map(report.notChecked.toReversed().map((entry) => [entry.rule, entry]));
  const notices = [...unchecked.values()].map((entry) =>
    command('notice', { title: `${entry.rule} was not checked` }, describeNotChecked(entry)),
  );
  return [...report.findings.map(annotation), ...notices, formatVerdict(report)].join('');
}
