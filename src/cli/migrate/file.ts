import { readFileSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { editFile } from '../../adopt/migrate/edit-file.ts';
import { migrate } from '../../adopt/migrate/index.ts';
import { outcomeOf } from '../../adopt/migrate/outcome.ts';
import type { Rewrite } from '../../adopt/migrate/rewrite.ts';
import { toReadableYaml } from '../../adopt/readable-yaml.ts';
import { RENDER } from '../../api/render.ts';
import type { CommandLine } from '../../app/command-line.ts';
import type { Definition } from '../../fleet/definition.ts';
import { readDefinitions } from '../../fleet/definitions.ts';
import { definitionsAmong } from '../../fleet/follow.ts';
import type { Fleet } from '../../fleet/member.ts';
import { followDefinition } from '../../fleet/select.ts';
import { type Json, jsonEquals, stringAt, valueAt } from '../../kube/json.ts';
import { isKind, nameOf } from '../../kube/object.ts';
import { UsageError } from '../../report/errors.ts';
import type { SourceLocation } from '../../report/finding.ts';
import { formatFindings } from '../../report/formats/text.ts';
import { gradeByDefault } from '../../report/grade.ts';
import { decodeText } from '../../source/decode.ts';
import { type Manifest, sourceOf } from '../../source/document.ts';
import { leavesRoot, treePath } from '../../source/tree.ts';
import type { AppOptions } from '../options.ts';
import { runInputFrom } from '../run-input.ts';
import { STDERR, wantsColour, write } from '../terminal.ts';

export interface MigrateOptions extends AppOptions {
  readonly app: string;
  readonly accept?: boolean;
  readonly write?: boolean;
}

const keyOf = (object: Json): string =>
  [['apiVersion'], ['kind'], ['metadata', 'namespace'], ['metadata', 'name']]
    .map((path) => stringAt(object, ...path))
    .join(' ');

function definitionsOf({ members, omissions }: Fleet): Definition[] {
  return [...new Set([...members, ...omissions].flatMap(({ definition: it }) => (it ? [it, it.parent ?? it] : [])))];
}

function placesOf(manifest: Manifest): SourceLocation[] {
  const { source, related } = manifest.locate([]);
  return related ? [source, related] : [source];
}

/** The definition as it reaches each cluster, after overlays and a parent's patches. */
function appliedVersions(written: Manifest, applied: readonly Definition[]): Definition[] {
  const { file, line } = sourceOf(written);
  const isAt = (manifest: Manifest, wanted: number | undefined): boolean =>
    placesOf(manifest).some((place) => place.file === file && (wanted ?? place.line) === place.line);
  const alike = applied.filter(
    ({ manifest }) => manifest.value.kind === written.value.kind && isAt(manifest, undefined),
  );
  const named = alike.filter(({ manifest }) => nameOf(manifest.value) === nameOf(written.value));
  const made = named.length > 0 ? named : alike.filter(({ manifest }) => isAt(manifest, line));
  return made.length > 0 ? made : [{ manifest: written }];
}

/** A kustomize patch of a definition has the same kind, and no source. */
function isPatch({ value: { spec } }: Manifest): boolean {
  const sources = [['sourceRef'], ['source', 'repoURL'], ['sources'], ['sourceHydrator'], ['generators']];
  return sources.every((path) => valueAt(spec, ...path) === undefined);
}

export function textOf(path: string): string {
  const text = decodeText(readFileSync(path), path);
  if (typeof text !== 'string') throw new UsageError(`${path}: ${text.message} ${text.remedy}`);
  return text;
}

/** Moves the definitions of one file, or none of them. */
export class FileMigration {
  readonly #options: MigrateOptions;
  readonly #typed: CommandLine;
  readonly #applied: readonly Definition[];
  /** How many definitions have been rewritten. */
  moved = 0;

  constructor(options: MigrateOptions, typed: CommandLine, fleet: Fleet) {
    this.#options = options;
    this.#typed = typed;
    this.#applied = definitionsOf(fleet);
  }

  #chosen(manifests: readonly Manifest[]): Manifest[] {
    const { name } = this.#options;
    return definitionsAmong(manifests).filter(
      ({ value }) => !isKind(value, RENDER) && (name ?? nameOf(value)) === nameOf(value),
    );
  }

  async #rewrites(chosen: readonly Manifest[], given: readonly Manifest[]): Promise<Map<string, Rewrite> | undefined> {
    const { allowEmpty, accept } = this.#options;
    const run = runInputFrom(this.#options);
    const context = { run, allowEmpty, follow: (it: Definition) => followDefinition(it, given, this.#typed, run) };
    const rewrites = new Map<string, Rewrite>();
    let allMove = true;
    for (const written of chosen) {
      const result = await migrate(written, appliedVersions(written, this.#applied), context);
      const { moves, text } = outcomeOf(written, result, { colour: wantsColour(STDERR), accept });
      write(STDERR, text);
      allMove &&= moves;
      if (result && 'definition' in result) rewrites.set(keyOf(written.value), result);
    }
    if (allMove) this.moved += rewrites.size;
    else if (chosen.length > 1) write(STDERR, 'So no definition of this file moves. --name takes one of them.\n');
    return allMove ? rewrites : undefined;
  }

  /** A chart's template or a jsonnet file cannot be rewritten, but what it should make can be shown. */
  async #ofTemplate(path: string, made: readonly Manifest[]): Promise<string | undefined> {
    if (this.#options.write)
      throw new UsageError(`${path} is a template. Without --write, this prints what it should make.`);
    const rewrites = await this.#rewrites(made, []);
    if (!rewrites) return undefined;
    write(
      STDERR,
      `${path} is a template: change it so that it makes these. "plugin diff --fleet --base HEAD" checks that.\n`,
    );
    return toReadableYaml(
      [...rewrites.values()]
        .flatMap(({ definition, render }) => [definition, ...(render ? [render] : [])])
        .map((object) => ({ object, comments: [] })),
    );
  }

  /** The file's new text. */
  async of(path: string): Promise<string | undefined> {
    const { root } = this.#typed;
    const { documents, findings } = readDefinitions(path, root);
    const faults = gradeByDefault(findings).filter(({ severity }) => severity === 'error');
    const file = treePath(root, resolve(path));
    const made = this.#chosen(
      this.#applied.map(({ manifest }) => manifest).filter((it) => placesOf(it).some((place) => place.file === file)),
    );
    const isTemplate = faults.length > 0 || documents.length === 0 || file.split('/').includes('templates');
    if (made.length > 0 && isTemplate && !this.#isAsWritten(made, documents)) return this.#ofTemplate(path, made);
    write(STDERR, formatFindings(faults, { colour: wantsColour(STDERR) }));
    if (faults.length > 0) return undefined;

    const chosen = this.#chosen(documents);
    if (chosen.length === 0) {
      const named = this.#options.name === undefined ? '' : ` named ${this.#options.name}`;
      throw new UsageError(`${path} holds no Argo CD Application, ApplicationSet or Flux Kustomization${named}.`);
    }
    const rewrites = await this.#rewrites(chosen, documents);
    return rewrites && editFile(textOf(path), (object) => rewrites.get(keyOf(object)));
  }

  #isAsWritten(made: readonly Manifest[], written: readonly Manifest[]): boolean {
    return made.every(({ value }) => written.some((it) => jsonEquals(it.value.spec, value.spec)));
  }

  /** The files in a folder that have something to move. */
  filesIn(folder: string): string[] {
    const { root } = this.#typed;
    const base = leavesRoot(treePath(root, resolve(folder))) ? '.' : root;
    const files = this.#chosen(readDefinitions(folder, root).documents.filter((it) => !isPatch(it))).map((it) =>
      resolve(base, sourceOf(it).file),
    );
    return [...new Set(files)].map((file) => relative('.', file));
  }
}
