import type { App } from '../../rules/rule.ts';
import { groupedBy } from '../policy-object.ts';
import type { Commented } from '../readable-yaml.ts';
import { personasFor } from './personas.ts';
import { quotasFor, type Reading } from './quotas.ts';

/** Policy that the apps pass as they are. `readings` come from `gaugeRule`, and `headroom` is a percentage. */
export function generatePolicy(apps: readonly App[], readings: readonly Reading[], headroom: number): Commented[] {
  return groupedBy(apps, ({ cluster = '' }) => cluster).flatMap(([cluster, members]) => [
    ...quotasFor(
      readings.filter((it) => it.cluster === cluster),
      cluster,
      headroom,
    ),
    ...personasFor(members, cluster, headroom),
  ]);
}
