import { compareText } from '../../../kube/json.ts';
import { findRule } from '../../catalogue/index.ts';
import type { CheckedApp } from '../../fleet-report.ts';
import { groupBy } from '../../fleet-totals.ts';
import { STATUSES } from './browser/data.ts';
import { linkTo, number, type Section, table } from './parts.ts';
import type { FindingRow } from './rows.ts';
import { type Html, html } from './template.ts';

type Group = readonly [name: string, rows: readonly FindingRow[]];

/** More errors first, then more warnings, and so on. */
function worstFirst(groups: Iterable<Group>): Group[] {
  const tallied = [...groups].map((group) => {
    const byStatus = groupBy(group[1], ({ status }) => status);
    return { group, counts: STATUSES.map((status) => byStatus.get(status)?.length ?? 0) };
  });
  return tallied
    .sort(
      (a, b) =>
        b.counts.map((count, at) => count - (a.counts[at] ?? 0)).find(Boolean) ?? compareText(a.group[0], b.group[0]),
    )
    .map(({ group }) => group);
}

function headingOf(rule: string): Html {
  const [family, ...rest] = rule.split('.');
  return linkTo(
    { rule },
    html`<span title="${findRule(rule)?.reason}"><span class="muted">${family}.</span><br>${rest.join('.')}</span>`,
  );
}

function coverageOf({ status, reason }: CheckedApp): Html | false {
  return (
    status !== 'checked' && html` <span class="pill ${status}" title="${reason}">${status.replace('-', ' ')}</span>`
  );
}

export function matrixSection(apps: readonly CheckedApp[], all: readonly FindingRow[]): Section | undefined {
  if (apps.length < 2) return undefined;
  const rows = all.filter(({ app, status }) => app && status !== 'info');
  const rules = worstFirst(groupBy(rows, ({ rule }) => rule)).map(([rule]) => rule);
  const [byApp, namesakes] = [groupBy(rows, ({ app }) => app), groupBy(apps, ({ name }) => name)];
  const lines = worstFirst([...namesakes.keys()].map((name) => [name, byApp.get(name) ?? []])).map(([app, own]) => {
    const byRule = groupBy(own, ({ rule }) => rule);
    const cells = rules.map((rule) => {
      const [worst, ...others] = byRule.get(rule) ?? [];
      if (!worst) return html`<td></td>`;
      const count = html`<span title="worst: ${worst.status}">${number(others.length + 1)}</span>`;
      return html`<td class="${worst.status}">${linkTo({ app, rule }, count)}</td>`;
    });
    const gap = namesakes.get(app)?.map(coverageOf).find(Boolean);
    return html`<tr><th scope="row">${linkTo({ app }, app)}${gap}</th>${cells}</tr>`;
  });
  return {
    id: 'apps',
    title: 'Apps and rules',
    lead: html`Findings of each app, by the worst among them: <span class="pill error">error</span>
      <span class="pill warning">warning</span> <span class="pill baseline">waived or in the baseline</span>`,
    body: table(['App', ...rules.map(headingOf)], lines),
  };
}
