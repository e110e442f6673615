import { isAscii } from 'node:buffer';
import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type BuildOptions, build, type Plugin, transform } from 'esbuild';
import manifest from '#package' with { type: 'json' };
import { prepareSchemas } from './prepare-schemas.ts';

const root = join(import.meta.dirname, '..');
const dist = join(root, 'dist');

/** What nearly every render needs. The other dependencies stay in node_modules until a command asks for one. */
const BUNDLED = ['commander', 'fastest-levenshtein', 'ignore', 'js-yaml', 'picomatch', 'rfc6902', 'zod'];

/** Node 20 gives each object that a spread starts a shape of its own. js-yaml's state is one, which halves its speed. */
const yamlWithoutSpread: Plugin = {
  name: 'yaml-without-spread',
  setup: ({ onLoad }) =>
    onLoad({ filter: /js-yaml\.mjs$/ }, async ({ path }) => {
      const { code } = await transform(readFileSync(path, 'utf8'), { supported: { 'object-rest-spread': false } });
      return { contents: code };
    }),
};

/** commander needs this module only for subcommands that are programs, and it brings Node's whole network stack. */
const commanderWithoutChildProcess: Plugin = {
  name: 'commander-without-child-process',
  setup({ onLoad, onResolve }) {
    onResolve({ filter: /^node:child_process$/ }, ({ importer, path }) =>
      importer.includes(join('node_modules', 'commander')) ? { path, namespace: 'on-demand' } : undefined,
    );
    onLoad({ filter: /./, namespace: 'on-demand' }, ({ path }) => ({
      contents: `exports.spawn = (...args) => require('${path}').spawn(...args);`,
    }));
  },
};

const shared: BuildOptions = {
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  logLevel: 'warning',
};

const commonJs: BuildOptions = {
  ...shared,
  format: 'cjs',
  external: Object.keys(manifest.dependencies).filter((name) => !BUNDLED.includes(name)),
  // A script that runs from a code cache cannot import(), so these become require().
  supported: { 'dynamic-import': false },
  plugins: [yamlWithoutSpread, commanderWithoutChildProcess],
  // Reading the bundle is a part of every cold start. Names stay, for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 500,
  define: { 'import.meta.url': '__filename', 'import.meta.dirname': '__dirname' },
};

rmSync(dist, { recursive: true, force: true });
await Promise.all([
  prepareSchemas(join(dist, 'schemas')),
  build({
    absWorkingDir: root,
    entryPoints: ['script.ts', 'style.css'].map((name) => `src/report/formats/html/browser/${name}`),
    outdir: 'dist/html',
    bundle: true,
    minify: true,
  }),
  build({
    ...commonJs,
    entryPoints: ['src/cli/program.ts'],
    outfile: 'dist/cli.cjs',
    banner: { js: '(function (module, require, __filename, __dirname) {' },
    footer: { js: '})' },
  }),
  build({
    ...commonJs,
    entryPoints: ['src/cli/launcher.ts'],
    outfile: 'dist/plugin.cjs',
    banner: { js: '#!/usr/bin/env node' },
  }),
  build({
    ...shared,
    entryPoints: ['src/index.ts'],
    outdir: 'dist/lib',
    format: 'esm',
    splitting: true,
    external: Object.keys(manifest.dependencies),
  }),
]);
copyFileSync(join(root, 'src/argocd/plugin-generate.sh'), join(dist, 'plugin-generate'));
for (const bin of Object.values(manifest.bin)) chmodSync(join(root, bin), 0o755);
if (!isAscii(readFileSync(join(dist, 'cli.cjs'))))
  throw new Error('cli.cjs must be ASCII: loadBundle does not decode it');

// In a plain Node process, because a code cache only fits the V8 flags that it was made under.
const trainer = join(dist, 'train.cjs');
await build({ ...commonJs, entryPoints: ['scripts/train-code-cache.ts'], outfile: trainer });
execFileSync(process.execPath, [trainer], { env: {}, stdio: ['ignore', 'ignore', 'inherit'] });
rmSync(trainer);

execFileSync(process.execPath, [join(root, 'node_modules/typescript/bin/tsc'), '-p', join(root, 'tsconfig.lib.json')], {
  stdio: 'inherit',
});
