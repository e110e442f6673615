import { compareText, formatPath, type JsonObject, type Path, stringAt, valueAt } from '../../kube/json.ts';
import { quoteValue } from '../../report/wording.ts';
import { argoVariables, expandArgoVariables } from '../argo-variables.ts';
import { type Document, subDocument } from '../document.ts';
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

const IMAGE = /^((?:[^/]+\/)?[^:@]*)(?::([^@]*))?(?:@(.*))?$/s;
/** In `kustomize edit set image`, this keeps what the kustomization says. */
const KEEP = '*';

const nameOf = (entry: Document): string => stringAt(fieldOf(entry, 'name').value) ?? '';

/** `kustomize edit` keeps one entry for each name, and sorts them. */
function withNamed(parent: Document<JsonObject>, field: string, entries: readonly Document[]): Document<JsonObject> {
  if (entries.length === 0) return parent;
  const byName = new Map([...itemsOf(fieldOf(parent, field)).reverse(), ...entries].map((it) => [nameOf(it), it]));
  const sorted = [...byName].sort(([a], [b]) => compareText(a, b)).map(([, entry]) => entry);
  return withItems(parent, field, sorted);
}

/** The `kustomize edit` commands that Argo CD runs for an Application's `kustomize` block. */
class ArgoEdit {
  #kustomization: Document<JsonObject>;
  readonly #options: KustomizeOptions;
  readonly #environment: ReadonlyMap<string, string>;
  readonly #inputs: BuildFiles;

  constructor(kustomization: Document<JsonObject>, options: KustomizeOptions, inputs: BuildFiles) {
    this.#kustomization = kustomization;
    this.#options = options;
    this.#environment = argoVariables({
      ARGOCD_APP_NAME: inputs.context.name,
      ARGOCD_APP_NAMESPACE: inputs.context.namespace,
      ...options.environment,
    });
    this.#inputs = inputs;
  }

  apply(folder: string): Document<JsonObject> {
    const { settings } = this.#options;
    this.#kustomization = withFieldsOf(this.#kustomization, settings, ['namePrefix', 'nameSuffix', 'namespace']);
    const images = this.#items('images').flatMap((image, index) => this.#image(image, index));
    const replicas = this.#items('replicas').map((entry) => {
      const count = fieldOf(entry, 'count');
      return withMember(entry, 'count', madeFrom(count, Number(count.value)));
    });
    this.#kustomization = withNamed(withNamed(this.#kustomization, 'images', images), 'replicas', replicas);
    this.#addLabels();
    this.#addCommon('commonAnnotations', 'forceCommonAnnotations', this.#isSet('commonAnnotationsEnvsubst'));

    const listed = new Set(itemsOf(fieldOf(this.#kustomization, 'components')).map(({ value }) => value));
    const components = this.#items('components').filter(({ value }) => {
      if (listed.has(value)) return false;
      listed.add(value);
      return (
        !this.#isSet('ignoreMissingComponents') || this.#inputs.mounts.find(folder, String(value)).type !== 'missing'
      );
    });
    return withMore(withMore(this.#kustomization, 'patches', this.#items('patches')), 'components', components);
  }

  #items(field: string): Document[] {
    return itemsOf(fieldOf(this.#options.settings, field));
  }

  #isSet(flag: string): boolean {
    return valueAt(this.#options.settings.value, flag) === true;
  }

  #refuse(path: Path, message: string, remedy: string): void {
    this.#inputs.report(this.#options.settings, path, { rule: 'input.invalid', message, remedy });
  }

  /** Argo CD drops a name that it does not know. Under the plugin that may be one of the app's own variables. */
  #expand(text: string): string {
    return expandArgoVariables(text, this.#environment, this.#options.as !== 'argocd');
  }

  #image(written: Document, index: number): Document[] {
    const text = this.#expand(String(written.value));
    const equals = text.indexOf('=');
    const [, image = '', newTag, digest] = IMAGE.exec(text.slice(equals + 1)) ?? [];
    if (image === text) {
      const message = `The image ${quoteValue(text)} changes nothing, and Argo CD refuses it.`;
      this.#refuse(['images', index], message, 'Write NAME:TAG, NAME@DIGEST or NAME=NEW-NAME:TAG.');
      return [];
    }
    const name = equals > 0 ? text.slice(0, equals) : image;
    const before = itemsOf(fieldOf(this.#kustomization, 'images')).find((entry) => nameOf(entry) === name);
    const parts = Object.entries({ newName: equals > 0 ? image : undefined, newTag, digest }).map(([field, part]) => [
      field,
      part === KEEP ? before && fieldOf(before, field).value : part,
    ]);
    return [madeFrom(written, { name, ...Object.fromEntries(parts.filter(([, part]) => part)) })];
  }

  #withPairs(map: Document, field: string, force: string, expands: boolean): Document {
    return entriesOf(fieldOf(this.#options.settings, field)).reduce((edited, [key, written]) => {
      if (valueAt(map.value, key) !== undefined && !this.#isSet(force)) {
        const message = `${formatPath([field, key])} is also set in the kustomization, and Argo CD refuses that.`;
        this.#refuse([field, key], message, `Remove one of the two, or set ${force}: true.`);
      }
      const text = expands ? this.#expand(String(written.value)) : String(written.value);
      return withMember(edited, key, madeFrom(written, text.replace(/^"(.*)"$/s, '$1')));
    }, map);
  }

  #addCommon(field: string, force: string, expands: boolean): void {
    const pairs = this.#withPairs(fieldOf(this.#kustomization, field), field, force, expands);
    if (pairs.value) this.#kustomization = withField(this.#kustomization, field, pairs);
  }

  #addLabels(): void {
    const given = subDocument(this.#options.settings, ['commonLabels']);
    if (entriesOf(given).length === 0) return;
    const includeTemplates = this.#isSet('labelIncludeTemplates');
    if (!this.#isSet('labelWithoutSelector')) {
      const message = 'Argo CD refuses labelIncludeTemplates without labelWithoutSelector.';
      if (includeTemplates) this.#refuse(['labelIncludeTemplates'], message, 'Set both, or neither.');
      this.#addCommon('commonLabels', 'forceCommonLabels', true);
      return;
    }
    const entries = itemsOf(fieldOf(this.#kustomization, 'labels'));
    const alike = entries.find(
      (it) =>
        !fieldOf(it, 'includeSelectors').value && Boolean(fieldOf(it, 'includeTemplates').value) === includeTemplates,
    );
    const entry = alike ?? madeFrom(given, { includeTemplates });
    const pairs = this.#withPairs(fieldOf(entry, 'pairs'), 'commonLabels', 'forceCommonLabels', true);
    const edited = withField(entry, 'pairs', pairs);
    const labels = alike ? entries.with(entries.indexOf(alike), edited) : [...entries, edited];
    this.#kustomization = withItems(this.#kustomization, 'labels', labels);
  }
}

export function editAsArgoCd(
  kustomization: Document<JsonObject>,
  folder: string,
  options: KustomizeOptions,
  inputs: BuildFiles,
): Document<JsonObject> {
  return new ArgoEdit(kustomization, options, inputs).apply(folder);
}
