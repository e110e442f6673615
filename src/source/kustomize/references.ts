import { once } from '../../api/kind.ts';
import { isList, isObject, type Json, type JsonObject, type Path } from '../../kube/json.ts';
import type { Document } from '../document.ts';

/** What kustomize makes of an entry. */
export type Role =
  /** A file of objects, or a folder with a kustomization. */
  | 'resource'
  | 'patch-file'
  | 'patch-text'
  /** Either of the two above. */
  | 'patch'
  | 'data'
  /** `KEY=VALUE` lines. */
  | 'env-file'
  /** `path` or `key=path`. */
  | 'keyed-data'
  /** Tells kustomize about the fields of custom kinds. */
  | 'configuration'
  /** A plugin's settings: their text, a file, or a folder with a kustomization. */
  | 'plugin';

export interface FileReference {
  readonly role: Role;
  /** Where it is in the kustomization or the plugin's configuration. */
  readonly path: Path;
  /** A path, a URL, or in some fields the content itself. */
  readonly text: string;
}

/** A reference, the document that holds it, and the folder that it starts from. */
export interface Site extends FileReference {
  readonly document: Document<JsonObject>;
  readonly folder: string;
}

/** Dotted fields; any step may be a list. */
type Fields = Readonly<Record<string, Role>>;

const PATCH: Fields = { path: 'patch-file', patch: 'patch-text' };
const GENERATOR: Fields = { files: 'keyed-data', envs: 'env-file', env: 'env-file' };

const within = (parent: string, fields: Fields): Fields =>
  Object.fromEntries(Object.entries(fields).map(([field, role]) => [`${parent}.${field}`, role]));

/** In the order in which kustomize applies them. */
const KUSTOMIZATION: Fields = {
  resources: 'resource',
  bases: 'resource',
  configurations: 'configuration',
  crds: 'data',
  'openapi.path': 'data',
  ...within('configMapGenerator', GENERATOR),
  ...within('secretGenerator', GENERATOR),
  generators: 'plugin',
  components: 'resource',
  patchesStrategicMerge: 'patch',
  ...within('patches', PATCH),
  ...within('patchesJson6902', PATCH),
  'replacements.path': 'data',
  transformers: 'plugin',
  validators: 'plugin',
};

/** The fields that load nothing. Any other is refused, since a later kustomize might fetch or run what it names. */
const INERT =
  'apiVersion kind metadata namePrefix nameSuffix namespace commonLabels labels commonAnnotations images imageTags replicas vars sortOptions generatorOptions buildMetadata helmGlobals helmCharts helmChartInflationGenerator';

/** The plugins compiled into kustomize that run no other program. */
const BUILT_IN: Readonly<Record<string, Fields>> = {
  AnnotationsTransformer: {},
  ConfigMapGenerator: GENERATOR,
  HashTransformer: {},
  IAMPolicyGenerator: {},
  ImageTagTransformer: {},
  LabelTransformer: {},
  NamespaceTransformer: {},
  PatchJson6902Transformer: { path: 'patch-file', jsonOp: 'patch-text' },
  PatchStrategicMergeTransformer: { paths: 'patch', patches: 'patch-text' },
  PatchTransformer: PATCH,
  PrefixSuffixTransformer: {},
  PrefixTransformer: {},
  ReplacementTransformer: { 'replacements.path': 'data' },
  ReplicaCountTransformer: {},
  SecretGenerator: GENERATOR,
  SuffixTransformer: {},
  ValueAddTransformer: { targetFilePath: 'data' },
};

/** Go matches a field to a key in any letter case, and folds `ſ` and the Kelvin sign too. */
export function foldCase(key: string): string {
  return key.toLowerCase().toUpperCase();
}

/** Every value that kustomize would find at a dotted field. */
export function* valuesAt(value: Json | undefined, field: string, path: Path = []): Generator<[Path, Json]> {
  if (isList(value)) {
    for (const [index, item] of value.entries()) yield* valuesAt(item, field, [...path, index]);
  } else if (field === '') {
    if (value !== undefined && value !== null) yield [path, value];
  } else if (isObject(value)) {
    const [step = '', ...rest] = field.split('.');
    for (const key of Object.keys(value).filter((candidate) => foldCase(candidate) === foldCase(step))) {
      yield* valuesAt(value[key], rest.join('.'), [...path, key]);
    }
  }
}

function referencesIn(value: JsonObject, fields: Fields): FileReference[] {
  return Object.entries(fields).flatMap(([field, role]) =>
    [...valuesAt(value, field)].flatMap(([path, text]) =>
      typeof text === 'object' || text === '' ? [] : { role, path, text: String(text) },
    ),
  );
}

export function referencesOfKustomization(kustomization: JsonObject): FileReference[] {
  return referencesIn(kustomization, KUSTOMIZATION);
}

/** Undefined for a plugin that is not built in. */
export function referencesOfPlugin(plugin: JsonObject): FileReference[] | undefined {
  const { apiVersion, kind } = plugin;
  const fields =
    apiVersion === 'builtin' && typeof kind === 'string' && Object.hasOwn(BUILT_IN, kind) && BUILT_IN[kind];
  return fields ? referencesIn(plugin, fields) : undefined;
}

export const knownFields = once((): readonly string[] => [
  ...new Set(Object.keys(KUSTOMIZATION).map((field) => field.replace(/\..*/, ''))),
  ...INERT.split(' '),
]);
