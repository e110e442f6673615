import type { Finding } from '../../report/finding.ts';
import { fieldToEdit, findingAt } from '../../source/resource.ts';
import type { Balance } from './accounts.ts';
import { amountOf } from './amounts.ts';
import type { Change } from './ledger.ts';
import { type ChangedLine, isRaised, largestBy, perPod, type Share } from './tally.ts';
import {
  arithmetic,
  countLever,
  describeAccount,
  describeLargest,
  describeLevers,
  describeUnseen,
  type Lever,
  measureOf,
  sizeLever,
} from './wording.ts';

interface Rollout {
  /** Everything but the first new pod, once the old pods that may go have gone. */
  readonly used: bigint;
  readonly pod: bigint;
  /** The sum when only the last new pod is still to come. */
  readonly atEnd: bigint;
}

function rolloutOf({ entry, change, steady }: ChangedLine, balance: Balance): Rollout | undefined {
  const { pod: pods, charges } = change.footprint;
  const { key } = balance.cap;
  const { scopes } = balance.account.allowance;
  const pod = amountOf(perPod(charges, scopes), key);
  if (!pods?.pace || pod === 0n) return undefined;
  const old = change.rolls ? amountOf(perPod(entry.old?.charges, scopes), key) : pod;
  const rest = balance.steady - amountOf(steady, key);
  const staying = pods.count.current - pods.pace.unavailable;
  return { used: rest + staying * old, pod, atEnd: staying > 0n ? rest + old + staying * pod : 0n };
}

function strategyLever({ object, resource }: Change): Lever {
  const field = object.kind === 'DaemonSet' ? 'updateStrategy' : 'strategy';
  return { resource, path: object === resource.object ? ['spec', field] : [] };
}

function rolloutRemedy(change: Change, key: string): string {
  const size = sizeLever(change, key);
  const { resource, path } = strategyLever(change);
  const { setting } = resource.origin(path);
  const options = [
    ...(setting && path.length > 0
      ? [`let an old pod go first (maxUnavailable in ${fieldToEdit(resource, path)})`]
      : []),
    ...(size ? [`lower ${describeLevers([size])}`] : []),
    'have the quota raised',
  ];
  return `Make room for one more pod: ${options.join(', or ')}.`;
}

/** A change that does not raise an exceeded resource is never blocked, and may be what brings it back under. */
function relieves(share: Share, { cap, others, tally }: Balance): boolean {
  return others + amountOf(tally.rendered.wanted, cap.key) > cap.limit && !isRaised(share, cap.key);
}

function blockedRollout(line: ChangedLine, share: Share, balance: Balance): Finding | undefined {
  const { account, cap } = balance;
  const rollout = rolloutOf(line, balance);
  if (!rollout || rollout.used + rollout.pod <= cap.limit) return undefined;
  const { change } = line;
  // Nothing in the cluster enforces any other kind of quota, so the rollout would overdraw it for a moment and finish.
  const sticks = account.allowance.kind === 'ResourceQuota';
  const lasts = rollout.used + rollout.pod - balance.tally.passing(cap.key) > cap.limit;
  const outcome = lasts ? 'be stuck' : 'wait for Jobs to finish';
  const subject = change.rolls ? 'This sync starts a rollout that' : 'A rollout';
  const { resource, path } = strategyLever(change);
  return findingAt(resource, path, {
    rule: 'quota.rollout',
    message: `${subject} would ${sticks ? outcome : 'overdraw the quota'}: ${describeAccount(account)} has no ${cap.name} left for the first new pod: ${arithmetic(cap, rollout.used, rollout.pod)}. ${describeLargest(balance.tally, cap.key, 'steady')}`,
    remedy: rolloutRemedy(change, cap.key),
    measure: measureOf(balance, amountOf(share.steady, cap.key) + rollout.pod),
    related: cap.source?.(),
    ...(change.rolls && lasts && !relieves(share, balance) && { circumstance: 'starting' }),
  });
}

function scales({ change }: ChangedLine): boolean {
  const count = change.footprint.pod?.count;
  return count !== undefined && count.most > count.steady;
}

function peakCause(line: ChangedLine, key: string): [cause: string, levers: Lever[]] {
  const { change } = line;
  const { resource, object, footprint } = change;
  if (key === 'count/replicasets.apps' || key === 'count/jobs.batch') {
    const field = object.kind === 'CronJob' ? 'successfulJobsHistoryLimit' : 'revisionHistoryLimit';
    return ['Once history has built up', [{ resource, path: ['spec', field] }]];
  }
  const size = sizeLever(change, key);
  if (!scales(line)) {
    const strategy = strategyLever(change);
    return [
      "At a rollout's full surge",
      [size, resource.origin(strategy.path).setting && strategy].flatMap((it) => it ?? []),
    ];
  }
  const surge = footprint.pod?.pace?.surge ? ", with a rollout's surge" : '';
  return [`At the autoscaler's maximum${surge}`, [countLever(change, 'max'), size].flatMap((it) => it ?? [])];
}

function peakFinding(balance: Balance, share: Share, blocked: ReadonlySet<ChangedLine>): Finding | undefined {
  const { account, cap, tally, peak } = balance;
  const rise = (line: ChangedLine): bigint => amountOf(line.peak, cap.key) - amountOf(line.steady, cap.key);
  // The surge of a rollout that cannot even start is no news.
  const line = largestBy(
    share.lines.filter((it) => rise(it) > 0n && (!blocked.has(it) || scales(it))),
    rise,
  );
  if (peak <= cap.limit || !line) return undefined;
  const requested = amountOf(share.peak, cap.key);
  const [cause, levers] = peakCause(line, cap.key);
  const [lever = { resource: line.change.resource, path: [] }] = levers;
  const stalls =
    account.allowance.kind === 'ResourceQuota' &&
    line.change.rolls &&
    (rolloutOf(line, balance)?.atEnd ?? 0n) > cap.limit;
  return findingAt(lever.resource, lever.path, {
    rule: 'quota.peak',
    message: [
      `${cause}, ${cap.name} is over ${describeAccount(account)}: ${arithmetic(cap, peak - requested, requested)}.`,
      ` ${describeLargest(tally, cap.key, 'peak')}`,
      describeUnseen(line.change, cap.key),
      stalls ? ' The rollout that this sync starts would stall before its last pod.' : '',
    ].join(''),
    remedy: levers.length > 0 ? `Lower ${describeLevers(levers)}, or have the quota raised.` : 'Have the quota raised.',
    measure: measureOf(balance, requested),
    related: cap.source?.(),
  });
}

/** For a quota that the steady state fits: is there room to roll out, and to scale? */
export function* headroomFindings(balances: readonly Balance[], share: Share): Generator<Finding> {
  const blocked = new Set<ChangedLine>();
  for (const line of share.lines.filter(({ change }) => change.footprint.pod?.pace)) {
    const findings = balances.flatMap((balance) => blockedRollout(line, share, balance) ?? []);
    const finding = findings.find(({ circumstance }) => circumstance) ?? findings[0];
    if (!finding) continue;
    blocked.add(line);
    yield finding;
  }
  yield* balances.flatMap((balance) => peakFinding(balance, share, blocked) ?? []);
}
