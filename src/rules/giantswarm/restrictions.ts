import { APP, CATALOG, CATALOG_ENTRY } from '../../api/giantswarm.ts';
import { clusterIdOf, isInCluster, specText } from '../../api/giantswarm-app.ts';
import { type JsonObject, listAt, objectAt, stringAt } from '../../kube/json.ts';
import { type KubeObject, nameOf, refOf } from '../../kube/object.ts';
import type { NotChecked } from '../../report/finding.ts';
import { listed, quoteValue } from '../../report/wording.ts';
import { findingAt } from '../../source/resource.ts';
import type { Outcome } from '../rule.ts';
import { catalogNamespacesOf } from './catalog.ts';
import { type AppCheck, type AppUnderCheck, unknown } from './check.ts';
import { knowsAppsIn, type PeerSetting, rivalFinder, soleClaim } from './peers.ts';

const PROVIDER = 'giantswarm.provider';
const FIXED_NAMESPACE = 'giantswarm.fixed-namespace';
const CLUSTER_SINGLETON = 'giantswarm.cluster-singleton';
const NAMESPACE_SINGLETON = 'giantswarm.namespace-singleton';

function entryNameOf(app: KubeObject): string {
  return `${specText(app, 'catalog')}-${specText(app, 'name')}-${specText(app, 'version').replace(/^v/, '')}`;
}

function chartOf(app: KubeObject): string {
  return `Chart ${specText(app, 'name')} ${specText(app, 'version')}`;
}

/** app-operator writes entries beside their Catalog, and the admission webhook reads them from `default`. */
function entryNamespacesOf({ object, state }: AppUnderCheck): string[] {
  const candidates = catalogNamespacesOf(object);
  const home = candidates.find((it) => state.after.get(CATALOG, it, specText(object, 'catalog')).status === 'found');
  return [...new Set([...(home ? [home] : candidates), 'default'])];
}

/** The cluster's entry comes before a rendered one, or a team could lift a restriction by committing its own. */
function entryOf(subject: AppUnderCheck): KubeObject | undefined {
  const { object, state } = subject;
  const namespaces = entryNamespacesOf(subject);
  return [state.before, state.possible]
    .flatMap((world) => namespaces.map((namespace) => world.get(CATALOG_ENTRY, namespace, entryNameOf(object))))
    .find((lookup) => lookup.status === 'found')?.object;
}

/** Only recent versions, and charts that suit the provider, have an entry. Having none is therefore no pass. */
function withoutEntry(subject: AppUnderCheck): NotChecked[] {
  const { object, state } = subject;
  const name = entryNameOf(object);
  const namespace = entryNamespacesOf(subject).find(
    (it) => state.before.get(CATALOG_ENTRY, it, name).status === 'unknown',
  );
  const reason = `There is no AppCatalogEntry ${name} to give the chart's restrictions.`;
  return ([PROVIDER, FIXED_NAMESPACE, CLUSTER_SINGLETON, NAMESPACE_SINGLETON] as const).map((rule) =>
    namespace
      ? unknown(subject, rule, `what AppCatalogEntry ${name} restricts`, { ...CATALOG_ENTRY, namespace })
      : { rule, reason, object: refOf(object) },
  );
}

function provider({ resource, object, namespace, app }: AppUnderCheck, restrictions: JsonObject): Outcome[] {
  const compatible = listAt(restrictions, 'compatibleProviders').map(String);
  const actual = app.policy.settings(namespace).giantswarm?.provider;
  if (compatible.length === 0 || (actual && compatible.includes(actual))) return [];
  const supports = `${chartOf(object)} runs only on ${listed(compatible, 'or')}`;
  if (!actual) {
    return [
      { rule: PROVIDER, reason: `${supports}, and Config.spec.giantswarm.provider is not set.`, object: refOf(object) },
    ];
  }
  const message = `${supports}, but this platform's provider is ${actual}.`;
  const remedy = `Use a chart or a version that supports ${actual}, or remove this App.`;
  return [findingAt(resource, ['spec', 'name'], { rule: PROVIDER, message, remedy })];
}

function fixedNamespace({ resource, object }: AppUnderCheck, restrictions: JsonObject): Outcome[] {
  const [fixed, target] = [stringAt(restrictions, 'fixedNamespace'), specText(object, 'namespace')];
  if (!fixed || fixed === target) return [];
  const message = `${chartOf(object)} can be installed only in namespace ${fixed}, but spec.namespace is ${quoteValue(target)}.`;
  const remedy = `Set spec.namespace to ${fixed}.`;
  return [findingAt(resource, ['spec', 'namespace'], { rule: FIXED_NAMESPACE, message, remedy })];
}

/** Its claims on its chart: in its cluster, then in its target namespace. */
function chartClaims(app: KubeObject): PeerSetting[] {
  const cluster = clusterIdOf(app) ?? (isInCluster(app) ? '' : undefined);
  if (cluster === undefined) return [];
  const chart = [app.metadata.namespace, cluster, specText(app, 'name')];
  return [soleClaim(app, ...chart), soleClaim(app, ...chart, specText(app, 'namespace'))];
}

const findRival = rivalFinder(chartClaims);

function singleton(subject: AppUnderCheck, restrictions: JsonObject): Outcome[] {
  const { resource, object, namespace, state } = subject;
  const perCluster = restrictions.clusterSingleton === true;
  if (!perCluster && restrictions.namespaceSingleton !== true) return [];
  const rule = perCluster ? CLUSTER_SINGLETON : NAMESPACE_SINGLETON;
  const claim = chartClaims(object)[perCluster ? 0 : 1];
  if (!claim) return [{ rule, reason: 'The App does not say which cluster it is for.', object: refOf(object) }];

  const rival = findRival(state.possible, claim)?.app;
  if (!rival) {
    const question = 'whether another App installs the same chart';
    return knowsAppsIn(state.before, namespace) ? [] : [unknown(subject, rule, question, { ...APP, namespace })];
  }
  const place = perCluster ? 'this cluster' : `namespace ${specText(object, 'namespace')}`;
  return [
    findingAt(resource, ['spec', perCluster ? 'name' : 'namespace'], {
      rule,
      message: `${chartOf(object)} can be installed only once in ${place}, and App ${nameOf(rival)} also installs it there.`,
      remedy: `${perCluster ? 'Keep' : 'Change spec.namespace, or keep'} only one of the two Apps. To replace the other, remove it in an earlier sync.`,
    }),
  ];
}

export const restrictionCheck: AppCheck = {
  reads: (object) => {
    const namespaces = catalogNamespacesOf(object);
    const entries = (namespaces.length > 0 ? [...namespaces, 'default'] : []).map((namespace) => ({
      ...CATALOG_ENTRY,
      namespace,
    }));
    return [...entries, { ...APP, namespace: object.metadata.namespace }];
  },
  check(subject) {
    if (!specText(subject.object, 'catalog')) return [];
    const entry = entryOf(subject);
    if (!entry) return withoutEntry(subject);
    const restrictions = objectAt(entry, 'spec', 'restrictions') ?? {};
    return [provider, fixedNamespace, singleton].flatMap((check) => check(subject, restrictions));
  },
};
