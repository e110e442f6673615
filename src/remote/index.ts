import { setMaxListeners } from 'node:events';
import { posix } from 'node:path';
import { compareText } from '../kube/json.ts';
import { causeOf, ToolError } from '../report/errors.ts';
import type { Problem } from '../report/finding.ts';
import type { ResolvedSource } from '../report/report.ts';
import { repositoryKey } from '../source/git/url.ts';
import type { RemoteFiles, RemoteOptions, RemoteRef } from '../source/remote.ts';
import { folderTree } from '../source/tree.ts';
import { addressOf, describeSource, isUnder, originOf, parseAddress, shownUrl } from './address.ts';
import { Cache, type CacheEntry, FILE_NAMES } from './cache.ts';
import { fromCheckouts } from './checkouts.ts';
import { DOWNLOAD_LIMITS, type Download, type Located, Unavailable } from './download.ts';
import { looksPinned, unpinned } from './pinning.ts';
import { Progress } from './progress.ts';

/** What one app may read, and for how long it can wait. */
export interface RemoteAccess {
  /** The platform's `Config.spec.remotes` for the app, if the platform's policy has any. */
  readonly allowed?: readonly string[];
  readonly deadline?: number;
}

interface Wanted {
  readonly ref: RemoteRef;
  readonly address: URL;
  /** Absent where nothing binds it. */
  readonly allowed?: readonly string[];
  readonly deadline: number;
}

function isAllowed(url: URL | undefined, allowed: Wanted['allowed']): boolean {
  const covers = (folder: URL | undefined): boolean => Boolean(folder && url && isUnder(folder, url));
  return !allowed || allowed.map(parseAddress).some(covers);
}

function askPlatform(url: string): string {
  return `Ask the platform team to add ${url} to spec.remotes in a Config of the platform policy, or copy the files into the repository.`;
}

function notAtHand(ref: RemoteRef, why: string, remedy: string, rule: Problem['rule'] = 'input.unsupported'): Problem {
  return { rule, message: `${describeSource(ref).replace('the', 'The')} ${why}.`, remedy };
}

function howToSupply(ref: RemoteRef, canFetch: boolean): string {
  const url = shownUrl(ref.url);
  const [key, holding] =
    ref.type === 'file'
      ? [url.replace(/\/[^/]*$/, ''), `a folder that holds ${posix.basename(url)}`]
      : [url, ref.type === 'git' ? 'a checkout' : `a folder that holds ${ref.name}/ or ${ref.name}-VERSION.tgz`];
  return `Pass ${canFetch ? '--fetch to download it, or ' : ''}--repo ${key}=DIR with ${holding}.`;
}

/** The name of a source in the cache. Unlike `repositoryKey` it keeps apart all that policy can. */
function keyOf(ref: RemoteRef, address: URL): string {
  const place = originOf(address) + (ref.type === 'file' ? address.pathname : address.pathname.replace(/\/+$/, ''));
  const which =
    ref.type === 'chart' ? [ref.name, ref.version, ref.digest] : ref.type === 'git' ? [ref.revision, ref.version] : [];
  return JSON.stringify([ref.type, place, address.search, ...which.map((it) => it ?? '')]);
}

/** Each protocol is loaded only to download. */
async function locate({ ref, address }: Wanted, download: Download): Promise<Located> {
  if (ref.type === 'git') return (await import('./git.ts')).locateCommit(ref, address, download);
  if (ref.type === 'file') return (await import('./file.ts')).locateFile(address, looksPinned(ref), download);
  if (address.protocol === 'oci:') return (await import('./registry.ts')).locateInRegistry(ref, address, download);
  return (await import('./chart-repository.ts')).locateChart(ref, address, download);
}

function filesOf({ ref, address }: Wanted, entry: CacheEntry, cache: Cache): RemoteFiles {
  const [folder, place] = [cache.folderOf(entry.content), repositoryKey(shownUrl(ref.url))];
  if (ref.type === 'git') return { tree: folderTree(folder, place), path: '.' };
  const path = FILE_NAMES[ref.type];
  const name = ref.type === 'chart' ? `${place}/${[ref.name, entry.version].filter(Boolean).join('-')}.tgz` : place;
  const tree = { ...folderTree(folder), display: (inner: string) => posix.join(name, posix.relative(path, inner)) };
  return { tree, path, ...(address.protocol === 'oci:' && { digest: entry.digest }) };
}

/** The remote sources of one run: from `--repo`, else the cache, else a download. */
export class RemoteSources {
  readonly #options: RemoteOptions;
  readonly #shared = new Map<string, Promise<unknown>>();
  /** What this run has asked a server about, and so does not ask again. */
  readonly #fresh = new Map<string, CacheEntry>();
  readonly #resolved = new Map<string, ResolvedSource>();

  constructor(options: RemoteOptions) {
    this.#options = options;
  }

  get resolved(): ResolvedSource[] {
    return [...this.#resolved].sort(([a], [b]) => compareText(a, b)).map(([, source]) => source);
  }

  #once<T>(key: readonly unknown[], compute: () => Promise<T>): Promise<T> {
    const text = JSON.stringify(key);
    const result = this.#shared.get(text) ?? compute();
    this.#shared.set(text, result);
    return result as Promise<T>;
  }

