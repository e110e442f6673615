import { isConfig } from './config-checks.ts';
import type { PolicyFolder } from './layer.ts';
import { appliesTo } from './object.ts';
import { clusterOf, declaredClusters, isInScope, type Placement } from './scope.ts';
import { mergeConfigs } from './settings.ts';

/**
 * `Config.spec.remotes` for one app. No repository has a say, even where its policy governs. If the platform lists
 * remotes for other apps only, this one may read none.
 */
export function allowedRemotes(
  platform: PolicyFolder | undefined,
  app: Placement & { readonly namespace?: string },
): readonly string[] | undefined {
  const configs = platform?.objects.filter(isConfig) ?? [];
  const listing = configs.filter(({ value }) => value.spec.remotes);
  if (listing.length === 0) return undefined;
  const placement = { ...app, cluster: clusterOf(app, declaredClusters(configs)) };
  const own = listing.filter((config) => isInScope(config, placement) && appliesTo(config, app.namespace ?? 'default'));
  return mergeConfigs(own).settings.remotes ?? [];
}
