import { formatPath, objectAt } from '../../kube/json.ts';
import { replay } from '../../kube/unknown-reads.ts';
import { podOf } from '../../kube/workload.ts';
import type { RuleId } from '../../report/catalogue/index.ts';
import type { Finding } from '../../report/finding.ts';
import { listed } from '../../report/wording.ts';
import { fieldToEdit, findingAt } from '../../source/resource.ts';
import type { Allowance } from './allowances.ts';
import type { Footprint } from './charge.ts';
import { type ClaimTemplate, claimTemplatesOf } from './claims.ts';
import { inconsistencies } from './consistency.ts';
import type { Change, LedgerEntry } from './ledger.ts';
import { claimBoundRefusals, contestedDefaults, podBoundRefusals, type Refusal } from './limit-range.ts';
import { describeContainer, fieldOf, hasPodLevelResources, SIDES, sizePod } from './pod.ts';
import { awaitsDefaults, refused, sentence } from './refusal.ts';
import { isInScope } from './scopes.ts';
import { isRaised, lineOf } from './tally.ts';

type Pod = NonNullable<Footprint['pod']>;

function distinct(refusals: readonly Refusal[]): Refusal[] {
  return [...new Map(refusals.map((it) => [`${formatPath(it.path)} ${it.message}`, it])).values()];
}

function* limitRangeFindings(change: Change, { sized }: Pod): Generator<Finding> {
  const { limits } = change.site;
  const found = inconsistencies(sized);
  const own = new Set(found.length === 0 ? [] : inconsistencies(sizePod(sized.template)).map(({ message }) => message));
  for (const refusal of found) {
    if (!own.has(refusal.message)) yield refused(change.resource, 'quota.limit-range', refusal);
    // The LimitRanges that failed to mend it can come from state.
    else if (awaitsDefaults(change.resource, refusal))
      yield { ...refused(change.resource, 'output.schema', refusal), volatile: true };
  }
  for (const refusal of distinct(podBoundRefusals(sized, limits)))
    yield refused(change.resource, 'quota.limit-range', refusal);

  const contested = contestedDefaults(sized, limits);
  if (contested.length === 0) return;
  yield findingAt(change.resource, sized.template.specPath, {
    rule: 'quota.limit-range',
    circumstance: 'contested-default',
    message: `LimitRanges disagree on a default that this pod takes, and Kubernetes picks any of them. It is charged the largest: ${listed(contested)}.`,
    remedy: 'Set the value on every container, or keep the default in only one LimitRange.',
  });
}

function* mustSpecifyFindings({ resource }: Change, pod: Pod, allowances: readonly Allowance[]): Generator<Finding> {
  if (hasPodLevelResources(pod.sized)) return;
  const matching = allowances.filter(({ scopes }) => isInScope(scopes, pod.traits));
  const demands = SIDES.flatMap((side) =>
    ['cpu', 'memory'].flatMap((name) => {
      const key = `${side}.${name}`;
      const by = matching.find(({ caps }) => caps.some((cap) => cap.key === key));
      return by ? { side, name, key, by } : [];
    }),
  );
  for (const container of pod.sized.containers) {
    const missing = demands.filter(({ side, name }) => !container[side].has(name));
    const [first] = missing;
    if (!first) continue;
    const quotas = [...new Set(missing.map(({ by }) => `${by.kind} ${by.name}`))];
    const paths = missing.map(({ side, name }) => fieldOf(pod.sized, container, side, name));
    yield findingAt(resource, paths[0] ?? [], {
      rule: 'quota.must-specify',
      message: sentence(
        `${describeContainer(container)} must specify ${listed(missing.map(({ key }) => key))}, which ${listed(quotas)} ${quotas.length > 1 ? 'limit' : 'limits'}`,
      ),
      remedy: container.path
        ? `Set ${listed(paths.map((path) => fieldToEdit(resource, path)))}.`
        : 'Ask the platform team to give the injected container these values, or a LimitRange with defaults.',
      measure: { of: container.path ?? describeContainer(container), missing: missing.map(({ key }) => key) },
      related: first.by.caps.find(({ key }) => key === first.key)?.source?.(),
    });
  }
}

/** The rules that `admissionFindings` holds this object to. */
export function admissionRules({ change }: LedgerEntry, allowances: readonly Allowance[]): RuleId[] {
  const demands = allowances.some(({ caps }) =>
    caps.some(({ key }) => /^(?:requests|limits)\.(?:cpu|memory)$/.test(key)),
  );
  return [
    ...(change && change.site.limits.bounds.length > 0 ? (['quota.limit-range'] as const) : []),
    ...(change && demands && podOf(change.object) ? (['quota.must-specify'] as const) : []),
  ];
}

/** Why a pod or a claim of this object would be refused, however much room is left. */
export function* admissionFindings(entry: LedgerEntry, allowances: readonly Allowance[]): Generator<Finding> {
  const { change } = entry;
  if (!change) return;
  const { object, resource, footprint, site } = change;
  for (const { reads } of footprint.gaps) if (reads) replay(reads);
  // Scaling to zero must always be possible.
  if (object !== resource.object || footprint.pod?.count.most === 0n) return;
  // A claim can never shrink, so one that exists and stays as it is has no way to comply.
  const isRenewed = ({ per }: ClaimTemplate): boolean =>
    per === 'pod' || isRaised(lineOf(entry, []), 'requests.storage');
  for (const { claim, path } of claimTemplatesOf(object).filter(isRenewed)) {
    const refusals = claimBoundRefusals(objectAt(claim, 'spec') ?? {}, [...path, 'spec'], site.limits);
    for (const refusal of distinct(refusals)) yield refused(change.resource, 'quota.limit-range', refusal);
  }
  if (!footprint.pod) return;
  yield* limitRangeFindings(change, footprint.pod);
  yield* mustSpecifyFindings(change, footprint.pod, allowances);
}
