import { posix } from 'node:path';
import { formatPath, isObject, type Json, type JsonObject, listAt, objectAt, stringAt } from '../../kube/json.ts';
import type { Problem } from '../../report/finding.ts';
import { LIMITS, LimitExceeded } from '../budget.ts';
import { type Document, documentWithoutLines, sourceOf, withValue } from '../document.ts';
import { mapScalars } from '../map-scalars.ts';
import { ROOT_COPY } from '../sandbox.ts';
import { fieldOf } from './edit.ts';
import { addGeneratorFile } from './generators.ts';
import { type BuildFiles, referenceTo, toJson, withEntries } from './inputs.ts';
import { SECOND_DOCUMENT } from './losses.ts';
import type { Reached } from './mounts.ts';
import { KUSTOMIZATION_NAMES } from './names.ts';
import {
  type FileReference,
  foldCase,
  referencesOfKustomization,
  referencesOfPlugin,
  type Site,
} from './references.ts';
import * as refusals from './refusals.ts';
import { isRemote, remoteTargets } from './remote-url.ts';

export interface Kustomization {
  /** The real folder, from which its paths start. */
  readonly folder: string;
  readonly path: string;
  readonly document: Document<JsonObject>;
  /** Its value, with every reference pointing at a checked copy. */
  readonly rewritten: JsonObject;
}

export interface KustomizePatch {
  readonly document: Document;
  readonly target: JsonObject | undefined;
}

interface Parts {
  /** The kustomization's file, if it has one. */
  readonly path?: string;
  /** Resources that are in no file. */
  readonly built?: readonly Document[];
}

interface Visit {
  readonly namespace?: string;
  readonly inherits: boolean;
}

type Found = Extract<Reached, { real: string }>;
type Reporter = (problem: Problem) => void;

const PLUGIN_FOLDER_FIELDS = ['apiVersion', 'kind', 'metadata', 'resources', 'bases'].map(foldCase);
const isMap = (document: Document): document is Document<JsonObject> => isObject(document.value);

/**
 * Follows everything that a build will load, before kustomize starts. Kustomize is then given what was parsed here rather
 * than the original text, so it cannot read a reference differently.
 */
export class Plan {
  /** Bases before their overlays. */
  readonly kustomizations: Kustomization[] = [];
  /** In the order in which they apply. */
  readonly patches: KustomizePatch[] = [];
  /** The patches that are written in place, whether or not they can be parsed. */
  readonly patchTexts: Site[] = [];
  readonly configurations = new Set<Json>();
  readonly inputs: BuildFiles;
  readonly #visited = new Map<string, Visit>();
  /** That of the nearest overlay, which is the default of a chart, and whether a chart has used it. */
  #namespace: string | undefined;
  #inherits = false;
  #depth = 0;

  constructor(inputs: BuildFiles) {
    this.inputs = inputs;
  }

  /** Returns the folder to build. A base is copied for each namespace that its charts get from an overlay. */
  async addFolder(folder: string, report: Reporter): Promise<string> {
    const { mounts } = this.inputs;
    const namespace = this.#namespace;
    const visit = this.#visited.get(folder);
    if (visit && (!visit.inherits || visit.namespace === namespace)) {
      this.#inherits ||= visit.inherits;
      return folder;
    }
    const { tree, path: inTree } = mounts.placeOf(folder);
    if (visit) return this.addFolder(posix.join(mounts.add(tree, true), inTree), report);
    this.#visited.set(folder, { inherits: false });
    const [path, document] = this.kustomizationIn(folder, report) ?? [];
    if (document) await this.add(folder, document, { path });
    return folder;
  }

