// Prints the tables of docs/performance.md, and fails if a figure is beyond its bound.
// Needs `npm run build` and scripts/install-tools.sh.

import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  applications,
  baseline,
  type Files,
  folderPaths,
  folders,
  katalogResources,
  overlays,
  projects,
  stateObjects,
  waivers,
  wideCrd,
  writeFiles,
} from './inputs.ts';

import { PLUGIN, peakMegabytes, runIn, timeInTurns } from './measure.ts';
import { memory, ratio, row, seconds } from './table.ts';

const RENDER = `${PLUGIN} render app`;
const HELM = 'helm template apps chart';
const CONFTEST = 'conftest test -p rego';
const SMALL = 1000;
const OVERLAYS = 200;

function inFolder<T>(files: Files, work: (folder: string) => T): T {
  const folder = mkdtempSync(join(tmpdir(), 'presync-bench-'));
  try {
    writeFiles(folder, files);
    return work(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function countObjects(stream: string): number {
  return stream.match(/^kind: /gm)?.length ?? 0;
}

function compareRender(
  label: string,
  count: number,
  bounds: { readonly ratio: number; readonly memory: number },
): void {
  const chart = baseline(
    count,
    inFolder(applications(1), (folder) => runIn(folder, RENDER)),
  );
  inFolder({ ...applications(count), ...chart }, (folder) => {
    const counts = [RENDER, HELM].map((command) => countObjects(runIn(folder, command)));
    if (counts.some((objects) => objects !== 8 * count)) throw new Error(`the two sides give ${counts} objects`);
    const [ours = 0, both = 0, helm = 0] = timeInTurns(
      folder,
      [RENDER, `${HELM} | ${CONFTEST} -`, HELM],
      count > 1 ? 5 : 31,
    );
    const peak = memory(peakMegabytes(folder, RENDER), bounds.memory);
    row(label, seconds(ours), peak, seconds(both), ratio(ours / both, bounds.ratio), ratio(ours / helm));
  });
}

function compareCheck(): void {
  inFolder({ ...applications(SMALL), ...baseline(0, '') }, (folder) => {
    runIn(folder, `${RENDER} > plain.yaml`);
    const check = `${PLUGIN} check plain.yaml`;
    const [ours = 0, theirs = 0] = timeInTurns(folder, [check, `${CONFTEST} plain.yaml`], 3);
    row(
      '8,000 plain objects, checked',
      seconds(ours),
      memory(peakMegabytes(folder, check)),
      seconds(theirs),
      ratio(ours / theirs, 0.75),
      '',
    );
  });
}

/** The floor is to only build them, on every core. */
function compareOverlays(label: string, more: string, bound?: number): void {
  const paths = folderPaths(OVERLAYS).join(' ');
  const build = `echo ${paths} | xargs -n1 -P${availableParallelism()} kustomize build`;
  inFolder(overlays(OVERLAYS, more), (folder) => {
    const [ours = 0, floor = 0] = timeInTurns(folder, [`${PLUGIN} check --root . --each ${paths}`, build], 3);
    row(label, seconds(ours), seconds(floor), ratio(ours / floor, bound));
  });
}

function growth(label: string, files: (count: number) => Files, command: (count: number) => string): void {
  const [small, large] = [SMALL, 10 * SMALL].map((count) =>
    inFolder(files(count), (folder) => ({
      time: timeInTurns(folder, [command(count)], 3)[0] ?? 0,
      peak: peakMegabytes(folder, command(count)),
    })),
  );
  if (!small || !large) return;
  const [before, after] = [small, large].map(({ time, peak }) => `${seconds(time)}, ${memory(peak)}`);
  row(label, `${before}`, `${after}`, ratio(large.time / small.time, 12), ratio(large.peak / small.peak, 10));
}

console.log(`Node ${process.versions.node}, ${cpus().length} cores of ${cpus()[0]?.model}\n`);
console.log('| Work | presync | Peak memory | Baseline | Ratio | Ratio to Helm alone |\n|---|---|---|---|---|---|');
compareRender('1 app, cold process', 1, { ratio: 1.25, memory: 80 });
compareRender('1,000 apps', SMALL, { ratio: 0.15, memory: 400 });
compareCheck();

console.log('\n| 200 overlays that set | presync | kustomize alone | Ratio |\n|---|---|---|---|');
compareOverlays('a namespace', '', 1);
compareOverlays('an image too', 'images: [{name: example.com/web, newTag: "2"}]\n');
const MERGE_PATCH = '{kind: Deployment, metadata: {name: web}, spec: {replicas: 2}}';
compareOverlays('a merge patch too', `patches: [{target: {name: web}, patch: '${MERGE_PATCH}'}]\n`, 1.5);

console.log('\n| Work | 1,000 | 10,000 | Time | Memory |\n|---|---|---|---|---|');
growth('Applications', applications, () => RENDER);
growth('Katalog resources', katalogResources, () => RENDER);
growth('Workloads in state', stateObjects, () => `${RENDER} --state state.yaml`);
growth(
  'Folders with `check --each`',
  folders,
  (count) => `${PLUGIN} check -n shop --each ${folderPaths(count).join(' ')}`,
);
growth(
  'Projects, each with a Quota and a persona',
  projects,
  () => `${PLUGIN} check --all definitions.yaml --root . --repo https://git.example.com/apps.git=.`,
);
growth('Workloads, each with a waiver', waivers, () => `${PLUGIN} check -n shop app`);
growth('Resources of a CRD with twice as many fields', wideCrd, () => RENDER);

await import('./sidecar.ts');
await import('./fleet.ts');
await import('./baseline.ts');
