import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { removeFolder } from '../service/process.ts';
import { type Download, download } from './download.ts';
import { unpack } from './unpack.ts';

/** Unpacked sources. The Renders of one repository share one download of each revision. */
export interface ArtifactCheckouts {
  /** The folder lasts until `use` ends, and must not be written to. */
  with<T>(source: Download, use: (root: string) => Promise<T>): Promise<T>;
}

interface Checkout {
  readonly folder: Promise<string>;
  users: number;
}

const MOST_IDLE = 4;

async function fetchInto(scratch: string, source: Download, stop: AbortSignal): Promise<string> {
  const folder = await mkdtemp(join(scratch, 'source-'));
  const archive = join(folder, 'source.tar.gz');
  try {
    await download(source, archive, stop);
    await unpack(archive, join(folder, 'root'));
    await rm(archive);
    return folder;
  } catch (error) {
    await removeFolder(folder);
    throw error;
  }
}

export function createCheckouts(scratch: string, stop: AbortSignal): ArtifactCheckouts {
  // In order of last use.
  const checkouts = new Map<string, Checkout>();

  async function evict(): Promise<void> {
    const surplus = [...checkouts].filter(([, { users }]) => users === 0).slice(0, -MOST_IDLE);
    for (const [key] of surplus) checkouts.delete(key);
    await Promise.all(surplus.map(([, { folder }]) => folder.then(removeFolder)));
  }

  return {
    async with(source, use) {
      // Not the digest alone: claiming another tenant's digest must not yield that tenant's files.
      const key = `${source.digest} ${source.url}`;
      const checkout = checkouts.get(key) ?? { folder: fetchInto(scratch, source, stop), users: 0 };
      checkouts.delete(key);
      checkouts.set(key, checkout);
      checkout.users++;
      const folder = await checkout.folder.catch((error: unknown) => {
        checkouts.delete(key);
        throw error;
      });
      try {
        return await use(join(folder, 'root'));
      } finally {
        checkout.users--;
        await evict();
      }
    },
  };
}
