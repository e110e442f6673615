import { posix } from 'node:path';
import { artifactGeneratorSpec } from '../api/flux-kustomization.ts';
import { copiesFor, generateArtifact, type SourceByAlias } from '../app/flux/artifact-generator.ts';
import { gitRefOf } from '../app/flux/source.ts';
import { asArtifact } from '../app/flux/source-ignore.ts';
import { describeReference, type FluxReference } from '../app/flux/surroundings.ts';
import { listAt, stringAt } from '../kube/json.ts';
import type { Finding, Problem } from '../report/finding.ts';
import { cached, oncePer } from '../rules/collections.ts';
import { LimitExceeded, limitFinding } from '../source/budget.ts';
import { type Manifest, sourceOf, subDocument } from '../source/document.ts';
import { withoutExcerpt } from '../source/excerpt.ts';
import { withoutCredentials } from '../source/git/url.ts';
import { parseBlock } from '../source/parse-block.ts';
import { type FileTree, subTree } from '../source/tree.ts';
import { type Definition, type FollowContext, notFollowed } from './definition.ts';
import { unfilledIn } from './unfilled.ts';

/** What `flux bootstrap` and the Flux Operator call the source of the repository that they are given. */
const BOOTSTRAP_SOURCE = 'flux-system';
const DEEPEST_GENERATOR = 5;

// Many apps share one tree, and with it what it has learnt of the repository's files.
const pushedFolders = oncePer((_: FileTree) => new Map<string, FileTree>());
const artifacts = oncePer((_: FileTree) => new Map<string, FileTree>());

function packedAs(tree: FileTree, source: Manifest | undefined): FileTree {
  const ignored = stringAt(source?.value.spec, 'ignore') ?? '';
  return cached(artifacts(tree), ignored, () => asArtifact(tree, ignored));
}

/** Finds the files of the Flux sources that one definition names. */
export class FluxSources {
  /** Of the downloads that were of a branch or a range. */
  readonly findings: Finding[] = [];
  readonly #definition: Definition;
  readonly #context: FollowContext;

  constructor(definition: Definition, context: FollowContext) {
    this.#definition = definition;
    this.#context = context;
  }

  /** A source that is made outside Git, or pushed from it, is taken to be this repository if it has the path. */
  #guess({ kind, name }: FluxReference, path: string): FileTree | undefined {
    const { own } = this.#context.repositories;
    // The root is in every repository, so only another path tells this one apart.
    if (path !== '.' && own.entry(path).type !== 'missing') return own;
    if (kind === 'GitRepository') return name === BOOTSTRAP_SOURCE ? own : undefined;
    // An artifact is often pushed from one folder, which then holds the definition too.
    const steps = posix.dirname(sourceOf(this.#definition.manifest).file).split('/');
    const folders = path === '.' ? [] : steps.map((_, depth) => steps.slice(0, depth + 1).join('/'));
    const folder = folders.find((it) => own.entry(posix.join(it, path)).type === 'folder');
    if (folder === undefined) return undefined;
    return cached(pushedFolders(own), folder, () => subTree(own, folder));
  }

  /** The repository itself. `path` is the folder that is wanted of it. */
  async repository(reference: FluxReference, source: Manifest | undefined, path: string): Promise<FileTree | Problem> {
    const { repositories, scope } = this.#context;
    const { manifest, parent } = this.#definition;
    const url = stringAt(source?.value.spec, 'url') ?? stringAt(source?.value.spec, 'bucketName');
    if (!source || !url || unfilledIn(url)) {
      const why = `its source, ${describeReference(reference)}, is not known, and nothing shows that ${path} is in this repository`;
      const unknown = notFollowed(
        why,
        `Correct the path, or pass the ${reference.kind} too, with --apps.`,
        'other-repository',
      );
      return this.#guess(reference, path) ?? (scope === 'chosen' ? repositories.own : unknown);
    }
    const onUnpinned = (problem: Problem): void => {
      this.findings.push({ ...problem, source: withoutExcerpt(sourceOf(source, ['spec', 'ref'])) });
    };
    const wanted = { url, path, onUnpinned, project: manifest.value.metadata.namespace, isChild: Boolean(parent) };
    if (reference.kind === 'GitRepository') {
      if (listAt(source.value.spec, 'include').length === 0)
        return repositories.get({ ...gitRefOf(source.value), ...wanted });
      const why = `${describeReference(reference)} includes other repositories`;
      return notFollowed(why, 'Check its files by their path.', 'other-repository');
    }
    const shown = withoutCredentials(url);
    const lack = {
      message: `it comes from the ${reference.kind} ${shown}`,
      remedy: `Pass --repo ${shown}=DIR with its files.`,
    };
    const guessed = reference.name === BOOTSTRAP_SOURCE ? this.#guess(reference, path) : undefined;
    return (await repositories.atHand(wanted)) ?? guessed ?? repositories.missing(wanted, lack);
  }

  /** The files as Flux's controllers get them. */
  async artifact(reference: FluxReference, path: string, depth = 0): Promise<FileTree | Problem> {
    try {
      if (reference.kind === 'ExternalArtifact') return await this.#generated(reference, depth);
      const source = this.#context.referenced.find(reference, this.#definition);
      const repository = await this.repository(reference, source, path);
      if ('rule' in repository) return repository;
      const artifact = packedAs(repository, source);
      // This reads the ignore files, where their faults can still be reported.
      artifact.entry(path);
      return artifact;
    } catch (error) {
      if (!(error instanceof LimitExceeded)) throw error;
      return limitFinding(error.message);
    }
  }

  async #generated(reference: FluxReference, depth: number): Promise<FileTree | Problem> {
    const all = depth < DEEPEST_GENERATOR ? this.#context.referenced.ofKind('ArtifactGenerator', this.#definition) : [];
    const { namespace } = reference;
    for (const generator of all.filter(({ value }) => (value.metadata.namespace ?? namespace) === namespace)) {
      const spec = parseBlock(artifactGeneratorSpec(), subDocument(generator, ['spec']));
      if (Array.isArray(spec)) continue;
      const byAlias: SourceByAlias = async (alias, path) => {
        const source = spec.sources.find((it) => it.alias === alias);
        if (source) return this.artifact({ ...source, namespace: source.namespace ?? namespace }, path, depth + 1);
        const message = `Its ArtifactGenerator copies from @${alias}, which is none of its sources.`;
        return { rule: 'input.invalid', message, remedy: 'Correct the alias.' };
      };
      const copies = await copiesFor(reference.name, spec, byAlias);
      if (copies) return generateArtifact(copies, byAlias);
    }
    const why = `no Render or ArtifactGenerator was found that makes ${describeReference(reference)}`;
    return notFollowed(why, 'Correct sourceRef, or pass what makes it too, with --apps.', 'definition');
  }
}
