import { posix } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { messageOf, systemCodeOf } from '../../report/errors.ts';
import type { Finding } from '../../report/finding.ts';
import { type Budget, LimitExceeded } from '../budget.ts';
import { readBytes } from '../file.ts';
import { type FileTree, leavesRoot, memoryTree } from '../tree.ts';

/** Helm's own limit. */
const MOST_BYTES = 100 * 1024 * 1024;

function inflated(archive: Uint8Array): Buffer {
  try {
    return gunzipSync(archive, { maxOutputLength: MOST_BYTES });
  } catch (error) {
    if (systemCodeOf(error) !== 'ERR_BUFFER_TOO_LARGE') throw error;
    throw new LimitExceeded('A packaged chart holds more than 100 MiB.');
  }
}

async function filesIn(tar: Buffer): Promise<Map<string, Uint8Array>> {
  const { Parser } = await import('tar');
  const files = new Map<string, Uint8Array>();
  // The parser would inflate a second layer by itself, and without a bound.
  if (tar.toString('latin1', 257, 262) !== 'ustar' || tar[0] === 0x1f) throw new Error('it is no tar archive');
  return new Promise((resolve, reject) => {
    const parser = new Parser({ strict: true, zstd: false }).on('error', reject).on('end', () => resolve(files));
    parser.on('entry', (entry) => {
      // Like Helm, drop the top folder whatever its name.
      const path = posix.normalize(entry.path.split(/[/\\]/).slice(1).join('/'));
      if (leavesRoot(path)) reject(new Error('a file in it leads outside the chart'));
      const chunks: Buffer[] = [];
      entry.on('data', (chunk: Buffer) => chunks.push(chunk));
      entry.on('end', () => /File$/.test(entry.type) && files.set(path, Buffer.concat(chunks)));
    });
    parser.end(tar);
  });
}

/** A packaged chart's files. Helm is given these rather than the archive, so that it reads nothing that was not checked. */
export async function unpackChart(tree: FileTree, path: string, budget: Budget): Promise<FileTree | Finding> {
  const archive = readBytes(tree, path, budget);
  if ('rule' in archive) return archive;
  const file = tree.display(path);
  try {
    return memoryTree(await filesIn(inflated(archive)), file);
  } catch (error) {
    if (error instanceof LimitExceeded) throw error;
    return {
      rule: 'input.syntax',
      message: `${file} is not a packaged chart: ${messageOf(error)}.`,
      remedy: 'Replace it with what "helm package" or "helm pull" writes. If Git LFS keeps it, run "git lfs pull".',
      source: { file },
    };
  }
}
