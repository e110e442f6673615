import type { Generator } from '../../../api/application-set.ts';
import { compareText, type JsonObject, objectAt, type Path, scalarText, stringAt } from '../../../kube/json.ts';
import { isKind, type KubeObject } from '../../../kube/object.ts';
import { matchesSelector } from '../../../kube/selector.ts';
import { findingIn, sourceOf } from '../../../source/document.ts';
import type { Value, ValueMap } from '../../../template/values.ts';
import { notFollowed, type Parameters, type SetContext } from './context.ts';
import { normalize } from './functions.ts';
import { flatten, TextMap, withValues } from './templates.ts';

const IN_CLUSTER = { name: 'in-cluster', server: 'https://kubernetes.default.svc' };
const PASS_SECRETS =
  "Pass --apps . --apps FILE, with Argo CD's cluster Secrets in FILE. Their credentials (config) can be left out.";

export function isClusterSecret(object: KubeObject): boolean {
  const type = stringAt(object.metadata, 'labels', 'argocd.argoproj.io/secret-type');
  return type === 'cluster' && isKind(object, { group: '', kind: 'Secret' });
}

/** Nothing, if it is encrypted or redacted. */
function fieldOf(secret: KubeObject, key: string): string | undefined {
  const [text, encoded = ''] = [stringAt(secret, 'stringData', key), stringAt(secret, 'data', key)];
  if (text !== undefined) return text.startsWith('ENC[') ? undefined : text;
  return /^[\w+/=\s]*$/.test(encoded) ? Buffer.from(encoded, 'base64').toString() : undefined;
}

function identityOf(name: string, server: string, project = ''): [string, Value][] {
  return Object.entries({ name, nameNormalized: normalize(name), server, project });
}

function parametersOf(secret: KubeObject, at: Path, context: SetContext): ValueMap {
  const [name, server, project] = ['name', 'server', 'project'].map((key) => fieldOf(secret, key));
  if (name === undefined || !server) {
    throw notFollowed(
      context,
      at,
      `the name and server in the cluster Secret ${secret.metadata.name} cannot be read.`,
      PASS_SECRETS,
    );
  }
  const parts = ['annotations', 'labels'].flatMap((key) => {
    const members = Object.entries(objectAt(secret.metadata, key) ?? {});
    return members.length > 0
      ? [[key, new TextMap(members.map(([it, value]) => [it, scalarText(value)]))] as const]
      : [];
  });
  const values = new Map([...identityOf(name, server, project), ['metadata', new Map(parts)]]);
  return context.spec.goTemplate ? values : flatten(values);
}

/** With no cluster Secret at hand, all that is known is the cluster that Argo CD runs in, and not its labels. */
function requireOnlyOwnCluster(selects: boolean, at: Path, context: SetContext): void {
  const readsMetadata = JSON.stringify(context.spec, (_, it) => (typeof it === 'bigint' ? 0 : it))
    .split('{{')
    .slice(1)
    .some((action) => /\bmetadata\b/.test(action.split('}}', 1)[0] ?? ''));
  if (selects || readsMetadata) {
    throw notFollowed(
      context,
      at,
      "it goes by clusters' labels or annotations, and no cluster Secret is at hand.",
      PASS_SECRETS,
    );
  }
  const message = 'No cluster Secret is at hand, so only the Applications for in-cluster are checked.';
  context.notices.push(findingIn(context.set, at, { rule: 'input.skipped', message, remedy: PASS_SECRETS }));
}

export function fromClusters(
  { selector, values, flatList }: NonNullable<Generator['clusters']>,
  at: Path,
  context: SetContext,
): Parameters[] {
  const secrets = context.clusters.filter(isClusterSecret);
  const selects = Object.keys(selector?.matchLabels ?? {}).length + (selector?.matchExpressions?.length ?? 0) > 0;
  if (secrets.length === 0) requireOnlyOwnCluster(selects, at, context);
  const chosen = secrets
    .filter(({ metadata }) => matchesSelector((selector ?? {}) as JsonObject, objectAt(metadata, 'labels')))
    .map((secret) => parametersOf(secret, at, context));
  const byName = new Map(chosen.map((cluster) => [String(cluster.get('name')), cluster]));
  const clusters = [...byName].sort(([a], [b]) => compareText(a, b)).map(([, cluster]) => cluster);
  // Without a Secret it has no labels, so no selector takes it.
  if (!selects && !clusters.some((cluster) => cluster.get('server') === IN_CLUSTER.server)) {
    clusters.push(new Map(identityOf(IN_CLUSTER.name, IN_CLUSTER.server)));
  }
  const source: Parameters['source'] = () => sourceOf(context.set, at);
  const all = clusters.map((cluster) => withValues({ values: cluster, source }, values, at, context));
  return flatList ? [{ values: new Map([['clusters', all.map((it) => it.values)]]), source }] : all;
}
