import { quantityOf } from '../../../kube/quantity.ts';
import { groupBy } from '../../fleet-totals.ts';
import type { UsageRow } from '../../usage.ts';
import { type Section, showAll } from './parts.ts';
import { type Html, html } from './template.ts';

const CARDS_AT_FIRST = 6;
const SHARED_FIRST: readonly UsageRow['scope'][] = ['domain', 'team', 'namespace', 'app'];

const amountOf = (text: string): number => Number(quantityOf(text)?.nanos ?? 0n);
const fullnessOf = ({ total, limit }: UsageRow): number => amountOf(total) / Math.max(amountOf(limit), 1);

function barOf(row: UsageRow): Html {
  const [used = 0, total = 0, peak = 0, limit = 0] = [row.used, row.total, row.peak, row.limit].map(amountOf);
  const share = (amount: number): string =>
    `${((100 * Math.max(0, amount)) / Math.max(limit, peak, total, 1)).toFixed(1)}%`;
  const [tone, remark] = row.exceeded ? ['error', 'over the limit'] : ['warning', peak > limit && 'over at its peak'];
  const left = limit > 0 && `${Math.floor(100 * (1 - total / limit))}% free`;
  return html`<div class="${remark && tone}">
    <div class="amounts"><span><code>${row.resource}</code> ${!row.complete && '\u2265'}${row.total} of ${row.limit}</span>
    <b>${remark || left}</b></div>
    <div class="bar" role="img" aria-label="Used ${row.used}, requested ${row.requested}, peak ${row.peak}, limit ${row.limit}"
    title="Used ${row.used}, requested ${row.requested}, peak ${row.peak}, limit ${row.limit}"><i class="used" style="width:${share(used)}"></i><i
    class="requested" style="width:${share(total - used)}"></i><i class="peak" style="width:${share(peak - total)}"></i><i
    class="limit" style="left:${share(limit)}"></i></div></div>`;
}

interface Account {
  readonly first: UsageRow;
  readonly rows: readonly UsageRow[];
  readonly fullness: number;
}

function cardOf({ first: { scope, app, namespace, quota, kind, cluster }, rows }: Account): Html {
  const subject = app ?? namespace ?? quota;
  const details = [scope, cluster && `in ${cluster}`, subject !== quota && `(${kind} ${quota})`]
    .filter(Boolean)
    .join(' ');
  return html`<div class="card"><h3>${subject} <span class="muted">${details}</span></h3>${rows.map(barOf)}</div>`;
}

/** What is over its limit comes first, then teams, and then the fullest. */
export function quotaSection(usage: readonly UsageRow[]): Section | undefined {
  if (usage.length === 0) return undefined;
  const groups = groupBy(usage, (it) => JSON.stringify([it.kind, it.quota, it.cluster, it.namespace, it.app]));
  const accounts = [...groups.values()].flatMap((rows): Account | [] =>
    rows[0] ? { first: rows[0], rows, fullness: Math.max(...rows.map(fullnessOf)) } : [],
  );
  const rank = ({ first, fullness }: Account): number => (fullness > 1 ? -1 : SHARED_FIRST.indexOf(first.scope));
  const cards = accounts.sort((a, b) => rank(a) - rank(b) || b.fullness - a.fullness).map(cardOf);
  return {
    id: 'quotas',
    title: 'Quota headroom',
    lead: html`<span class="legend"><i class="used"></i>used outside these apps<i class="requested"></i>requested by them<i
      class="peak"></i>peak, with autoscalers and a rollout<i class="limit"></i>limit</span>
      ${usage.some(({ complete }) => !complete) && html`&emsp;&ge; facts are missing, so it may be more`}`,
    body: html`<div class="quotas">${cards.slice(0, CARDS_AT_FIRST)}<div class="rest" hidden>${cards.slice(CARDS_AT_FIRST)}</div></div>
      ${showAll(cards.length, CARDS_AT_FIRST)}`,
  };
}
