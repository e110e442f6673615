import { isClaimKey, isPodKey } from '../../api/quota-keys.ts';
import { describeObject } from '../../kube/object.ts';
import type { Finding, NotChecked } from '../../report/finding.ts';
import type { UsageRow } from '../../report/usage.ts';
import { findingAt } from '../../source/resource.ts';
import type { App, Outcome } from '../rule.ts';
import { uncheckedByNamespace } from '../unchecked.ts';
import { uncheckedFor } from '../unseen.ts';
import type { Account, Balance, ClusterAccounts } from './accounts.ts';
import type { Cap } from './allowances.ts';
import { amountOf, formatAmount } from './amounts.ts';
import { WORKLOADS } from './charge.ts';
import { headroomFindings } from './headroom.ts';
import { isAdded, mayBeAdded } from './pending.ts';
import { type ChangedLine, isRaised, largestBy, type Share, type Tally } from './tally.ts';
import {
  arithmetic,
  describeAccount,
  describeLargest,
  describeLevers,
  describeUnseen,
  leversOf,
  measureOf,
} from './wording.ts';

function balanceOf(account: Account, tally: Tally, cap: Cap, missingState: string | undefined): Balance {
  const others = tally.usedByOthers(cap.key, cap.used);
  return {
    account,
    tally,
    cap,
    others,
    steady: others + amountOf(tally.rendered.steady, cap.key),
    peak: others + amountOf(tally.rendered.peak, cap.key),
    unknown: tally.gap(cap.key, cap.used !== undefined)?.reason ?? missingState,
  };
}

function rowOf({ account, cap, others, steady, peak, unknown }: Balance, prefix = ''): UsageRow {
  const { allowance, namespace, app } = account;
  const [first] = account.apps.keys();
  const format = (amount: bigint): string => formatAmount(cap.key, amount);
  return {
    quota: allowance.name,
    kind: allowance.kind,
    scope: allowance.scope,
    ...(first?.cluster && { cluster: first.cluster }),
    ...(namespace && { namespace }),
    ...(app && { app: app.name }),
    resource: prefix + cap.name,
    used: format(others),
    requested: format(steady - others),
    total: format(steady),
    peak: format(prefix ? steady : peak),
    limit: format(cap.limit),
    exceeded: steady > cap.limit,
    complete: unknown === undefined,
  };
}

function notChecked({ account: { allowance }, cap }: Balance, { lines }: Share, reason: string): NotChecked[] {
  const [first] = lines;
  const objects = lines.map(({ change }) => change.object);
  const text = `${allowance.kind} ${allowance.name}: ${reason}.`;
  return first ? uncheckedByNamespace(first.change.app, cap.rule, objects, () => text) : [];
}

function remedyFor(line: ChangedLine, { account, cap }: Balance): string {
  const levers = leversOf(line, cap.key);
  const quota = `${account.allowance.kind} ${account.allowance.name}`;
  const own = levers.length > 0 ? `Lower ${describeLevers(levers)}` : 'Remove it or another contributor';
  return `${own}${cap.key === WORKLOADS ? ', scale one to zero' : ''}, or ask the owner of ${quota} to raise it.`;
}

function exceeded(balance: Balance, share: Share, line: ChangedLine): Finding {
  const { account, cap, tally } = balance;
  const [lever = { resource: line.change.resource, path: [] }] = leversOf(line, cap.key);
  const requested = amountOf(share.steady, cap.key);
  const assumed = cap.used !== undefined && line.change.namesake === 'unknown';
  return findingAt(lever.resource, lever.path, {
    rule: cap.rule,
    message: [
      `Over ${describeAccount(account)} on ${cap.name}: ${arithmetic(cap, balance.steady - requested, requested)}.`,
      ` ${describeLargest(tally, cap.key, 'steady')}`,
      describeUnseen(line.change, cap.key),
      assumed ? ` State does not list the ${line.change.object.kind}s here, so this one is taken to be new.` : '',
    ].join(''),
    remedy: remedyFor(line, balance),
    measure: measureOf(balance, requested),
    related: cap.source?.(),
  });
}

/** A live count may or may not include objects of a kind that state does not list. */
function hingesOnUnlisted({ cap }: Balance, share: Share): boolean {
  if (cap.used === undefined || isPodKey(cap.key) || isClaimKey(cap.key) || !cap.key.startsWith('count/')) return false;
  const unlisted = share.lines.filter(({ change }) => change.namesake === 'unknown');
  const doubtful = unlisted.reduce((sum, line) => sum + amountOf(line.steady, cap.key), 0n);
  return doubtful > 0n && doubtful <= cap.used;
}