  #found(ref: RemoteRef, files: RemoteFiles, found: Pick<Located, 'version' | 'digest' | 'pinned'>): RemoteFiles {
    const { version, digest, pinned } = found;
    const source = {
      type: ref.type,
      url: shownUrl(ref.url),
      ...(ref.type === 'chart' && { name: ref.name }),
      version,
      digest,
    };
    this.#resolved.set(JSON.stringify(source), source);
    return pinned ? files : { ...files, unpinned: unpinned(ref, version) };
  }

  /** Throws a `ToolError` if a server cannot be reached. */
  get(ref: RemoteRef, access: RemoteAccess): Promise<RemoteFiles | Problem> {
    const { downloads } = this.#options;
    const allowed = downloads && (access.allowed ?? (downloads === 'policy' ? [] : undefined));
    return this.#once([allowed, ref], () => this.#resolve(ref, { ...access, allowed }));
  }

  async #resolve(ref: RemoteRef, { allowed, deadline = Infinity }: RemoteAccess): Promise<RemoteFiles | Problem> {
    const { checkouts, cache: folder, downloads } = this.#options;
    const given = fromCheckouts(ref, checkouts);
    if (given && 'tree' in given)
      return this.#found(ref, { tree: given.tree, path: given.path }, { ...given, pinned: looksPinned(ref) });

    const address = addressOf(ref);
    if (!address) {
      const remedy = `Write an https:// URL, oci:// for a registry or ssh:// for Git. ${downloads === 'policy' ? '' : howToSupply(ref, false)}`;
      return given ?? notAtHand(ref, 'has no address that can be downloaded from', remedy.trim());
    }
    if (!isAllowed(address, allowed)) {
      return notAtHand(ref, 'is not among the remotes that the platform policy allows', askPlatform(shownUrl(address)));
    }
    const wanted = { ref, address, allowed, deadline };
    const cache = folder === undefined ? undefined : new Cache(folder);
    const found = cache && (await this.#fromCacheOrServer(wanted, cache));
    return found ?? given ?? notAtHand(ref, 'is not at hand', howToSupply(ref, cache !== undefined));
  }

  async #fromCacheOrServer(wanted: Wanted, cache: Cache): Promise<RemoteFiles | Problem | undefined> {
    try {
      const entry = this.#cached(wanted, cache) ?? (this.#options.downloads && (await this.#download(wanted, cache)));
      return entry && this.#found(wanted.ref, filesOf(wanted, entry, cache), entry);
    } catch (error) {
      if (!(error instanceof Unavailable)) throw error;
      return notAtHand(wanted.ref, `cannot be downloaded: ${error.message}`, error.remedy, error.rule);
    }
  }

  #cached({ ref, address, allowed }: Wanted, cache: Cache): CacheEntry | undefined {
    const key = keyOf(ref, address);
    const entry = this.#fresh.get(key) ?? cache.find(key);
    const isCurrent = entry?.pinned || !this.#options.downloads || this.#fresh.has(key);
    return isCurrent && entry?.via.every((url) => isAllowed(parseAddress(url), allowed)) ? entry : undefined;
  }

  async #download(wanted: Wanted, cache: Cache): Promise<CacheEntry> {
    const { ref, allowed, deadline } = wanted;
    const milliseconds = Math.max(0, Math.min(DOWNLOAD_LIMITS.seconds * 1000, deadline - Date.now()));
    const signal = AbortSignal.timeout(Math.ceil(milliseconds));
    // Each request listens to it, and a registry's tags can take many.
    setMaxListeners(0, signal);
    const progress = this.#options.progress ? new Progress(describeSource(ref)) : undefined;
    const via = new Set<string>();
    const download: Download = {
      cache,
      signal,
      admitUnknown() {
        if (!allowed) via.add('unknown');
        return !allowed;
      },
      admit(url) {
        via.add(shownUrl(url));
        if (isAllowed(url, allowed)) return;
        const message = `its server leads to ${shownUrl(url)}, which the platform policy does not allow`;
        throw new Unavailable(message, askPlatform('that address, or a folder above it,'));
      },
      once: (key, compute) => this.#once([allowed, key], compute),
      onProgress: (bytes) => progress?.update(bytes),
    };
    try {
      await this.#once(['sweep'], () => cache.sweep());
      return await this.#store(wanted, await locate(wanted, download), { cache, via });
    } catch (error) {
      if (error instanceof Unavailable || error instanceof ToolError) throw error;
      const cause = signal.aborted ? `it did not arrive within ${Math.round(milliseconds / 1000)} s` : causeOf(error);
      throw new ToolError(`Could not download ${describeSource(ref)}: ${cause}.`);
    } finally {
      progress?.end();
    }
  }

  async #store(
    wanted: Wanted,
    located: Located,
    { cache, via }: { cache: Cache; via: Set<string> },
  ): Promise<CacheEntry> {
    const { exact, version, pinned } = located;
    const earlier = exact && this.#cached({ ...wanted, ref: exact }, cache);
    const isSame = earlier && earlier.digest === (located.digest ?? earlier.digest);
    const { content, digest } = isSame ? earlier : await located.store();
    const entry = { content, version, digest, pinned, via: [...new Set([...via, ...(isSame ? earlier.via : [])])] };
    const key = keyOf(wanted.ref, wanted.address);
    if (exact && !isSame) {
      // A commit is not of the branch that it was first found on.
      const named = exact.type === 'git' ? undefined : version;
      await cache.record(keyOf(exact, wanted.address), { ...entry, version: named, pinned: true });
    }
    await cache.record(key, entry);
    this.#fresh.set(key, entry);
    return entry;
  }
}
