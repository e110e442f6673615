import { ENTRY_SCHEMAS, type EntryOf, type ListName } from '../../../api/katalog/resources.ts';
import { readBoolean } from '../../../api/katalog/scalars.ts';
import {
  formatPath,
  type JsonObject,
  listAt,
  objectAt,
  type Path,
  scalarText,
  stringAt,
  valueAt,
} from '../../../kube/json.ts';
import { isKnownClusterScoped } from '../../../kube/kinds.ts';
import { annotationOf, groupKindOf, type KubeObject, type ObjectRef } from '../../../kube/object.ts';
import type { Problem } from '../../../report/finding.ts';
import { quoteValue } from '../../../report/wording.ts';
import { parseValue } from '../../../source/parse-manifest.ts';
import type { Resource } from '../../../source/resource.ts';
import { type DraftObject, from, settle, unlessEmpty } from '../../draft.ts';
import { type Building, labelsOf } from '../build/builder.ts';
import { BUILDERS } from '../build/index.ts';
import { isStated } from '../part.ts';
import { describePart, findingFor } from './instance.ts';
import { originOf, type Pass, partOfField, settingOf } from './origin.ts';
import { readsSecret } from './secrets.ts';

const STEPS_PER_OBJECT = 100;

interface Metadata {
  readonly labels?: Readonly<Record<string, string>>;
  readonly annotations?: Readonly<Record<string, string>>;
}

/** Where an entry has its name, namespace and labels. */
export function metadataPath({ entry }: Pick<Pass, 'entry'>): Path {
  return entry.list === 'custom' ? ['metadata'] : [];
}

/** The objects that a rendered entry stands for: one for each of `toNamespaces`, or else one. */
export function refsOf(pass: Pass, fields: JsonObject): ObjectRef[] {
  const { instance, entry } = pass;
  const { suffix, ...builder } = BUILDERS[entry.list];
  const metadata = objectAt(fields, ...metadataPath(pass));
  const apiVersion = builder.apiVersion || (stringAt(fields, 'apiVersion') ?? '');
  const kind = builder.kind || (stringAt(fields, 'kind') ?? '');
  const name = stringAt(metadata, 'name') || (suffix === undefined ? '' : instance.ref.name + suffix);
  const isUnscoped =
    readBoolean(stringAt(metadata, 'namespaced') ?? '') === false ||
    isKnownClusterScoped(groupKindOf({ apiVersion, kind }));
  if (isUnscoped) return [{ apiVersion, kind, name }];
  const isCopied = entry.list !== 'custom' && isStated(valueAt(entry.part.value, 'toNamespaces'));
  const namespaces = isCopied
    ? listAt(fields, 'toNamespaces')
    : [stringAt(metadata, 'namespace') || instance.namespace];
  instance.budget.spend('steps', STEPS_PER_OBJECT * namespaces.length);
  return namespaces.map((namespace) => ({ apiVersion, kind, namespace: scalarText(namespace), name }));
}

/** A fault in a field of the entry, placed at the field of the resource that the value came from. */
export function reportField(pass: Pass, field: Path, problem: Problem): void {
  const { instance, entry } = pass;
  const part = partOfField(pass, field);
  const setting = settingOf(pass, field);
  const message = `In ${entry.list} of ${describePart(part)}: ${problem.message}`;
  const remedy = setting ? `The value comes from ${formatPath(setting)}. ${problem.remedy}` : problem.remedy;
  instance.findings.push(findingFor(instance, part, { ...problem, message, remedy }, setting));
}

function reject(pass: Pass, field: Path, message: string): void {
  const isFromResource = settingOf(pass, field) !== undefined;
  const remedy = isFromResource
    ? 'Set that to a value that fits.'
    : `Correct the entry in the ${pass.entry.part.owner.kind}.`;
  reportField(pass, field, { rule: 'katalog.invalid', message, remedy });
}

/** The operator's gateway marks the resources that it serves under another name. */
function serveLabels({ instance }: Pass, { dialect, owner }: Building): DraftObject {
  const [alias, target] = ['alias', 'target'].map((key) =>
    annotationOf(instance.manifest.value, `${dialect.group}/serve-${key}`),
  );
  const served = alias || target;
  return served ? { [dialect.ownerLabel]: `${owner}.${served}`, [dialect.serveLabel]: served } : {};
}

function metadataOf(pass: Pass, ref: ObjectRef, parsed: object, building: Building): DraftObject {
  const prefix = metadataPath(pass);
  const stated = objectAt(parsed as JsonObject, ...prefix) ?? {};
  const { labels, annotations } = stated as Metadata;
  const isCopy = valueAt(stated, 'toNamespaces') !== undefined;
  // A Pod is itself what selectors match, so it keeps the plain owner.
  const served = pass.entry.list === 'pods' ? {} : serveLabels(pass, building);
  return {
    name: from([...prefix, 'name'], ref.name),
    namespace: from([...prefix, isCopy ? 'toNamespaces' : 'namespace'], ref.namespace),
    labels: { ...labelsOf(labels, building, prefix), ...served },
    annotations: from([...prefix, 'annotations'], unlessEmpty(annotations)),
    finalizers: prefix.length > 0 ? from([...prefix, 'finalizers'], stated.finalizers) : undefined,
  };
}

function draftOf<List extends ListName>(list: List, parsed: unknown, building: Building): DraftObject {
  return BUILDERS[list].build(parsed as EntryOf<List>, building);
}

/** Gives the rendered fields their types, and builds the objects. */
export function buildObjects(pass: Pass, fields: JsonObject): Resource[] {
  const { instance, entry } = pass;
  const { value: parsed, problems } = parseValue<object>(ENTRY_SCHEMAS[entry.list], settle(fields) ?? null);
  for (const { path, message } of problems) {
    const isSecret = readsSecret(instance, partOfField(pass, path), pass);
    reject(pass, path, isSecret ? message.replace(quoteValue(valueAt(fields, ...path)), 'a secret') : message);
  }
  if (!parsed) return [];
  const before = instance.findings.length;
  const rejectField = (field: Path, requirement: string): void =>
    reject(pass, field, `${formatPath(field) || 'the entry'} ${requirement}.`);
  const resources = refsOf(pass, fields).map((ref): Resource => {
    if (ref.name === '') rejectField(['name'], 'is empty');
    const building = {
      name: ref.name,
      namespace: ref.namespace ?? instance.namespace,
      owner: instance.ref.name,
      dialect: instance.dialect,
      reject: rejectField,
    };
    const { apiVersion, kind } = ref;
    const draft = {
      apiVersion,
      kind,
      metadata: metadataOf(pass, ref, parsed, building),
      ...draftOf(entry.list, parsed, building),
    };
    return {
      object: settle(draft) as KubeObject,
      manifest: instance.manifest,
      origin: (path) => originOf(pass, draft, path),
    };
  });
  return instance.findings.length === before ? resources : [];
}
