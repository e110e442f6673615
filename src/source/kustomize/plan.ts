import { posix } from 'node:path';
import { formatPath, isObject, type JsonObject, listAt, objectAt } from '../../kube/json.ts';
import type { Problem } from '../../report/finding.ts';
import { LIMITS, LimitExceeded } from '../budget.ts';
import { type Document, documentWithoutLines, withValue } from '../document.ts';
import { mapScalars } from '../map-scalars.ts';
import { ROOT_COPY } from '../sandbox.ts';
import type { Entry } from '../tree.ts';
import { type BuildFiles, referenceTo, toJson, withEntries } from './inputs.ts';
import { KUSTOMIZATION_NAMES } from './names.ts';
import { type FileReference, foldCase, isRemote, referencesOfKustomization, referencesOfPlugin } from './references.ts';
import * as refusals from './refusals.ts';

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

/** A reference, the document that holds it, and the folder that it starts from. */
interface Site extends FileReference {
  readonly document: Document;
  readonly folder: string;
}

type Found = Extract<Entry, { real: string }> & { readonly path: string };
type Reporter = (problem: Problem) => void;

const PLUGIN_FOLDER_FIELDS = ['apiVersion', 'kind', 'metadata', 'resources', 'bases'].map(foldCase);
const SOPS_ENV_FILE = /^sops_mac=ENC\[/m;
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
  readonly configurations = new Set<Document>();
  readonly inputs: BuildFiles;
  readonly #visited = new Set<string>();
  #depth = 0;

  constructor(inputs: BuildFiles) {
    this.inputs = inputs;
  }

  async addFolder(folder: string, report: Reporter): Promise<void> {
    if (this.#visited.has(folder)) return;
    this.#visited.add(folder);
    const [path, document] = this.kustomizationIn(folder, report) ?? [];
    if (document) await this.add(folder, document, { path });
  }

  /** `path` is the kustomization's file, if it has one. `built` are resources that are in no file. */
  async add(
    folder: string,
    document: Document<JsonObject>,
    {
      path = posix.join(folder, 'kustomization.yaml'),
      built = [],
    }: { path?: string; built?: readonly Document[] } = {},
  ): Promise<Kustomization> {
    const { inputs } = this;
    this.#visited.add(folder);
    for (const [key, value] of Object.entries(document.value)) {
      const needsHelm = foldCase(key).startsWith('HELMCHART') && toJson(value ?? []) !== '[]';
      const problem = needsHelm ? refusals.needsHelm(key) : refusals.unknownField(key);
      if (problem) inputs.report(document, [key], problem);
    }
    const followed = await this.#rewrite(document, referencesOfKustomization(document.value), folder);
    this.#checkObjects(built);
    const rewritten = withEntries(
      followed,
      'resources',
      built.map((it) => inputs.addBuilt(it, folder)),
    );
    const kustomization = { folder, path, document, rewritten };
    this.kustomizations.push(kustomization);
    return kustomization;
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
    const { tree, findings } = this.inputs;
    const names = KUSTOMIZATION_NAMES.filter((name) => tree.entry(posix.join(folder, name)).type !== 'missing');
    const [name] = names;
    if (name === undefined || names.length > 1) {
      report(refusals.notOneKustomization(tree.display(folder), names));
      return undefined;
    }
    const path = posix.join(folder, name);
    const reported = findings.length;
    const [document] = this.inputs.addYaml(path);
    if (document && isMap(document)) return [path, document];
    if (findings.length > reported) return undefined;
    if (!document && mayBeEmpty) return [path, withValue(documentWithoutLines(null, tree.display(path)), {})];
    report(refusals.notAMap(tree.display(path)));
    return undefined;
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
    if (role === 'patch-text') return text;
    // Kustomize takes text that it cannot use as a patch for a path, so it is given a file instead.
    if (embedded.length > 0) return this.inputs.addGenerated(text, folder);

    const key = role === 'keyed-data' ? text.slice(0, text.indexOf('=') + 1) : '';
    const found = await this.#find({ ...site, text: text.slice(key.length) }, role === 'resource');
    if (!found) return text;
    await this.#load(site, found);
    return key + referenceTo(posix.join(ROOT_COPY, found.type === 'folder' ? found.real : found.path), folder);
  }

  async #load(site: Site, found: Found): Promise<void> {
    const { role } = site;
    if (found.type === 'folder') await this.#descend(() => this.addFolder(found.real, this.#reporter(site)));
    else if (role === 'data' || role === 'keyed-data') this.inputs.addData(found.path);
    else if (role === 'env-file') this.#addEnvFile(site, found.path);
    else if (role === 'resource') this.#checkObjects(this.inputs.addYaml(found.path));
    else if (role === 'configuration') for (const it of this.inputs.addYaml(found.path)) this.configurations.add(it);
    else this.#addPatches(site, this.inputs.addYaml(found.path));
  }

  /** Flux decrypts such a file before its own build. After ours it would apply the ciphertext as the values. */
  #addEnvFile(site: Site, path: string): void {
    const content = Buffer.from(this.inputs.addData(path)).toString();
    if (SOPS_ENV_FILE.test(content)) this.#reporter(site)(refusals.encryptedEnvFile(site.text));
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
    const entry = this.inputs.find(folder, text);
    if (entry.type === 'file' || (entry.type === 'folder' && mayBeFolder && !isRemote(text))) return entry;
    this.#reporter(site)(isRemote(text) ? refusals.remote(text) : refusals.unusablePath(text, entry));
    return undefined;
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
