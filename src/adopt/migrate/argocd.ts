import { Document, Scalar, visit } from 'yaml';
import { APPLICATION_SET, sourcesOf } from '../../app/argocd/application.ts';
import { refIn } from '../../app/argocd/helm-block.ts';
import {
  isObject,
  type Json,
  type JsonObject,
  listAt,
  objectAt,
  type Path,
  scalarText,
  stringAt,
  valueAt,
  withValueAt,
} from '../../kube/json.ts';
import { isKind, type KubeObject } from '../../kube/object.ts';
import { listed } from '../../report/wording.ts';
import { expandArgoVariables } from '../../source/argo-variables.ts';
import { documentWithoutLines, withValue } from '../../source/document.ts';
import { READABLE } from '../readable-yaml.ts';
import { omitted, type Refusal, type Rewrite, unlessEmpty } from './rewrite.ts';

const BLOCKS = ['helm', 'kustomize', 'directory', 'plugin'];
const HELM_SKIPS = {
  skipCrds: 'crds',
  skipTests: 'tests',
  skipSchemaValidation: 'schema-validation',
  ignoreMissingValueFiles: 'missing-values-files',
};
const HELM_FIELDS = [
  'valueFiles',
  'values',
  'valuesObject',
  'parameters',
  'fileParameters',
  'releaseName',
  'version',
  ...Object.keys(HELM_SKIPS),
];

export interface ArgoOptions {
  /** Whether Argo CD takes a source at this path for a plain directory, where the source does not say. */
  readonly isDirectory: (path: string) => boolean;
  readonly allowEmpty?: boolean;
}

type Expand = (text: string) => string;

/** An ApplicationSet fills in its template inside this text, where only single quotes keep the result a string. */
function asText(value: Json): string {
  const document = new Document(value, READABLE);
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === 'string' && /^.*\{\{.*$/.test(node.value)) node.type = Scalar.QUOTE_SINGLE;
    },
  });
  return document.toString(READABLE);
}

function helmParameters(helm: JsonObject, expand: Expand): JsonObject[] {
  const mapOf = (entries: readonly Json[], field: string): JsonObject | undefined =>
    unlessEmpty(
      Object.fromEntries(entries.map((it) => [stringAt(it, 'name'), expand(scalarText(valueAt(it, field)))])),
    );
  const set = (isString: boolean): Json[] =>
    listAt(helm.parameters).filter((it) => Boolean(valueAt(it, 'forceString')) === isString);
  return [
    { name: 'helm-release-name', string: helm.releaseName || undefined },
    { name: 'helm-values-files', array: unlessEmpty(listAt(helm.valueFiles).map(scalarText).map(expand)) },
    { name: 'helm-values', string: helm.valuesObject ? asText(helm.valuesObject) : helm.values || undefined },
    { name: 'helm-parameters', map: mapOf(set(false), 'value') },
    { name: 'helm-string-parameters', map: mapOf(set(true), 'value') },
    { name: 'helm-file-parameters', map: mapOf(listAt(helm.fileParameters), 'path') },
    {
      name: 'helm-skip',
      array: unlessEmpty(Object.entries(HELM_SKIPS).flatMap(([field, word]) => (helm[field] ? word : []))),
    },
  ].filter((it) => it.string ?? it.array ?? it.map);
}

function expandedIn(value: Json, expand: Expand): Json {
  if (Array.isArray(value)) return value.map((it) => expandedIn(it, expand));
  if (!isObject(value)) return value;
  const members = Object.entries(value).map(([key, it = null]) => [
    key,
    key === 'value' ? expand(scalarText(it)) : expandedIn(it, expand),
  ]);
  return Object.fromEntries(members);
}

