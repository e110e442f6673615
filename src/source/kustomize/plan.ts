import { posix } from 'node:path';
import { formatPath, isObject, type JsonObject, listAt, objectAt, type Path } from '../../kube/json.ts';
import type { Problem } from '../../report/finding.ts';
import { LIMITS, LimitExceeded } from '../budget.ts';
import { type Document, sourceOf } from '../document.ts';
import { withoutExcerpt } from '../excerpt.ts';
import { mapScalars } from '../map-scalars.ts';
import { ROOT_COPY } from '../sandbox.ts';
import type { Entry } from '../tree.ts';
import { type BuildFiles, referenceTo, toJson } from './inputs.ts';
import { KUSTOMIZATION_NAMES } from './names.ts';
import { type FileReference, foldCase, isRemote, referencesOfKustomization, referencesOfPlugin } from './references.ts';
import * as refusals from './refusals.ts';

export interface Kustomization {
  /** The real folder, from which its paths start. */
  readonly folder: string;
  readonly path: string;
  readonly document: Document;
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

  addFolder(folder: string, report: Reporter): void {
    if (this.#visited.has(folder)) return;
    this.#visited.add(folder);
    const [path, document] = this.#kustomizationIn(folder, report) ?? [];
    if (path === undefined || !document) return;
    for (const [key, value] of Object.entries(document.value)) {
      const problem = refusals.refusedField(key);
      const isUnusedHelm = problem?.rule === 'input.unsupported' && toJson(value ?? []) === '[]';
      if (problem && !isUnusedHelm) this.#report(document, [key], problem);
    }
    const rewritten = this.#rewrite(document, referencesOfKustomization(document.value), folder);
    this.kustomizations.push({ folder, path, document, rewritten });
  }

  #report(document: Document, path: Path, problem: Problem): void {
    // The line is left out, because a URL in it may carry a token.
    const source = withoutExcerpt(sourceOf(document, path));
    this.inputs.findings.push({ ...problem, ...(path.length > 0 && { field: formatPath(path) }), source });
  }

  #reporter({ document, path }: Site): Reporter {
    return (problem) => this.#report(document, path, problem);
  }

  #kustomizationIn(folder: string, report: Reporter): [string, Document<JsonObject>] | undefined {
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
    if (findings.length === reported) report(refusals.notAMap(tree.display(path)));
    return undefined;
  }

  #descend<T>(work: () => T): T {
    if (++this.#depth > LIMITS.nesting)
      throw new LimitExceeded(`Kustomizations are nested more than ${LIMITS.nesting} deep.`);
    const result = work();
    this.#depth--;
    return result;
  }

  #rewrite(document: Document<JsonObject>, references: readonly FileReference[], folder: string): JsonObject {
    const sites = references.map((reference) => ({ ...reference, document, folder }));
    const plugins = sites.filter((site) => site.role === 'plugin');
    const texts = new Map(
      sites.filter((site) => site.role !== 'plugin').map((site) => [formatPath(site.path), this.#follow(site)]),
    );
    const rewritten = {
      ...objectAt(mapScalars(document.value, (scalar, path) => texts.get(formatPath(path)) ?? scalar)),
    };
    for (const field of new Set(plugins.map((site) => String(site.path[0])))) {
      const settings = this.#pluginSettings(plugins.filter((site) => site.path[0] === field));
      // An entry that is not text stays, for kustomize to complain about.
      const malformed = listAt(document.value, field).filter((entry) => isObject(entry));
      rewritten[field] = [this.inputs.addGenerated(settings.map(toJson).join('\n---\n'), folder), ...malformed];
    }
    return rewritten;
  }

  /** Checks and copies what a reference names, and returns the text to put in its place. */
  #follow(site: Site): string {
    this.inputs.budget.checkDeadline();
    const { role, text, folder } = site;
    const embedded = role === 'patch' || role === 'patch-text' ? this.#embedded(site) : [];
    this.#addPatches(site, embedded);
    if (role === 'patch-text') return text;
    // Kustomize takes text that it cannot use as a patch for a path, so it is given a file instead.
    if (embedded.length > 0) return this.inputs.addGenerated(text, folder);

    const key = role === 'keyed-data' ? text.slice(0, text.indexOf('=') + 1) : '';
    const found = this.#find({ ...site, text: text.slice(key.length) }, role === 'resource');
    if (!found) return text;
    this.#load(site, found);
    return key + referenceTo(posix.join(ROOT_COPY, found.type === 'folder' ? found.real : found.path), folder);
  }

  #load(site: Site, found: Found): void {
    const { role } = site;
    if (found.type === 'folder') this.#descend(() => this.addFolder(found.real, this.#reporter(site)));
    else if (role === 'data' || role === 'keyed-data') this.inputs.addData(found.path);
    else if (role === 'env-file') this.#addEnvFile(site, found.path);
    else if (role === 'resource') this.inputs.addYaml(found.path);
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
    return this.inputs
      .parseEmbedded(text, () => sourceOf(document, path))
      .filter(({ value }) => typeof value === 'object');
  }

  #find(site: Site, mayBeFolder: boolean): Found | undefined {
    const { text, folder } = site;
    const path = posix.join(folder, text);
    const entry = this.inputs.tree.entry(posix.isAbsolute(text) ? text : path);
    if (entry.type === 'file') return { ...entry, path };
    if (entry.type === 'folder' && mayBeFolder && !isRemote(text)) return { ...entry, path };
    this.#reporter(site)(isRemote(text) ? refusals.remote(text) : refusals.unusablePath(text, entry));
    return undefined;
  }

  #pluginSettings(sites: readonly Site[]): JsonObject[] {
    const entries = sites.map((site) => ({ site, embedded: this.#embedded(site) }));
    // Kustomize runs the plugins that are written in place before those in files.
    const inPlace = entries.flatMap(({ site, embedded }) => embedded.map((document) => ({ site, document })));
    const inFiles = entries.flatMap(({ site, embedded }) =>
      embedded.length > 0 ? [] : this.#pluginFiles(site).map((document) => ({ site, document })),
    );
    return [...inPlace, ...inFiles].flatMap(({ site, document }): JsonObject[] => {
      const references = isMap(document) ? referencesOfPlugin(document.value) : undefined;
      if (references && isMap(document)) return [this.#rewrite(document, references, site.folder)];
      this.#report(document, [], refusals.externalPlugin(document.value));
      return [];
    });
  }

  #pluginsIn(path: string): readonly Document[] {
    const documents = this.inputs.addYaml(path);
    this.inputs.budget.spend('documents', documents.length);
    return documents;
  }

  #pluginFiles(site: Site): readonly Document[] {
    const found = this.#find(site, true);
    // A folder can list another many times over, at every level.
    this.inputs.budget.spend('documents');
    if (found?.type !== 'folder') return found ? this.#pluginsIn(found.path) : [];
    const [, document] = this.#kustomizationIn(found.real, this.#reporter(site)) ?? [];
    if (!document) return [];
    const transforming = Object.keys(document.value).find((key) => !PLUGIN_FOLDER_FIELDS.includes(foldCase(key)));
    if (transforming !== undefined) this.#report(document, [transforming], refusals.transformedPlugins());
    const listed = referencesOfKustomization(document.value).filter(({ role }) => role === 'resource');
    return this.#descend(() => listed.flatMap((it) => this.#pluginFiles({ ...it, document, folder: found.real })));
  }
}
