import { isClaimKey, isPodKey } from '../../api/quota-keys.ts';
import { type Path, valueAt } from '../../kube/json.ts';
import { describeRef } from '../../kube/object.ts';
import type { Measure } from '../../report/finding.ts';
import { listed } from '../../report/wording.ts';
import { fieldToEdit, type Resource } from '../../source/resource.ts';
import type { Account, Balance } from './accounts.ts';
import type { Cap } from './allowances.ts';
import { amountOf, formatAmount } from './amounts.ts';
import { claimTemplatesOf } from './claims.ts';
import type { Change, LedgerEntry } from './ledger.ts';
import { fieldOf, type Side, type SizedContainer } from './pod.ts';
import { type ChangedLine, type Line, largestBy, perPod, type Tally, type UsageLevel } from './tally.ts';

/** A field that a user can change, in a resource of the app. */
export interface Lever {
  readonly resource: Resource;
  readonly path: Path;
}

/** `ResourceQuota compute in namespace shop`. */
export function describeAccount({ allowance, namespace, app }: Account): string {
  const name = `${allowance.kind} ${allowance.name}`;
  if (namespace) return `${name} in namespace ${namespace}`;
  return app ? `${name} for app ${app.name}` : `${allowance.scope} ${name}`;
}

/** The app's own share: what others use differs between CI and a host, and is not this app's doing. */
export function measureOf({ account, cap }: Balance, requested: bigint): Measure {
  const of = [account.allowance.kind, account.allowance.name, account.namespace, cap.name].filter(Boolean).join('/');
  return { of, amount: formatAmount(cap.key, requested), limit: 0, appWide: true };
}

export function arithmetic({ key, limit }: Cap, used: bigint, requested: bigint): string {
  const show = (amount: bigint): string => formatAmount(key, amount);
  const sum = used + requested;
  return `used ${show(used)} + requested ${show(requested)} = ${show(sum)}, limit ${show(limit)}, excess ${show(sum - limit)}`;
}

function podsAt({ change, old }: LedgerEntry, level: UsageLevel): bigint | undefined {
  const charge = (change?.footprint ?? old)?.charges.find(({ per }) => per === 'pod');
  if (!change) return charge?.count.current;
  return level === 'peak' ? charge?.count.most : charge?.count.steady;
}

function describeLine(line: Line, key: string, level: UsageLevel): string {
  const { entry } = line;
  const amount = amountOf(line[level], key);
  const [pods, each] = [
    podsAt(entry, level) ?? 0n,
    amountOf(perPod((entry.change?.footprint ?? entry.old)?.charges, []), key),
  ];
  const isProduct = pods > 1n && pods * each === amount && key.includes('.');
  return `${describeRef(entry.ref)} ${formatAmount(key, amount)}${isProduct ? ` (${pods} x ${formatAmount(key, each)})` : ''}`;
}

export function describeLargest(tally: Tally, key: string, level: UsageLevel): string {
  return `Largest: ${tally
    .largest(key, level)
    .map((line) => describeLine(line, key, level))
    .join(', ')}.`;
}

function sideOf(key: string): [Side, string] | undefined {
  const [, side, resource] = (isPodKey(key) && /^(requests|limits)\.(.*)$/.exec(key)) || [];
  return resource ? [side as Side, resource] : undefined;
}

/** The field that decides the size of one pod or claim. */
export function sizeLever({ object, resource, footprint }: Change, key: string): Lever | undefined {
  if (object !== resource.object) return undefined;
  const [claim] = isClaimKey(key) && key.endsWith('requests.storage') ? claimTemplatesOf(object) : [];
  if (claim) return { resource, path: [...claim.path, 'spec', 'resources', 'requests', 'storage'] };
  const [side, name] = sideOf(key) ?? [];
  const pod = footprint.pod?.sized;
  if (!pod || !side || !name) return undefined;
  const written = pod.containers.filter(({ path }) => path);
  const isFloor = (it: SizedContainer): boolean =>
    !it.path && amountOf(it[side], name) >= amountOf(pod.total[side], name);
  // Nothing in the manifest takes the pod below its injected init container.
  if (!pod.podLevel[side].has(name) && pod.containers.some(isFloor)) return undefined;
  const container = pod.podLevel[side].has(name) ? undefined : largestBy(written, (it) => amountOf(it[side], name));
  // A request that is left out follows the limit.
  const isSet = (it: Side): boolean => valueAt(object, ...fieldOf(pod, container, it, name)) !== undefined;
  return { resource, path: fieldOf(pod, container, !isSet(side) && isSet('limits') ? 'limits' : side, name) };
}

/** The field that decides the number of pods, if there is more than one. */
export function countLever({ object, resource, scaler, footprint }: Change, bound: 'min' | 'max'): Lever | undefined {
  if ((footprint.pod?.count[bound === 'min' ? 'steady' : 'most'] ?? 0n) < 2n) return undefined;
  if (scaler) return { resource: scaler.resource, path: scaler[bound].path };
  const paths = [
    ['spec', 'replicas'],
    ['spec', 'parallelism'],
    ['spec', 'jobTemplate', 'spec', 'parallelism'],
  ];
  const path = paths.find((it) => valueAt(object, ...it) !== undefined);
  return path && { resource, path };
}

/** The fields that made a line grow, the likeliest cause first. */
export function leversOf({ entry, change }: ChangedLine, key: string): Lever[] {
  const perPodNow = amountOf(perPod(change.footprint.charges, []), key);
  const isSameSize = perPodNow > 0n && perPodNow <= amountOf(perPod(entry.old?.charges, []), key);
  const size = sizeLever(change, key);
  const count = isPodKey(key) || isClaimKey(key) ? countLever(change, 'min') : undefined;
  return (isSameSize ? [count, size] : [size, count]).filter((lever) => lever !== undefined);
}

export function describeLevers(levers: readonly Lever[]): string {
  return listed(
    levers.map(({ resource, path }) => fieldToEdit(resource, path)),
    'or',
  );
}

/** Says so when the pod is larger than its manifest shows. */
export function describeUnseen({ footprint }: Change, key: string): string {
  const [side, name] = sideOf(key) ?? [];
  if (!side || !name) return '';
  const notes = (footprint.pod?.sized.containers ?? []).flatMap((container) => {
    const amount = amountOf(container[side], name);
    if (amount === 0n || (container.path && container.own[side].has(name))) return [];
    const how = container.path ? `a LimitRange gives ${container.name}` : `a webhook injects ${container.name} with`;
    return `${how} ${formatAmount(name, amount)}`;
  });
  return notes.length > 0 ? ` In each pod, ${listed(notes)}.` : '';
}
