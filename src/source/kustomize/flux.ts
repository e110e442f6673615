import { posix } from 'node:path';
import { formatPath, isObject, type JsonObject, listAt } from '../../kube/json.ts';
import { quoteValue } from '../../report/wording.ts';
import { type Document, sourceOf, withValue } from '../document.ts';
import { mapScalars } from '../map-scalars.ts';
import {
  entriesOf,
  fieldOf,
  itemsOf,
  madeFrom,
  withField,
  withFieldsOf,
  withItems,
  withMember,
  withMore,
} from './edit.ts';
import type { BuildFiles } from './inputs.ts';
import type { KustomizeOptions } from './options.ts';
import { unknownField } from './refusals.ts';
import { isRemote } from './remote-url.ts';
import { ORIGIN_OPTION } from './restore.ts';

const TEXT_FIELD =
  /^(?:name(?:space|Prefix|Suffix)$|images\[|common(?:Labels|Annotations)[.[]|labels\[\d+]\.pairs[.[])/i;

/**
 * Flux reads the kustomization at its path more leniently than kustomize reads one: it drops unknown fields, and takes
 * a number or a boolean for text where text is wanted.
 */
export function readAsFlux(written: Document<JsonObject>, inputs: BuildFiles): Document<JsonObject> {
  const known = Object.entries(written.value).filter(([key]) => {
    const problem = unknownField(key);
    if (!problem) return true;
    const message = `${problem.message} Flux ignores it.`;
    inputs.notices.push({ ...problem, rule: 'input.unknown-field', message, source: sourceOf(written, [key]) });
    return false;
  });
  const value = mapScalars(Object.fromEntries(known), (scalar, path) =>
    scalar !== null && TEXT_FIELD.test(formatPath(path)) ? String(scalar) : scalar,
  );
  const read = withValue(written, value as JsonObject);
  // This is how Flux keeps kustomize from calling the kustomization empty, and it shows in what generators make.
  const isEmpty = listAt(fieldOf(read, 'resources').value).length === 0;
  return isEmpty ? withField(read, 'buildMetadata', madeFrom(written, [ORIGIN_OPTION])) : read;
}

/** An entry for an image that is already listed changes that entry. A tag and a digest are replaced together. */
function withImage(images: readonly Document[], image: Document): Document[] {
  const index = images.findIndex((it) => fieldOf(it, 'name').value === fieldOf(image, 'name').value);
  const listed = images[index];
  if (!listed) return [...images, image];
  const version = ['newTag', 'digest'];
  const replaced = version.some((field) => fieldOf(image, field).value) ? version : [];
  const fields = fieldOf(image, 'newName').value ? ['newName', ...replaced] : replaced;
  const merged = fields.reduce((entry, field) => withField(entry, field, fieldOf(image, field)), listed);
  return images.with(index, { value: merged.value, locate: (path) => (path.length > 0 ? merged : image).locate(path) });
}

function componentsOf(settings: Document, folder: string, inputs: BuildFiles): Document[] {
  return itemsOf(fieldOf(settings, 'components')).filter(({ value }, index) => {
    const path = String(value);
    if (!isRemote(path) && !posix.isAbsolute(path))
      return !fieldOf(settings, 'ignoreMissingComponents').value || inputs.mounts.find(folder, path).type !== 'missing';
    inputs.report(settings, ['components', index], {
      rule: 'input.invalid',
      message: `A component here must be a relative path, and ${isRemote(path) ? 'this is a URL' : `${quoteValue(path)} is not`}.`,
      remedy: "Name it from the app's path, or list it in a kustomization.",
    });
    return false;
  });
}

/** What kustomize-controller writes into the kustomization before it builds. */
export function editAsFlux(
  kustomization: Document<JsonObject>,
  folder: string,
  { as, settings }: KustomizeOptions,
  inputs: BuildFiles,
): Document<JsonObject> {
  const namespace = fieldOf(settings, as === 'flux' ? 'targetNamespace' : 'namespace');
  let edited = withFieldsOf(kustomization, settings, ['namePrefix', 'nameSuffix']);
  if (namespace.value) edited = withField(edited, 'namespace', namespace);
  edited = withMore(edited, 'patches', itemsOf(fieldOf(settings, 'patches')));
  edited = withMore(edited, 'components', componentsOf(settings, folder, inputs));
  const images = itemsOf(fieldOf(settings, 'images')).reduce(withImage, itemsOf(fieldOf(edited, 'images')));
  return withItems(withItems(edited, 'images', images), 'buildMetadata', itemsOf(fieldOf(settings, 'buildMetadata')));
}

/** `commonMetadata` is set after the build, on each object's own metadata and on no template or selector. */
export function withCommonMetadata(document: Document, settings: Document): Document {
  const common = fieldOf(settings, 'commonMetadata');
  const metadata = fieldOf(document, 'metadata');
  if (!common.value || !isObject(metadata.value)) return document;
  const edited = entriesOf(common).reduce((result, [field, pairs]) => {
    const added = entriesOf(pairs);
    const map = added.reduce((it, [key, value]): Document => withMember(it, key, value), fieldOf(metadata, field));
    return added.length > 0 ? withMember(result, field, map) : result;
  }, metadata);
  return withMember(document, 'metadata', edited);
}
