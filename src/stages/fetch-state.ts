import { stateAfter } from '../rules/applied.ts';
import type { Rule } from '../rules/rule.ts';
import type { StateOptions } from '../state/fetch.ts';
import type { Extent, State } from '../state/world.ts';
import type { ExpandedApp } from './expand.ts';

export interface StateInput {
  readonly state?: StateOptions;
  /** In milliseconds since the epoch. */
  readonly deadline?: number;
}

/** What these rules ask about the one cluster that these apps go to, before and after the sync. */
export async function fetchState(
  apps: readonly ExpandedApp[],
  rules: readonly Rule[],
  { state = {}, deadline }: StateInput,
): Promise<State> {
  const policyFolders = [...new Set(apps.flatMap(({ policyState }) => policyState ?? []))];
  if (policyFolders.length === 0 && !state.paths?.length && !state.saved?.length && !state.live)
    return stateAfter(undefined, apps);
  const extents = (): Extent[] => rules.flatMap((rule) => [...(rule.reads?.(apps) ?? [])]);
  const request = { cluster: apps[0]?.cluster, policyFolders, extents, deadline };
  return stateAfter(await (await import('../state/fetch.ts')).fetchState(state, request), apps);
}
