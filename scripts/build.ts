import { isAscii } from 'node:buffer';
import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, type InputOptions, type OutputOptions, type Plugin } from 'rolldown';
import { transformSync } from 'rolldown/utils';
import manifest from '#package' with { type: 'json' };
import { prepareSchemas } from './prepare-schemas.ts';

const root = join(import.meta.dirname, '..');
const dist = join(root, 'dist');

/** What nearly every render needs. The other dependencies stay in node_modules until a command asks for one. */
const BUNDLED = [
  '@noble/hashes',
  'commander',
  'fastest-levenshtein',
  'ignore',
  'js-yaml',
  'picomatch',
  'rfc6902',
  'zod',
];

/** These and their imports make up cli.cjs, which has a code cache. All else is read when it is first imported. */
const USUAL_RENDER =
  /src.(?:cli.(?:program|commands.(?:render|argocd))|kube.validation.(?:workloads|service|autoscaler|disruption-budget|data))\.ts$/;

/** Node 20 gives each object that a spread starts a shape of its own. js-yaml's state is one, which halves its speed. */
const yamlWithoutSpread: Plugin = {
  name: 'yaml-without-spread',
  transform: {
    filter: { id: /js-yaml\.mjs$/ },
    handler: (code, id) =>
      transformSync(id, code, { target: 'es2017' }).code.replace(
        /import (\w+) from "\S+objectSpread2"/,
        'const $1 = Object.assign',
      ),
  },
};

/** commander needs this module only for subcommands that are programs, and it brings Node's whole network stack. */
const commanderWithoutChildProcess: Plugin = {
  name: 'commander-without-child-process',
  resolveId: {
    filter: { id: /^node:child_process$/ },
    handler: (_, importer) => (importer?.includes(join('node_modules', 'commander')) ? '\0spawn' : null),
  },
  load: {
    filter: { id: /^\0spawn$/ },
    handler: () => "exports.spawn = (...args) => require('node:child_process').spawn(...args);",
  },
};

function forNode(bundled: readonly string[]): InputOptions {
  const external = Object.keys(manifest.dependencies).filter((name) => !bundled.includes(name));
  return {
    cwd: root,
    platform: 'node',
    external: external.map((name) => new RegExp(`^${name}(?:/|$)`)),
    transform: { target: 'node20.19' },
    checks: { ineffectiveDynamicImport: false, pluginTimings: false },
  };
}

const commonJs: OutputOptions = {
  dir: dist,
  format: 'cjs',
  strict: true,
  charset: 'ascii',
  comments: false,
  entryFileNames: '[name].cjs',
  chunkFileNames: 'cli-[name].cjs',
  // A script that runs from a code cache cannot import(), so these become require().
  dynamicImportInCjs: false,
  // Reading the bundle is a part of every cold start. Names stay, for stack traces.
  minify: { mangle: false, compress: { keepNames: { function: true, class: true } } },
};

function program(name: string, entry: string, banner?: string): Promise<unknown> {
  return build({ ...forNode([]), input: { [name]: entry }, output: { ...commonJs, postBanner: banner } });
}

rmSync(dist, { recursive: true, force: true });
await Promise.all([
  prepareSchemas(join(dist, 'schemas')),
  build({
    cwd: root,
    input: 'src/report/formats/html/browser/script.ts',
    output: { dir: join(dist, 'html'), format: 'iife', minify: true },
  }),
  build({
    ...forNode(BUNDLED),
    input: { cli: 'src/cli/program.ts' },
    plugins: [yamlWithoutSpread, commanderWithoutChildProcess],
    preserveEntrySignatures: 'allow-extension',
    output: {
      ...commonJs,
      codeSplitting: { groups: [{ name: 'cli', test: (id) => USUAL_RENDER.test(id) || id.includes('rolldown') }] },
    },
  }),
  program('plugin', 'src/cli/launcher.ts', '#!/usr/bin/env node'),
  program('train', 'scripts/train-code-cache.ts'),
  build({ ...forNode([]), input: 'src/index.ts', output: { dir: join(dist, 'lib') } }),
]);
copyFileSync(join(root, 'src/report/formats/html/browser/style.css'), join(dist, 'html/style.css'));
copyFileSync(join(root, 'src/argocd/plugin-generate.sh'), join(dist, 'plugin-generate'));
for (const bin of Object.values(manifest.bin)) chmodSync(join(root, bin), 0o755);

const bundle = readFileSync(join(dist, 'cli.cjs'));
if (!isAscii(bundle)) throw new Error('cli.cjs must be ASCII: loadBundle does not decode it');
writeFileSync(join(dist, 'cli.cjs'), `(function (exports, require, __filename, __dirname) {${bundle}\n})`);

// In a plain Node process, because a code cache only fits the V8 flags that it was made under.
const trainer = join(dist, 'train.cjs');
execFileSync(process.execPath, [trainer], { env: {}, stdio: ['ignore', 'ignore', 'inherit'] });
rmSync(trainer);

execFileSync(process.execPath, [join(root, 'node_modules/typescript/bin/tsc'), '-p', join(root, 'tsconfig.lib.json')], {
  stdio: 'inherit',
});
