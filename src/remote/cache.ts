import { createHash } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { once } from '../api/kind.ts';
import { systemCodeOf, ToolError } from '../report/errors.ts';

const HOUR_MS = 3_600_000;
const KEPT_UNUSED_MS = 30 * 24 * HOUR_MS;

/** The name of the one file in a folder of content, for what is not a checkout. */
export const FILE_NAMES = { chart: 'chart.tgz', file: 'file' } as const;

const entrySchema = once(() =>
  z.object({
    /** A folder of `content/`. */
    content: z.string().regex(/^(?:chart|file|git)-[\da-f]+$/),
    version: z.string().optional(),
    digest: z.string(),
    pinned: z.boolean(),
    /** The other addresses that the download went to, for which a reader needs leave too. */
    via: z.array(z.string()),
  }),
);

/** What a source last resolved to. */
export type CacheEntry = z.output<ReturnType<typeof entrySchema>>;

function sha256(bytes: Uint8Array | string): string {
  return createHash('sha256').update(bytes).digest('hex');
}

export function digestOf(bytes: Uint8Array): string {
  return `sha256:${sha256(bytes)}`;
}

/**
 * Downloads in `content/`, named by their digests, and in `sources/` what each source resolved to. Content is reached
 * only through a source, so that knowing a digest gives no access. Everything is made in `tmp/` and then renamed, so
 * processes need no locks and never see half of anything.
 */
export class Cache {
  readonly #root: string;

  constructor(root: string) {
    this.#root = join(root, 'v1');
  }

  folderOf(content: string): string {
    return join(this.#root, 'content', content);
  }

  #isWhole(content: string): boolean {
    const [type, digest] = content.split('-');
    if (type !== 'chart' && type !== 'file') return existsSync(this.folderOf(content));
    const file = join(this.folderOf(content), FILE_NAMES[type]);
    return existsSync(file) && sha256(readFileSync(file)) === digest;
  }

  /** What is damaged is not there. */
  find(source: string): CacheEntry | undefined {
    let entry: CacheEntry | undefined;
    try {
      const read = entrySchema().parse(JSON.parse(readFileSync(join(this.#root, 'sources', sha256(source)), 'utf8')));
      if (this.#isWhole(read.content)) entry = read;
      // Last, as a cache that cannot be written to still serves.
      if (entry) utimesSync(this.folderOf(entry.content), new Date(), new Date());
    } catch {}
    return entry;
  }

  #writing<T>(write: () => T): T {
    try {
      return write();
    } catch (error) {
      throw new ToolError(
        `The cache ${this.#root} cannot be written to (${systemCodeOf(error)}). Set PRESYNC_CACHE to a writable folder with room.`,
      );
    }
  }

  /** Calls `use` with an empty folder, from which content can be moved into the cache. */
  async withScratch<T>(use: (folder: string) => T | Promise<T>): Promise<T> {
    const folder = this.#writing(() => {
      for (const name of ['tmp', 'content', 'sources']) {
        mkdirSync(join(this.#root, name), { recursive: true, mode: 0o700 });
      }
      return mkdtempSync(join(this.#root, 'tmp/'));
    });
    try {
      return await use(folder);
    } finally {
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  /** Another process may have been first with the same content. */
  addFolder(content: string, folder: string): void {
    this.#writing(() => {
      try {
        renameSync(folder, this.folderOf(content));
      } catch (error) {
        if (!existsSync(this.folderOf(content))) throw error;
      }
    });
  }

  async #replace(file: string, bytes: Uint8Array | string): Promise<void> {
    await this.withScratch((scratch) =>
      this.#writing(() => {
        writeFileSync(join(scratch, 'new'), bytes);
        mkdirSync(join(file, '..'), { recursive: true });
        renameSync(join(scratch, 'new'), file);
      }),
    );
  }

  async addFile(type: keyof typeof FILE_NAMES, bytes: Uint8Array): Promise<{ content: string; digest: string }> {
    const content = `${type}-${sha256(bytes)}`;
    await this.#replace(join(this.folderOf(content), FILE_NAMES[type]), bytes);
    return { content, digest: digestOf(bytes) };
  }

  record(source: string, entry: CacheEntry): Promise<void> {
    return this.#replace(join(this.#root, 'sources', sha256(source)), JSON.stringify(entry));
  }

  /** Removes content that has long been unused, and what a killed process left. */
  sweep(): Promise<void> {
    return this.withScratch((scratch) => {
      for (const [name, keptMs] of Object.entries({ content: KEPT_UNUSED_MS, tmp: HOUR_MS })) {
        for (const entry of readdirSync(join(this.#root, name))) {
          const path = join(this.#root, name, entry);
          try {
            if (statSync(path).mtimeMs < Date.now() - keptMs) renameSync(path, join(scratch, entry));
          } catch {
            // Another process has swept it.
          }
        }
      }
    });
  }
}
