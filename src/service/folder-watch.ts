import { createHash } from 'node:crypto';
import { readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { systemCodeOf } from '../report/errors.ts';

export interface Stamp {
  /** Changes whenever a file at or below one of the paths does. */
  readonly digest: string;
  /** When the newest of them was written, in milliseconds since the epoch. */
  readonly changedAt: number;
}

const POLL_MS = 2000;
/** A ConfigMap's volume keeps its versions in `..data` and the like, which its links lead into. */
const PASSED_OVER = /^(?:\.\.|\.git$)/;

export function stampOf(paths: readonly string[]): Stamp {
  const hash = createHash('sha256');
  const entered = new Set<string>();
  let changedAt = 0;

  function visit(path: string): void {
    hash.update(`\n${path} `);
    try {
      const stats = statSync(path);
      if (stats.isDirectory()) {
        const real = realpathSync.native(path);
        hash.update(real);
        if (entered.has(real)) return;
        entered.add(real);
        for (const name of readdirSync(path).sort()) if (!PASSED_OVER.test(name)) visit(join(path, name));
      } else {
        hash.update(`${stats.ino} ${stats.size} ${stats.ctimeMs}`);
        changedAt = Math.max(changedAt, stats.ctimeMs);
      }
    } catch (error) {
      hash.update(`${systemCodeOf(error)}`);
    }
  }

  paths.forEach(visit);
  return { digest: hash.digest('hex'), changedAt };
}

/**
 * Returns a way to get the latest digest. It polls: the kubelet updates a ConfigMap's volume by swapping a link,
 * which a watch on the files misses.
 */
export function watchFolders(paths: readonly string[], stop: AbortSignal, onChange: () => void): () => string {
  let { digest } = stampOf(paths);
  const timer = setInterval(() => {
    const before = digest;
    digest = stampOf(paths).digest;
    if (digest !== before) onChange();
  }, POLL_MS).unref();
  stop.addEventListener('abort', () => clearInterval(timer));
  return () => digest;
}
