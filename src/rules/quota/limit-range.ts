import { isHugePages } from '../../api/quota-keys.ts';
import { type JsonObject, listAt, objectAt, type Path, stringAt } from '../../kube/json.ts';
import { type KubeObject, nameOf } from '../../kube/object.ts';
import type { Measure } from '../../report/finding.ts';
import { type Amounts, fillIn, formatAmount, NOTHING, ONE, raiseTo, readAmounts } from './amounts.ts';
import { describeContainer, fieldOf, NO_RESOURCES, type Resources, SIDES, type Side, type SizedPod } from './pod.ts';

interface Bounds {
  readonly range: string;
  readonly type: string | undefined;
  readonly min: Amounts;
  readonly max: Amounts;
  readonly ratio: Amounts;
  readonly defaults: Resources;
  /** How many values it has, and one for itself. */
  readonly size: number;
}

/** All the LimitRanges of one namespace. */
export interface Limits {
  readonly bounds: readonly Bounds[];
  /** Where several ranges give a default, Kubernetes picks any; this is the largest. */
  readonly defaults: Resources;
}

export interface Refusal {
  readonly message: string;
  readonly path: Path;
  /** Another field that could be changed in its place. */
  readonly otherwise?: Path;
  /** It is about a missing value, which a LimitRange's default could supply. */
  readonly defaultable?: boolean;
  /** Given where no other value at `path` would mend it. */
  readonly remedy?: string;
  readonly measure?: Measure;
}

interface Breach {
  readonly side: Side;
  readonly resource: string;
  readonly text: string;
  readonly measure?: Measure;
}

const NOUN = { requests: 'request', limits: 'limit' } as const;

function readBounds(range: KubeObject, item: JsonObject | undefined): Bounds {
  const read = (field: string): Map<string, bigint> => readAmounts(objectAt(item, field));
  const [min, max, limits, requests] = [read('min'), read('max'), read('default'), read('defaultRequest')];
  fillIn(limits, max);
  fillIn(requests, limits);
  fillIn(requests, min);
  const ratio = read('maxLimitRequestRatio');
  return {
    range: nameOf(range),
    type: stringAt(item, 'type'),
    min,
    max,
    ratio,
    defaults: { requests, limits },
    size: 1 + requests.size + ratio.size,
  };
}

/** The ranges in `boundsOnly` give no defaults, and the `uncertain` ones can only raise one that another gives. */
export function readLimits(
  ranges: readonly KubeObject[],
  boundsOnly: readonly KubeObject[] = [],
  uncertain: readonly KubeObject[] = [],
): Limits {
  const read = (range: KubeObject): Bounds[] =>
    listAt(range, 'spec', 'limits').map((item) => readBounds(range, objectAt(item)));
  const defaultsOf = (from: readonly KubeObject[], side: Side): Map<string, bigint> => {
    const largest = new Map<string, bigint>();
    for (const item of from.flatMap(read)) if (item.type === 'Container') raiseTo(largest, item.defaults[side]);
    return largest;
  };
  const defaults = (side: Side): Amounts => {
    const given = defaultsOf(ranges, side);
    raiseTo(given, new Map([...defaultsOf(uncertain, side)].filter(([resource]) => given.has(resource))));
    return given;
  };
  const others = [...boundsOnly, ...uncertain].flatMap(read).map((item) => ({ ...item, defaults: NO_RESOURCES }));
  return {
    bounds: [...ranges.flatMap(read), ...others],
    defaults: { requests: defaults('requests'), limits: defaults('limits') },
  };
}

function* boundBreaches(bounds: Bounds, values: Resources, edge: 'min' | 'max'): Generator<Breach> {
  // A claim's limits mean nothing, so both bounds apply to its request.
  const required: Side = edge === 'min' || bounds.type === 'PersistentVolumeClaim' ? 'requests' : 'limits';
  for (const [resource, bound] of bounds[edge]) {
    const allowed = `LimitRange ${bounds.range} sets a ${edge}imum of ${formatAmount(resource, bound)}`;
    const isOutside = (side: Side): boolean => {
      const value = values[side].get(resource);
      if (value === undefined) return side === required;
      return edge === 'min' ? value < bound : value > bound;
    };
    const side = [required, ...SIDES].find(isOutside);
    if (!side) continue;
    const value = values[side].get(resource);
    const what = `${resource} ${NOUN[side]}`;
    const actual = value === undefined ? `no ${what}` : `a ${what} of ${formatAmount(resource, value)}`;
    const measure =
      value === undefined ? undefined : { amount: formatAmount(resource, value), limit: formatAmount(resource, bound) };
    yield { side, resource, text: `has ${actual}, and ${allowed}`, measure };
  }
}

