import type { Rule } from '../rules/rule.ts';
import type { StateOptions } from '../state/fetch.ts';
import { type Extent, type State, stateOf } from '../state/world.ts';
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
  const rendered = apps.flatMap(({ resources }) => resources.map(({ object }) => object));
  const policyFolders = [...new Set(apps.flatMap(({ policyState }) => policyState ?? []))];
  if (policyFolders.length === 0 && !state.paths?.length && !state.live) return stateOf(undefined, rendered);
  const extents = (): Extent[] => rules.flatMap((rule) => [...(rule.reads?.(apps) ?? [])]);
  const request = { cluster: apps[0]?.cluster, policyFolders, extents, deadline };
  return stateOf(await (await import('../state/fetch.ts')).fetchState(state, request), rendered);
}
