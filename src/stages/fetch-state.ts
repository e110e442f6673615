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

export function hasState(apps: readonly ExpandedApp[], { state = {} }: StateInput): boolean {
  return Boolean(state.paths?.length || state.saved?.length || state.live) || apps.some((app) => app.policyState);
}

/** What these rules ask about the one cluster that these apps go to, before and after the sync. */
export async function fetchState(
  apps: readonly ExpandedApp[],
  rules: readonly Rule[],
  { state = {}, deadline }: StateInput,
): Promise<State> {
  if (!hasState(apps, { state })) return stateAfter(undefined, apps);
  const policyFolders = [...new Set(apps.flatMap(({ policyState }) => policyState ?? []))];
  const extents = (): Extent[] => rules.flatMap((rule) => [...(rule.reads?.(apps) ?? [])]);
  const request = { cluster: apps[0]?.cluster, policyFolders, extents, deadline };
  return stateAfter(await (await import('../state/fetch.ts')).fetchState(state, request), apps);
}