  async add(folder: string, document: Document<JsonObject>, parts: Parts = {}): Promise<Kustomization> {
    const { path = posix.join(folder, 'kustomization.yaml'), built = [] } = parts;
    const { inputs } = this;
    const [namespace, inherited] = [this.#namespace, this.#inherits];
    const own = stringAt(fieldOf(document, 'namespace').value);
    this.#visited.set(folder, { inherits: false });
    [this.#namespace, this.#inherits] = [own || namespace, false];
    this.#checkFields(document);
    const followed = await this.#rewrite(document, referencesOfKustomization(document.value), folder);
    const objects = [...built, ...(await this.#charts(document, folder))];
    const inherits = this.#inherits && !own;
    this.#visited.set(folder, { namespace, inherits });
    [this.#namespace, this.#inherits] = [namespace, inherited || inherits];

    this.#checkObjects(objects);
    const kept = Object.entries(followed).filter(([key]) => !foldCase(key).startsWith('HELM'));
    const resources = objects.map((it) => inputs.addBuilt(it, folder));
    // Kustomize refuses a kustomization that says nothing, and a chart may well make nothing.
    if (kept.length < Object.keys(followed).length) resources.push(inputs.addGenerated('', folder));
    const kustomization = {
      folder,
      path,
      document,
      rewritten: withEntries(Object.fromEntries(kept), 'resources', resources),
    };
    this.kustomizations.push(kustomization);
    return kustomization;
  }

  #checkFields(document: Document<JsonObject>): void {
    for (const [key, value] of Object.entries(document.value)) {
      const isOld = foldCase(key) === foldCase('helmChartInflationGenerator') && listAt(value).length > 0;
      const problem = isOld ? refusals.oldChartField() : refusals.unknownField(key);
      if (problem) this.inputs.report(document, [key], problem);
    }
  }

  async #charts(kustomization: Document<JsonObject>, folder: string): Promise<Document[]> {
    const { value } = fieldOf(kustomization, 'helmCharts');
    if (toJson(value ?? []) === '[]') return [];
    if (this.inputs.options?.as === 'flux') {
      this.inputs.report(kustomization, ['helmCharts'], refusals.chartsUnderFlux());
      return [];
    }
    this.#inherits ||= listAt(value).some((chart) => !stringAt(chart, 'namespace'));
    const { inflateCharts } = await import('./charts.ts');
    return inflateCharts({ kustomization, folder, namespace: this.#namespace }, this.inputs);
  }

  #checkObjects(documents: readonly Document[]): void {
    for (const document of documents) {
      const problem = refusals.notAnObject(document.value, this.inputs.options?.as === 'flux');
      if (problem) this.inputs.report(document, [], problem);
    }
  }

  #reporter({ document, path }: Site): Reporter {
    return (problem) => this.inputs.report(document, path, problem);
  }

  kustomizationIn(folder: string, report: Reporter, mayBeEmpty = false): [string, Document<JsonObject>] | undefined {
    const { mounts, findings } = this.inputs;
    const names = KUSTOMIZATION_NAMES.filter((name) => mounts.find(folder, name).type !== 'missing');
    const [name] = names;
    if (name === undefined || names.length > 1) {
      report(refusals.notOneKustomization(mounts.display(folder), names));
      return undefined;
    }
    const path = posix.join(folder, name);
    const reported = findings.length;
    const document = this.#onlyDocument(path);
    if (document && isMap(document)) return [path, document];
    if (findings.length > reported) return undefined;
    if (!document && mayBeEmpty) return [path, withValue(documentWithoutLines(null, mounts.display(path)), {})];
    report(refusals.notAMap(mounts.display(path)));
    return undefined;
  }

  #onlyDocument(path: string): Document | undefined {
    const { inputs } = this;
    const [reported, isNew] = [inputs.findings.length + inputs.notices.length, !inputs.documents.has(path)];
    const [first, second] = inputs.addYaml(path);
    if (second && isNew && inputs.findings.length + inputs.notices.length === reported)
      inputs.reportLoss(SECOND_DOCUMENT, sourceOf(second), second.home?.tree === inputs.tree);
    return first;
  }

  async #descend<T>(work: () => Promise<T>): Promise<T> {
    if (++this.#depth > LIMITS.nesting)
      throw new LimitExceeded(`Kustomizations are nested more than ${LIMITS.nesting} deep.`);
    const result = await work();
    this.#depth--;
    return result;
  }

  async #rewrite(
    document: Document<JsonObject>,
    references: readonly FileReference[],
    folder: string,
  ): Promise<JsonObject> {
    const sites = references.map((reference) => ({ ...reference, document, folder }));
    const plugins = sites.filter((site) => site.role === 'plugin');
    const texts = new Map<string, string>();
    for (const site of sites) if (site.role !== 'plugin') texts.set(formatPath(site.path), await this.#follow(site));
    const rewritten = {
      ...objectAt(mapScalars(document.value, (scalar, path) => texts.get(formatPath(path)) ?? scalar)),
    };
    for (const field of new Set(plugins.map((site) => String(site.path[0])))) {
      const settings = await this.#pluginSettings(plugins.filter((site) => site.path[0] === field));
      // An entry that is not text stays, for kustomize to complain about.
      const malformed = listAt(document.value, field).filter((entry) => isObject(entry));
      rewritten[field] = [this.inputs.addGenerated(settings.map(toJson).join('\n---\n'), folder), ...malformed];
    }
    return rewritten;
  }

  /** Checks and copies what a reference names, and returns the text to put in its place. */
  async #follow(site: Site): Promise<string> {
    this.inputs.budget.checkDeadline();
    const { role, text, folder } = site;
    const embedded = role === 'patch' || role === 'patch-text' ? this.#embedded(site) : [];
    this.#addPatches(site, embedded);
    if (role === 'patch-text') {
      this.patchTexts.push(site);
      return this.inputs.asWeRead(text, embedded);
    }
    // Kustomize takes text that it cannot use as a patch for a path, so it is given a file instead.
    if (embedded.length > 0) return this.inputs.addGenerated(this.inputs.asWeRead(text, embedded), folder);

    const named = role === 'keyed-data' ? text.slice(text.indexOf('=') + 1) : text;
    const found = await this.#find({ ...site, text: named }, role === 'resource');
    if (!found) return text;
    // A file's name is the default of its key, and a download is kept under another.
    const key = role === 'keyed-data' ? text.slice(0, -named.length) || `${posix.basename(named)}=` : '';
    return key + referenceTo(posix.join(ROOT_COPY, await this.#load(site, found)), folder);
  }

  /** Returns the path that kustomize is to read. */
  async #load(site: Site, found: Found): Promise<string> {
    const { role } = site;
    const { path } = found;
    if (found.type === 'folder') return this.#descend(() => this.addFolder(found.real, this.#reporter(site)));
    if (role === 'data') this.inputs.addData(path);
    else if (role === 'keyed-data' || role === 'env-file') addGeneratorFile(site, path, this.inputs);
    else if (role === 'resource') this.#checkObjects(this.inputs.addYaml(path));
    else if (role === 'configuration') this.configurations.add(this.#onlyDocument(path)?.value ?? null);
    else this.#addPatches(site, this.inputs.addYaml(path));
    return path;
  }

  #addPatches(site: Site, documents: readonly Document[]): void {
    const target = objectAt(site.document.value, ...site.path.slice(0, -1), 'target');
    this.inputs.budget.spend('steps', documents.length);
    for (const document of documents) this.patches.push({ document, target });
  }

  /** A path is YAML too, but only a string. */
  #embedded({ text, document, path }: Site): Document[] {
    return this.inputs.parseEmbedded(text, document, path).filter(({ value }) => typeof value === 'object');
  }

  async #find(site: Site, mayBeFolder: boolean): Promise<Found | undefined> {
    const { text, folder } = site;
    const local = this.inputs.mounts.find(folder, text);
    const entry = local.type !== 'file' && isRemote(text) ? await this.#findRemote(site, mayBeFolder) : local;
    if (entry?.type === 'file' || (entry?.type === 'folder' && mayBeFolder)) return entry;
    if (entry)
      this.#reporter(site)(
        refusals.unusablePath(entry === local ? text : this.inputs.mounts.display(entry.path), entry),
      );
    return undefined;
  }

  async #findRemote({ text, document, path }: Site, mayBeFolder: boolean): Promise<Reached | undefined> {
    const { mounts } = this.inputs;
    const place = await this.inputs.getRemote(remoteTargets(text, mayBeFolder), document, path);
    return place && mounts.find(mounts.add(place.tree), place.path);
  }

  async #pluginSettings(sites: readonly Site[]): Promise<JsonObject[]> {
    const entries = sites.map((site) => ({ site, embedded: this.#embedded(site) }));
    // Kustomize runs the plugins that are written in place before those in files.
    const plugins = entries.flatMap(({ site, embedded }) => embedded.map((document) => ({ site, document })));
    for (const { site } of entries.filter(({ embedded }) => embedded.length === 0))
      for (const document of await this.#pluginFiles(site)) plugins.push({ site, document });
    const settings: JsonObject[] = [];
    for (const { site, document } of plugins) {
      const references = isMap(document) ? referencesOfPlugin(document.value) : undefined;
      if (references && isMap(document)) settings.push(await this.#rewrite(document, references, site.folder));
      else this.inputs.report(document, [], refusals.externalPlugin(document.value));
    }
    return settings;
  }

  #pluginsIn(path: string): readonly Document[] {
    const documents = this.inputs.addYaml(path);
    this.inputs.budget.spend('documents', documents.length);
    return documents;
  }

  async #pluginFiles(site: Site): Promise<readonly Document[]> {
    const found = await this.#find(site, true);
    // A folder can list another many times over, at every level.
    this.inputs.budget.spend('documents');
    if (found?.type !== 'folder') return found ? this.#pluginsIn(found.path) : [];
    const [, document] = this.kustomizationIn(found.real, this.#reporter(site)) ?? [];
    if (!document) return [];
    const transforming = Object.keys(document.value).find((key) => !PLUGIN_FOLDER_FIELDS.includes(foldCase(key)));
    if (transforming !== undefined) this.inputs.report(document, [transforming], refusals.transformedPlugins());
    const listed = referencesOfKustomization(document.value).filter(({ role }) => role === 'resource');
    return this.#descend(async () => {
      const files: (readonly Document[])[] = [];
      for (const it of listed) files.push(await this.#pluginFiles({ ...it, document, folder: found.real }));
      return files.flat();
    });
  }
}