function obstacleIn(source: JsonObject): string | undefined {
  const plugin = objectAt(source.plugin);
  if (plugin) {
    return `${plugin.name ? `the plugin ${scalarText(plugin.name)}` : 'a plugin'} builds it, and a source has only one. Keep it, and check its output in CI with "plugin check -"`;
  }
  const helm = objectAt(source.helm) ?? {};
  const lent = [...listAt(helm.valueFiles), ...listAt(helm.fileParameters).map((it) => valueAt(it, 'path'))]
    .map(scalarText)
    .find(refIn);
  if (lent) {
    return `${lent} is in another source, and Argo CD shows a plugin only its own. Put a Chart.yaml that depends on the chart beside the values, nest them under the chart's name, and make that folder the source`;
  }
  const unknown = Object.keys(helm).filter((field) => !HELM_FIELDS.includes(field) && helm[field]);
  return unknown.length > 0
    ? `the plugin has no parameter for ${listed(unknown.map((it) => `helm.${it}`))}. Remove that first`
    : undefined;
}

function underPlugin(source: JsonObject, expand: Expand, { isDirectory, allowEmpty }: ArgoOptions): JsonObject {
  const [helm, kustomize, written] = BLOCKS.map((block) => unlessEmpty(objectAt(source, block) ?? {}));
  // On its own the plugin would also read subfolders, and files that Argo CD is told to skip.
  const isPlain = !helm && !kustomize && !source.chart && isDirectory(scalarText(source.path));
  const directory = written ?? (isPlain ? { recurse: false } : undefined);
  const parameters = [
    ...(helm ? helmParameters(helm, expand) : []),
    ...(kustomize ? [{ name: 'kustomize', string: asText(kustomize) }] : []),
    ...(directory ? [{ name: 'directory', string: asText(expandedIn(directory, expand)) }] : []),
    ...(allowEmpty ? [{ name: 'allow-empty', string: 'true' }] : []),
  ];
  return { ...omitted(source, BLOCKS), plugin: { name: 'presync', parameters: unlessEmpty(parameters) } };
}

/** Argo CD does not expand its variables in a plugin's parameters, so those that never change are written out. */
function expanderFor(application: JsonObject): Expand {
  const constants = Object.entries({
    $: '$',
    ARGOCD_APP_NAME: stringAt(application, 'metadata', 'name'),
    ARGOCD_APP_NAMESPACE: stringAt(application, 'spec', 'destination', 'namespace'),
    ARGOCD_APP_PROJECT_NAME: stringAt(application, 'spec', 'project'),
  });
  const known = new Map(constants.flatMap(([name, value]) => (value ? [[name, value] as const] : [])));
  return (text) => expandArgoVariables(text, known, true);
}

/** An Application or an ApplicationSet with the plugin in each source. Nothing, if they all have it already. */
export function rewriteForArgoCd(definition: KubeObject, options: ArgoOptions): Rewrite | Refusal | undefined {
  const prefix: Path = isKind(definition, APPLICATION_SET) ? ['spec', 'template'] : [];
  const application = { ...definition, ...objectAt(definition, ...prefix) };
  const sources = sourcesOf(withValue(documentWithoutLines(null, ''), application))
    .filter(({ renders, document }) => renders && stringAt(document.value, 'plugin', 'name') !== 'presync')
    .map(({ at, document }) => ({ at, source: objectAt(document.value) ?? {} }));
  if (sources.length === 0) return undefined;
  const reason = sources.map(({ source }) => obstacleIn(source)).find(Boolean);
  if (reason) return { reason };

  const allowEmpty =
    options.allowEmpty || valueAt(application, 'spec', 'syncPolicy', 'automated', 'allowEmpty') === true;
  const rewritten = sources.reduce<Json>(
    (whole, { at, source }) =>
      withValueAt(whole, [...prefix, ...at], underPlugin(source, expanderFor(application), { ...options, allowEmpty })),
    definition,
  );
  const isUpdated = Object.keys(objectAt(application.metadata, 'annotations') ?? {}).some((key) =>
    key.startsWith('argocd-image-updater.'),
  );
  const notes = isUpdated
    ? [
        'Argo CD Image Updater must write to a values file or a kustomization: a helm or kustomize block cannot stand beside a plugin.',
      ]
    : [];
  return { definition: rewritten as KubeObject, notes };
}
