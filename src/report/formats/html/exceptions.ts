import { compareText } from '../../../kube/json.ts';
import { parseTime } from '../../../kube/time.ts';
import type { FleetReport } from '../../fleet-report.ts';
import { groupBy } from '../../fleet-totals.ts';
import { listed } from '../../wording.ts';
import { describeNotChecked } from '../sentences.ts';
import { linkTo, number, type Section, table } from './parts.ts';
import type { FindingRow } from './rows.ts';
import { html } from './template.ts';

// What was let through without passing: waived, in the baseline, or not checked.

const MOST_NAMED = 3;

function some(names: readonly (string | undefined)[]): string {
  const distinct = [...new Set(names.flatMap((name) => name || []))];
  const more = distinct.length > MOST_NAMED ? [`${distinct.length - MOST_NAMED} more`] : [];
  return listed([...distinct.slice(0, MOST_NAMED), ...more]);
}

function largestFirst<T>(groups: ReadonlyMap<string, readonly T[]>): (readonly [string, readonly T[]])[] {
  return [...groups].sort(([a, ofA], [b, ofB]) => ofB.length - ofA.length || compareText(a, b));
}

export function waiverSection({ findings }: FleetReport): Section | undefined {
  const waived = findings.flatMap(({ waiver, rule, app, object }) =>
    waiver ? { ...waiver, rule, subject: app ?? object?.name, ends: parseTime(waiver.expires) ?? 0 } : [],
  );
  if (waived.length === 0) return undefined;
  const groups = groupBy(
    waived.sort((a, b) => a.ends - b.ends),
    (it) => JSON.stringify([it.expires, it.owner, it.reason, it.rule]),
  );
  const lines = [...groups.values()].flatMap((alike) => {
    if (!alike[0]) return [];
    const { expires, ends, owner, reason, rule } = alike[0];
    return html`<tr><th scope="row">${expires} <time datetime="${new Date(ends).toISOString()}"></time></th>
      <td><code>${rule}</code></td><td>${some(alike.map(({ subject }) => subject))}</td><td>${owner}</td><td>${reason}</td>
      <td class="n">${linkTo({ status: 'waived', rule, q: expires }, number(alike.length))}</td></tr>`;
  });
  const body = table(['Ends', 'Rule', 'For', 'Owner', 'Reason', '#Findings'], lines);
  return { id: 'waivers', title: 'Waivers', lead: 'Their findings count again on the day that they end.', body };
}

export function baselineSection(rows: readonly FindingRow[]): Section | undefined {
  const accepted = rows.filter(({ status }) => status === 'baseline');
  if (accepted.length === 0) return undefined;
  const lines = largestFirst(groupBy(accepted, ({ namespace }) => namespace)).map(([namespace, own]) => {
    const rules = largestFirst(groupBy(own, ({ rule }) => rule)).map(
      ([rule, alike]) => `${rule} (${number(alike.length)})`,
    );
    return html`<tr><th scope="row">${namespace || 'none'}</th><td>${some(own.map(({ app }) => app))}</td><td>${some(rules)}</td>
      <td class="n">${linkTo({ status: 'baseline', namespace }, number(own.length))}</td></tr>`;
  });
  const body = table(['Namespace', 'Apps', 'Rules', '#Findings'], lines);
  return {
    id: 'baseline',
    title: 'Baseline',
    lead: 'Old errors that are accepted for as long as they get no worse.',
    body,
  };
}

export function uncheckedSection({ notChecked }: FleetReport): Section | undefined {
  if (notChecked.length === 0) return undefined;
  const lines = largestFirst(groupBy(notChecked, ({ rule }) => rule)).map(
    ([
      rule,
      alike,
    ]) => html`<tr><th scope="row"><code>${rule}</code></th><td>${alike.slice(0, 1).map(describeNotChecked)}</td>
      <td class="n">${number(alike.length)}</td></tr>`,
  );
  const body = table(['Rule', 'For instance', '#Times'], lines);
  return {
    id: 'unchecked',
    title: 'Not checked',
    lead: 'These rules lacked their facts, so they neither passed nor failed.',
    body,
  };
}
