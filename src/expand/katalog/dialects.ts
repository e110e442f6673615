import { INRUN_GROUP, ORKESTRA_GROUP } from '../../api/katalog.ts';
import { groupOf, type ObjectRef } from '../../kube/object.ts';

/** The names that an operator puts on objects. Keeping them lets its live workloads be adopted. */
export interface Dialect {
  /** Also the prefix of its annotations. */
  readonly group: string;
  /** The selector of every workload, which cannot be changed on a live one. */
  readonly ownerLabel: string;
  readonly serveLabel: string;
}

const ORKESTRA: Dialect = { group: ORKESTRA_GROUP, ownerLabel: 'orkestra-owner', serveLabel: 'orkestra-serve-target' };
const INRUN: Dialect = { group: INRUN_GROUP, ownerLabel: 'inrun-owner', serveLabel: 'inrun-serve-target' };

export const DIALECTS: readonly Dialect[] = [ORKESTRA, INRUN];

export function dialectOf({ apiVersion }: ObjectRef): Dialect {
  return groupOf(apiVersion) === INRUN_GROUP ? INRUN : ORKESTRA;
}
