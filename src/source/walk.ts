import { posix } from 'node:path';
import { messageOf, systemCodeOf } from '../report/errors.ts';
import type { Finding } from '../report/finding.ts';
import type { Budget } from './budget.ts';
import { unreadableFinding } from './file.ts';
import { IgnoreFiles } from './ignore-file.ts';
import { Submodules } from './submodule.ts';
import type { SourceTool } from './tool.ts';
import { DIRECTORY, SOURCE_TOOLS } from './tools.ts';
import type { Entry, FileTree } from './tree.ts';

/** A file or folder, and the tool that builds it. */
export interface Claim {
  readonly tool: SourceTool;
  readonly path: string;
  /** The file itself, or the one that marks the folder. */
  readonly file: string;
  /** The claimed folder that it lies in, which only a walk that enters them finds. */
  readonly within?: Claim;
}

/** What some paths hold. */
export interface Inventory {
  readonly claims: readonly Claim[];
  /** Files without an extension, which are not read. */
  readonly bare: readonly string[];
  readonly findings: readonly Finding[];
}

export interface WalkOptions {
  readonly budget: Budget;
  /** Files and folders that are passed over, besides those in `.presyncignore`. */
  readonly skip?: (path: string, isFolder: boolean) => boolean;
  /** For folders that a team's `.presyncignore` has no say over. */
  readonly ignoreFiles?: false;
  /** Also list what lies in a claimed folder. */
  readonly enter?: boolean;
  /** Also list names that start with a dot. */
  readonly hidden?: boolean;
}

type Skip = NonNullable<WalkOptions['skip']>;

const NO_FOLDER = /\.(?:md|txt|rst|adoc|pdf|png|jpe?g|gif|svg|sh|py|tf|toml|lock|sock)$/i;

export const toolForFile = (path: string): SourceTool | undefined =>
  SOURCE_TOOLS.find(({ files }) => files?.test(path));

class Walker implements Inventory {
  readonly claims: Claim[] = [];
  readonly bare: string[] = [];
  readonly findings: Finding[] = [];
  readonly #tree: FileTree;
  readonly #submodules: Submodules;
  readonly #skips: Skip;
  readonly #options: WalkOptions;
  /** By real path, so that links and overlapping arguments read nothing twice. */
  readonly #seen = new Set<string>();
  readonly #claimedFolders = new Set<string>();

  constructor(tree: FileTree, submodules: Submodules, skips: Skip, options: WalkOptions) {
    this.#tree = tree;
    this.#submodules = submodules;
    this.#skips = skips;
    this.#options = options;
  }

  visit(path: string, entry: Entry, within?: Claim): void {
    if (entry.type !== 'file' && entry.type !== 'folder') {
      this.findings.push(unreadableFinding(this.#tree.display(path), entry));
      return;
    }
    if (this.#seen.has(entry.real)) return;
    this.#seen.add(entry.real);
    if (entry.type === 'folder') this.#folder(path, entry.real, within);
    else if (!this.#claimFolder(posix.dirname(path), [posix.basename(path)], within))
      this.claims.push({ tool: toolForFile(path) ?? DIRECTORY, path, file: path, within });
  }

  #claimFolder(path: string, names: readonly string[], within?: Claim): Claim | undefined {
    for (const tool of SOURCE_TOOLS) {
      const marker = tool.markers?.find((name) => names.includes(name));
      if (marker === undefined) continue;
      const claim = { tool, path, file: posix.join(path, marker), within };
      if (!this.#claimedFolders.has(path)) this.claims.push(claim);
      this.#claimedFolders.add(path);
      return claim;
    }
    return undefined;
  }

  #names(path: string): string[] | undefined {
    try {
      return this.#tree.list(path);
    } catch (error) {
      this.visit(path, { type: 'unreadable', reason: systemCodeOf(error) ?? messageOf(error) });
      return undefined;
    }
  }

  #folder(path: string, real: string, within?: Claim): void {
    const listed = this.#names(path);
    if (listed?.length === 0) this.#submodules.checkEmptyFolder(real);
    const names = listed?.filter((name) => this.#options.hidden || !name.startsWith('.')) ?? [];
    const markers = SOURCE_TOOLS.flatMap((tool) => tool.markers ?? []).filter(
      (name) => names.includes(name) && !this.#skips(posix.join(path, name), false),
    );
    const claim = this.#claimFolder(path, markers, within);
    if (!claim || this.#options.enter)
      for (const name of names) this.#child(posix.join(path, name), real, claim ?? within);
  }

  #child(path: string, parent: string, within?: Claim): void {
    const entry = this.#tree.entry(path);
    const isFolder = entry.type === 'folder';
    // A bad link may have been a folder of manifests, such as v1.2, whose objects would be pruned.
    const mayBeFolder = isFolder || (entry.type !== 'file' && !NO_FOLDER.test(path));
    const isBare = posix.extname(path) === '';
    if (!(mayBeFolder || isBare || toolForFile(path)) || this.#skips(path, isFolder)) return;
    if (isBare && entry.type === 'file' && !toolForFile(path)) {
      this.bare.push(path);
      return;
    }
    const loops = isFolder && (entry.real === '.' || `${parent}/`.startsWith(`${entry.real}/`));
    this.visit(path, loops ? { type: 'unreadable', reason: 'it is a link to a folder that holds it' } : entry, within);
  }
}

/** Folders are searched at every depth. A file that is named itself is read whatever its extension. */
export function walk(tree: FileTree, paths: readonly string[], options: WalkOptions): Inventory {
  const { budget, skip } = options;
  const ignoreFiles = options.ignoreFiles === false ? undefined : new IgnoreFiles(tree, budget);
  const submodules = new Submodules(tree, budget);
  const skips: Skip = (path, isFolder) => Boolean(skip?.(path, isFolder) || ignoreFiles?.ignores(path, isFolder));
  const walker = new Walker(tree, submodules, skips, options);
  for (const path of paths) walker.visit(posix.normalize(path).replace(/(.)\/$/, '$1'), tree.entry(path));
  walker.findings.push(...(ignoreFiles?.findings ?? []), ...submodules.findings);
  return walker;
}

/** The paths that one tool is to build. */
export function claimedBy(tool: SourceTool, { claims }: Inventory): string[] {
  return claims.flatMap((claim) => (claim.tool === tool ? claim.path : []));
}
