import { join } from 'node:path';
import { loadBundle } from './code-cache.ts';

/**
 * A render ends before inlined code repays its compilation: without it a thousand apps take a seventh less time.
 * A small app is spared this, because node:v8 is slow to load and a changed flag voids Node's own code caches.
 */
function tuneForShortRuns(): void {
  process.getBuiltinModule('node:v8').setFlagsFromString('--no-turbo-inlining');
}

void loadBundle(join(import.meta.dirname, 'cli.cjs')).main(process.argv.slice(2), tuneForShortRuns);
