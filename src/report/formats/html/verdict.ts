import type { FleetReport } from '../../fleet-report.ts';
import { fleetTotals } from '../../fleet-totals.ts';
import { counted } from '../../wording.ts';
import type { Status } from './browser/data.ts';
import { linkTo, number } from './parts.ts';
import type { FindingRow } from './rows.ts';
import { type Html, html } from './template.ts';

const FIGURES: readonly (readonly [Status, string])[] = [
  ['error', 'Errors'],
  ['warning', 'Warnings'],
  ['waived', 'Waived'],
  ['baseline', 'In the baseline'],
];

const COVERAGE = { checked: 'checked', partial: 'checked in part', 'not-followed': 'not followed' } as const;

function verdictCard({ ok, apps, findings, notChecked }: FleetReport, rows: readonly FindingRow[]): Html {
  const failed = apps.filter((app) => !app.ok).length;
  const advisory = findings.filter((it) => it.advisory).length;
  const unchecked = new Set(notChecked.map(({ rule }) => rule)).size;
  const figures = FIGURES.map(([status, label]) => {
    const count = rows.filter((row) => row.status === status).length;
    return html`<span class="${count > 0 ? status : 'info'}">${linkTo({ status }, html`<b>${number(count)}</b>${label}`)}</span>`;
  });
  return html`<div class="card verdict ${ok ? 'good' : 'error'}">
    <h1>${ok ? 'Passed' : 'Failed'}</h1>
    <p>${failed > 0 ? `Errors in ${number(failed)} of ${counted(apps.length, 'app')}.` : `No error in ${counted(apps.length, 'app')}.`}
    ${!ok && failed === 0 && 'The errors are in what they share.'}
    ${advisory > 0 && `${counted(advisory, 'warning')} will fail once policy is enforced.`}</p>
    <div class="figures">${figures}
    ${unchecked > 0 && html`<span class="info"><a href="#unchecked"><b>${unchecked}</b>${unchecked === 1 ? 'Rule' : 'Rules'} not checked</a></span>`}</div>
    </div>`;
}

function coverageCard(report: FleetReport): Html {
  const { apps, objects, workloads, gaps } = fleetTotals(report);
  const shares = (['checked', 'partial', 'not-followed'] as const).filter((status) => apps[status] > 0);
  const guarded = report.apps.filter((app) => app.guarded).length;
  const hosted = report.apps.filter((app) => app.host).length;
  return html`<div class="card coverage">
    <h2>Coverage</h2>
    <p class="muted">${number(objects)} objects and ${number(workloads)} workloads.
    ${hosted > 0 && `${number(guarded)} of ${counted(hosted, 'app')} sync through presync.`}</p>
    <div class="stack" aria-hidden="true">${shares.map((status) => html`<i class="${status}" style="flex:${apps[status]}"></i>`)}</div>
    <p>${shares.map((status) => html`<span class="pill ${status}">${number(apps[status])} ${COVERAGE[status]}</span> `)}</p>
    <ul>${gaps.map(({ apps: some, what, mend }) => html`<li>${counted(some.length, 'app')}: ${what}<span class="muted">; ${mend}.</span></li>`)}</ul>
    </div>`;
}

export function verdictOf(report: FleetReport, rows: readonly FindingRow[]): Html {
  return html`<section id="verdict" aria-label="Verdict">${verdictCard(report, rows)}${coverageCard(report)}</section>`;
}
