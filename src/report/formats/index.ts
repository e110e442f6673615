import { describeApps, type FleetReport } from '../fleet-report.ts';
import { formatGithub } from './github.ts';
import { formatHtml } from './html/index.ts';
import { formatJson } from './json.ts';
import { formatJunit } from './junit.ts';
import { formatMarkdown } from './markdown.ts';
import { formatSarif } from './sarif.ts';
import { formatText, type TextOptions } from './text.ts';

function formatFleetText(report: FleetReport, options: TextOptions): string {
  const apps = describeApps(report);
  // A persona that covers a namespace has a status in each of its apps.
  const distinct = new Map(report.personas.map((it) => [[it.namespace, it.name, it.phase, it.health].join(), it]));
  return formatText({ ...report, personas: [...distinct.values()] }, options) + (apps ? `${apps}\n` : '');
}

export const REPORT_FORMATS = {
  text: formatFleetText,
  json: formatJson,
  sarif: formatSarif,
  junit: formatJunit,
  github: formatGithub,
  html: formatHtml,
  markdown: formatMarkdown,
} satisfies Record<string, (report: FleetReport, options: TextOptions) => string>;

export type ReportFormat = keyof typeof REPORT_FORMATS;
