import { posix } from 'node:path';
import { appSettingsFrom } from '../app/argocd/parameters.ts';
import { isOurs } from '../argocd/discover.ts';
import { ARGO_CD } from '../host/argocd.ts';
import { type JsonObject, listAt, mergeObjects, objectAt, type Path, stringAt, valueAt } from '../kube/json.ts';
import { type GroupKind, identityOf, nameOf } from '../kube/object.ts';
import type { Finding, Problem } from '../report/finding.ts';
import { Budget } from '../source/budget.ts';
import { type Document, findingIn, type Manifest, sourceOf, subDocument, withValue } from '../source/document.ts';
import { withoutExcerpt } from '../source/excerpt.ts';
import { readDocuments } from '../source/file.ts';
import type { FileTree } from '../source/tree.ts';
import { noCheckout } from './checkouts.ts';
import type { FollowContext, Member, Omission } from './member.ts';

export const ARGO_APPLICATION: GroupKind = { group: 'argoproj.io', kind: 'Application' };

const PLUGIN_NAME = 'presync';
const OTHER_TOOLS = ['chart', 'helm', 'kustomize', 'directory'];

/** `ARGOCD_APP_NAME`. Only a live Application says which namespace is Argo CD's own. */
function instanceName({ value }: Manifest): string {
  const { namespace } = value.metadata;
  const controller = stringAt(value, 'status', 'controllerNamespace');
  return namespace && controller && namespace !== controller ? `${namespace}_${nameOf(value)}` : nameOf(value);
}

function serverOf({ value }: Manifest): string | undefined {
  const server = stringAt(value, 'spec', 'destination', 'server')?.replace(/\/$/, '');
  const known = server || stringAt(value, 'spec', 'destination', 'name');
  return known === 'https://kubernetes.default.svc' ? 'in-cluster' : known;
}

/** `sources` wins over `source`. An entry with only a `ref` lends files to Helm, and renders nothing. */
function sourcePaths({ value }: Manifest): Path[] {
  const several = listAt(value, 'spec', 'sources').map((_, index) => ['spec', 'sources', index]);
  const hydrated = objectAt(value, 'spec', 'sourceHydrator', 'drySource') && ['spec', 'sourceHydrator', 'drySource'];
  const all = several.length > 0 ? several : [hydrated ?? ['spec', 'source']];
  return all.filter((path) => {
    const has = (field: string): boolean => Boolean(stringAt(value, ...path, field));
    return !has('ref') || has('path') || has('chart');
  });
}

interface EffectiveSource {
  readonly value: JsonObject;
  /** What last set `plugin`. */
  readonly document: Document;
  readonly findings: readonly Finding[];
}

/** Argo CD merges these files of the app's folder over the source, so a commit can switch the plugin. */
function withOverrides(source: Document, tree: FileTree, folder: string, app: string): EffectiveSource {
  const readings = ['.argocd-source.yaml', `.argocd-source-${app}.yaml`]
    .map((name) => posix.join(folder, name))
    .filter((path) => tree.entry(path).type === 'file')
    .map((path) => readDocuments(tree, path, new Budget()));
  const layers = [source, ...readings.flatMap(({ documents }) => documents.slice(0, 1))];
  return {
    value: layers.map(({ value }) => objectAt(value) ?? {}).reduce((base, over) => mergeObjects(base, over)),
    document: layers.findLast(({ value }) => valueAt(value, 'plugin') !== undefined) ?? source,
    findings: readings.flatMap(({ findings }) => findings),
  };
}

/** How the source gets past presync, if it does. A plugin without a name is left to discovery. */
function bypassOf(source: JsonObject, isDiscovered: () => boolean): string | undefined {
  const plugin = objectAt(source, 'plugin');
  const name = stringAt(plugin, 'name');
  if (name) return name === PLUGIN_NAME ? undefined : `it names the plugin ${name}`;
  if (plugin) return isDiscovered() ? undefined : 'its plugin has no name, and presync would not claim it';
  const tool = OTHER_TOOLS.find((field) => valueAt(source, field));
  return tool ? `it is a ${tool} source` : 'it names no plugin';
}

function bypassing(app: string, how: string): Problem {
  return {
    rule: 'fleet.bypass',
    message: `${app} bypasses presync, and is not checked: ${how}.`,
    remedy: `Set plugin.name of its source to ${PLUGIN_NAME}, or waive this rule for the app.`,
  };
}

function followSource(manifest: Manifest, at: Path, { checkouts, chosen }: FollowContext): Member | Omission {
  const { value } = manifest;
  const name = instanceName(manifest);
  const server = serverOf(manifest);
  const id = `${identityOf(value)}@${server ?? ''}`;
  const namespace = stringAt(value, 'spec', 'destination', 'namespace') || undefined;
  const project = stringAt(value, 'spec', 'project') || 'default';
  const omit = ({ source: place, ...finding }: Finding): Omission => ({
    id,
    app: name,
    namespace,
    project,
    // The line is left out, because a URL in it may carry a token.
    finding: { ...finding, source: place && withoutExcerpt(place) },
  });

  const source = subDocument(manifest, at);
  const url = stringAt(source.value, 'repoURL');
  if (!url) {
    const message = `${name} is not checked: it has no source with a repoURL.`;
    const remedy = 'Add one. If this is a kustomize patch, pass the output of kustomize with --apps.';
    return omit(findingIn(manifest, at, { rule: 'fleet.not-followed', message, remedy }));
  }
  const isChart = Boolean(stringAt(source.value, 'chart'));
  const tree = isChart ? undefined : checkouts.find(url);
  if (!tree) {
    const how = bypassOf(objectAt(source.value) ?? {}, () => !isChart);
    return omit(findingIn(manifest, [...at, 'repoURL'], how ? bypassing(name, how) : noCheckout(name, url)));
  }

  const path = posix.normalize(stringAt(source.value, 'path') || '.').replace(/(.)\/$/, '$1');
  const effective = withOverrides(source, tree, path, name);
  const how = chosen ? undefined : bypassOf(effective.value, () => isOurs(tree, path));
  if (how) {
    const place = sourceOf(effective.document, ['plugin', 'name']);
    return omit({ ...findingIn(manifest, at, bypassing(name, how)), source: place });
  }

  const { findings = [], ...settings } = appSettingsFrom(
    subDocument(withValue(effective.document, effective.value), ['plugin', 'parameters']),
  );
  const located = [...effective.findings, ...findings];
  return {
    id,
    definedIn: sourceOf(manifest).file,
    input: { ...settings, tree, host: ARGO_CD, paths: [path], name, namespace, project, server, findings: located },
  };
}

/** Argo CD runs the plugin once for each source, so each is an app here. */
export function followApplication(manifest: Manifest, context: FollowContext): (Member | Omission)[] {
  return sourcePaths(manifest).map((at) => followSource(manifest, at, context));
}
