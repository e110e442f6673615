import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { FleetReport } from '../../fleet-report.ts';
import { summarise } from '../../report.ts';
import { baselineSection, uncheckedSection, waiverSection } from './exceptions.ts';
import { findingsSection } from './findings.ts';
import { matrixSection } from './matrix.ts';
import type { Section } from './parts.ts';
import { quotaSection } from './quotas.ts';
import { pack, rowsOf } from './rows.ts';
import { type Html, html } from './template.ts';
import { verdictOf } from './verdict.ts';

/** What the build has made of `browser/`. */
function built(name: string): Html {
  return { markup: readFileSync(createRequire(import.meta.url).resolve(`#html/${name}`), 'utf8') };
}

function sectionOf({ id, title, lead, body }: Section): Html {
  return html`<section id="${id}" tabindex="-1" aria-label="${title}"><h2>${title}</h2>
    ${lead && html`<p class="muted">${lead}</p>`}${body}</section>`;
}

/** One file that needs no network, and whose own policy forbids it to use one. */
export function formatHtml(report: FleetReport): string {
  const rows = rowsOf(report);
  const sections = [
    quotaSection(report.usage),
    matrixSection(report.apps, rows),
    waiverSection(report),
    baselineSection(rows),
    uncheckedSection(report),
    findingsSection(rows),
  ].filter((section) => section !== undefined);
  const script = built('script.js');
  const hash = createHash('sha256').update(script.markup).digest('base64');
  const { source, digest } = report.policy;
  return html`<!doctype html>
    <html lang="en"><head><meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${hash}'">
    <title>presync: ${report.ok ? 'passed' : 'failed'}, ${summarise(report)}</title>
    <style>${built('style.css')}</style></head><body>
    <header><nav aria-label="Sections"><b>presync</b><a href="#verdict">Verdict</a>
    ${sections.map(({ id, title }) => html`<a href="#${id}">${title}</a>`)}</nav></header>
    <main>${verdictOf(report, rows)}${sections.map(sectionOf)}</main>
    <footer class="muted">presync ${report.tool}, under ${source === 'none' ? 'no policy' : `${source} policy ${digest}`}</footer>
    <script id="data" type="application/json">${{ markup: pack(rows) }}</script>
    <script>${script}</script></body></html>
    `.markup;
}