/** The API server divides in floating point, so a ratio that is exactly at the bound can be refused. */
function exceedsRatio(request: bigint, limit: bigint, ratio: bigint): boolean {
  const millis = (nanos: bigint): number => Number(nanos / (ONE / 1000n));
  return (millis(limit) / millis(request)) * 1000 > millis(ratio);
}

function* ratioBreaches(bounds: Bounds, values: Resources): Generator<Breach> {
  for (const [resource, ratio] of bounds.ratio) {
    const allowed = `LimitRange ${bounds.range} allows a limit of at most ${Number(ratio) / Number(ONE)} times the request`;
    const [request, limit] = [values.requests.get(resource), values.limits.get(resource)];
    if (!request || !limit) {
      const side = request ? 'limits' : 'requests';
      yield { side, resource, text: `has no ${resource} ${NOUN[side]} above 0, and ${allowed}` };
    } else if (exceedsRatio(request, limit, ratio)) {
      const actual = `a ${resource} limit of ${formatAmount(resource, limit)} for a request of ${formatAmount(resource, request)}`;
      yield { side: 'limits', resource, text: `has ${actual}, and ${allowed}` };
    }
  }
}

function breaches(limits: Limits, type: string, values: Resources): Breach[] {
  return limits.bounds
    .filter((bounds) => bounds.type === type)
    .flatMap((bounds) => [
      ...boundBreaches(bounds, values, 'min'),
      ...boundBreaches(bounds, values, 'max'),
      ...(type === 'PersistentVolumeClaim' ? [] : ratioBreaches(bounds, values)),
    ]);
}

/** A LimitRange ignores pod-level huge pages. */
function podValues(pod: SizedPod): Resources {
  const values = (side: Side): Amounts =>
    new Map([...pod.aggregate[side], ...[...pod.podLevel[side]].filter(([resource]) => !isHugePages(resource))]);
  return { requests: values('requests'), limits: values('limits') };
}

export function podBoundRefusals(pod: SizedPod, limits: Limits): Refusal[] {
  const ofContainers = pod.containers.flatMap((container) =>
    breaches(limits, 'Container', container).map(({ side, resource, text, measure }) => ({
      message: `${describeContainer(container)} ${text}`,
      path: fieldOf(pod, container, side, resource),
      measure,
    })),
  );
  const ofPod = breaches(limits, 'Pod', podValues(pod)).map(({ side, resource, text, measure }) => {
    const setter = pod.containers.find((container) => container.own[side].has(resource)) ?? pod.containers[0];
    const path = fieldOf(pod, pod.podLevel[side].has(resource) ? undefined : setter, side, resource);
    return { message: `the pod as a whole ${text}`, path, measure };
  });
  return [...ofContainers, ...ofPod];
}

/** `path` leads to the claim's `spec`. */
export function claimBoundRefusals(spec: JsonObject, path: Path, limits: Limits): Refusal[] {
  const values = { requests: readAmounts(objectAt(spec, 'resources', 'requests')), limits: NOTHING };
  return breaches(limits, 'PersistentVolumeClaim', values).map(({ resource, text, measure }) => ({
    message: `the claim ${text}`,
    path: [...path, 'resources', 'requests', resource],
    measure,
  }));
}

/** Defaults that this pod takes and on which the ranges disagree, such as `limits.cpu`. */
export function contestedDefaults(pod: SizedPod, limits: Limits): string[] {
  const isContested = (side: Side, resource: string, largest: bigint): boolean =>
    pod.containers.some((container) => !container.own[side].has(resource)) &&
    limits.bounds.some(
      ({ type, defaults }) => type === 'Container' && (defaults[side].get(resource) ?? largest) < largest,
    );
  return SIDES.flatMap((side) =>
    [...limits.defaults[side]]
      .filter(([resource, largest]) => isContested(side, resource, largest))
      .map(([resource, largest]) => `${side}.${resource} (${formatAmount(resource, largest)})`),
  );
}