function judgeCap(balance: Balance, share: Share): Outcome[] {
  const { cap, steady, unknown } = balance;
  const { key } = cap;
  const ownGap = share.lines.flatMap(({ entry }) => entry.gaps).find((gap) => gap.affects(key));
  const raises = isRaised(share, key);
  const line = largestBy(share.lines, (it) => amountOf(it.current, key) - amountOf(it.wanted, key));
  if (raises && line && steady > cap.limit) {
    if (!hingesOnUnlisted(balance, share)) return [exceeded(balance, share, line)];
    return notChecked(
      balance,
      share,
      `it is unknown whether the used ${cap.name} include this app's; add them to state`,
    );
  }
  const reason = ownGap?.reason ?? (raises ? unknown : undefined);
  return reason === undefined ? [] : notChecked(balance, share, reason);
}

function judgePendingCap(balance: Balance, app: App, all: Tally): Outcome[] {
  const { account, cap, tally, steady, unknown } = balance;
  const asks = (line: ChangedLine): boolean => amountOf(line.steady, cap.key) > 0n;
  const added = (tally.shareOf(app)?.lines ?? []).filter((line) => isAdded(line.entry) && asks(line));
  const line = largestBy(added, (it) => amountOf(it.steady, cap.key));
  if (line && steady > cap.limit) {
    const requested = added.reduce((sum, it) => sum + amountOf(it.steady, cap.key), 0n);
    const levers = leversOf(line, cap.key);
    const [lever = { resource: line.change.resource, path: [] }] = levers;
    const alone = requested > cap.limit;
    const lower = levers.length > 0 ? `lower ${describeLevers(levers)}` : 'add fewer workloads in one sync';
    const finding = findingAt(lever.resource, lever.path, {
      rule: cap.rule,
      message: `Over ${describeAccount(account)} on pending ${cap.name}: ${arithmetic(cap, steady - requested, requested)}. ${describeLargest(tally, cap.key, 'steady')}`,
      remedy: alone
        ? `Waiting will not help: ${lower}, or have the limit raised.`
        : `Sync again once the others have a ready pod, or ${lower}.`,
      related: cap.source?.(),
      ...(!alone && { transient: true }),
    });
    return [finding];
  }
  const share = all.shareOf(app);
  const mayAdd = line || share?.lines.some((it) => mayBeAdded(it.entry) && asks(it));
  return share && mayAdd && unknown ? notChecked(balance, share, unknown) : [];
}

function* judgeApp(app: App, balances: readonly Balance[]): Generator<Outcome> {
  const share = balances[0]?.tally.shareOf(app);
  if (!share) return;
  for (const balance of balances) yield* judgeCap(balance, share);
  if (balances.every(({ steady, cap }) => steady <= cap.limit)) yield* headroomFindings(balances, share);
}

/** The rows of the usage table for one account, and its verdict on each app that is held to it. */
export function* judgeAccount(account: Account, cluster: ClusterAccounts): Generator<readonly [App, Outcome]> {
  const { caps, pendingCaps } = account.allowance;
  const all = cluster.tally(account, 'all');
  const unseen = [...account.apps].flatMap(([app, namespaces]) =>
    app.unseen.filter(({ namespace }) => namespaces.includes(namespace)).map((chart) => ({ app, chart })),
  );
  const hidden = unseen[0] && `the chart of ${describeObject(unseen[0].chart.resource.object)} was not seen`;
  const balances = caps.map((cap) => {
    const isWhole = account.app || cap.used !== undefined;
    return balanceOf(account, all, cap, (isWhole ? undefined : cluster.missingState(account, cap.key)) ?? hidden);
  });
  const pending = pendingCaps.map((cap) => {
    const missing = cluster.missingState(account, WORKLOADS) ?? all.unobserved() ?? hidden;
    return balanceOf(account, cluster.tally(account, 'pending'), cap, missing);
  });
  const rows = [...balances.map((it) => rowOf(it)), ...pending.map((it) => rowOf(it, 'pending.'))];
  for (const { app, chart } of unseen) {
    for (const rule of new Set([...caps, ...pendingCaps].map((cap) => cap.rule)))
      yield [app, uncheckedFor(chart, rule)];
  }
  for (const app of account.apps.keys()) {
    for (const usage of rows.splice(0)) yield [app, { usage }];
    for (const outcome of judgeApp(app, balances)) yield [app, outcome];
    for (const outcome of pending.flatMap((balance) => judgePendingCap(balance, app, all))) yield [app, outcome];
  }
}
