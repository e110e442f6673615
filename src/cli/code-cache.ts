import { readFileSync } from 'node:fs';
import { createRequire, Module } from 'node:module';
import { dirname } from 'node:path';
import { Script } from 'node:vm';
import type { main } from './program.ts';

export interface LoadedBundle {
  readonly main: typeof main;
  readonly script: Script;
}

/** V8 refuses a cache from another version or other flags by itself; the name only saves reading one in vain. */
export function cacheFileOf(bundle: string): string {
  return `${bundle}.${process.versions.v8}-${process.arch}.cache`;
}

function readCache(bundle: string): Buffer | undefined {
  try {
    return readFileSync(cacheFileOf(bundle));
  } catch {
    return undefined;
  }
}

/** Runs the bundle from V8's code cache if there is one. Argo CD starts a process per render, and compiling is much of its time. */
export function loadBundle(bundle: string): LoadedBundle {
  // The build makes it one ASCII function expression, so that it is neither decoded nor copied.
  const script = new Script(readFileSync(bundle, 'latin1'), { filename: bundle, cachedData: readCache(bundle) });
  const [module, require] = [new Module(bundle), createRequire(bundle)];
  // V8 keeps such an object as a hash table, which takes the bundle's hundreds of exports faster.
  module.exports = Object.create(null);
  // The files that it loads later require it in turn, and must get this very copy.
  require.cache[bundle] = module;
  script.runInThisContext()(module.exports, require, bundle, dirname(bundle));
  module.loaded = true;
  return { main: (module.exports as Pick<LoadedBundle, 'main'>).main, script };
}
