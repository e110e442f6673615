import { QUOTA } from '../../api/quota.ts';
import { describeRef } from '../../kube/object.ts';
import { quantityOf } from '../../kube/quantity.ts';
import { parseLayer } from '../../policy/layer.ts';
import { listed } from '../../report/wording.ts';
import { judge } from '../../rules/judge.ts';
import { larger } from '../../rules/quota/amounts.ts';
import { withinLimits } from '../../rules/quota/limits.ts';
import type { App, ClusterRule, Facts } from '../../rules/rule.ts';
import { documentWithoutLines, withValue } from '../../source/document.ts';
import { groupedBy, policyObject } from '../policy-object.ts';
import type { Commented } from '../readable-yaml.ts';
import { withHeadroom } from './headroom.ts';

const KEYS = ['requests.cpu', 'requests.memory', 'requests.storage', 'pods'];
const GAUGE = 'presync-gauge';

/** What one namespace needs of one key, or why that key cannot be limited. */
export interface Reading {
  readonly cluster: string;
  readonly namespace: string;
  readonly key: string;
  readonly peak?: bigint;
  /** A workload that a limit on the key would refuse. */
  readonly unspecifiedIn?: string;
}

/** The apps under one more Quota, which nothing can exceed, so that the quota rules sum every namespace. */
function gauged(apps: readonly App[]): App[] {
  const hard = Object.fromEntries(KEYS.map((key) => [key, '1E']));
  const quota = policyObject(QUOTA, { name: GAUGE, cluster: '' }, { scope: 'namespace', hard });
  const manifest = withValue(documentWithoutLines(quota, GAUGE), quota);
  const { objects } = parseLayer([manifest], { layer: 'app', governing: false });
  return apps.map((app) => ({ ...app, policy: app.policy.with(objects) }));
}

function readingsOf(apps: readonly App[], { state, now }: Facts): Reading[] {
  const cluster = apps[0]?.cluster ?? '';
  const { usage, verdicts } = judge([withinLimits], gauged(apps), state, { now });
  const peaks = usage
    .filter(({ quota }) => quota === GAUGE)
    .map(({ namespace = '', resource, peak }) => ({
      cluster,
      namespace,
      key: resource,
      peak: quantityOf(peak)?.nanos,
    }));
  const unspecified = [...verdicts.values()]
    .flatMap(({ findings }) => findings)
    .flatMap(({ rule, object, measure }) =>
      rule === 'quota.must-specify' && object
        ? (measure?.missing ?? []).map((key) => ({
            cluster,
            namespace: object.namespace ?? '',
            key,
            unspecifiedIn: describeRef(object),
          }))
        : [],
    );
  return [...peaks, ...unspecified];
}

/** A rule that finds nothing, and adds what it measures in each cluster to `readings`. */
export function gaugeRule(readings: Reading[]): ClusterRule {
  return {
    scope: 'all',
    reads: (apps) => withinLimits.reads?.(gauged(apps)) ?? [],
    check(apps, facts) {
      for (const reading of readingsOf(apps, facts)) readings.push(reading);
      return [];
    },
  };
}

/** A Quota for each namespace of one cluster. Clusters that policy cannot tell apart get the largest of their peaks. */
export function quotasFor(readings: readonly Reading[], cluster: string, headroom: number): Commented[] {
  return groupedBy(readings, ({ namespace }) => namespace).flatMap(([namespace, own]) => {
    const keys = KEYS.map((key) => {
      const alike = own.filter((it) => it.key === key);
      const lacking = [...new Set(alike.flatMap(({ unspecifiedIn }) => unspecifiedIn ?? []))];
      return { key, lacking, peak: alike.map(({ peak = 0n }) => peak).reduce(larger, 0n) };
    });
    const limited = keys.filter(({ peak, lacking }) => peak > 0n && lacking.length === 0);
    if (limited.length === 0) return [];
    const hard = Object.fromEntries(limited.map(({ key, peak }) => [key, withHeadroom(key, peak, headroom)]));
    return {
      object: policyObject(QUOTA, { name: namespace, cluster }, { scope: 'namespace', namespaces: [namespace], hard }),
      comments: [
        `${headroom}% over the peak of ${listed(limited.map(({ key, peak }) => `${withHeadroom(key, peak, 0)} ${key}`))}.`,
        ...keys.flatMap(({ key, lacking }) =>
          lacking.length > 0 ? `${key} can be limited once it is set in ${listed(lacking)}.` : [],
        ),
      ],
    };
  });
}
