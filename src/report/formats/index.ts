import type { FleetReport } from '../fleet-report.ts';
import { formatFleetText } from './fleet-text.ts';
import { formatGithub } from './github.ts';
import { formatHtml } from './html/index.ts';
import { formatJson } from './json.ts';
import { formatJunit } from './junit.ts';
import { formatMarkdown } from './markdown.ts';
import { formatSarif } from './sarif.ts';
import type { TextOptions } from './text.ts';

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
