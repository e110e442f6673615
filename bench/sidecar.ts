// Times the resident sidecar under a large policy. `npm run bench` ends with it; alone: npx tsx bench/sidecar.ts
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { applications, baseline, largePolicy, writeFiles } from './inputs.ts';
import { PLUGIN, residentMegabytes, runIn, timeInTurns } from './measure.ts';
import { memory, ratio, row, seconds } from './table.ts';

const DIST = join(import.meta.dirname, '../dist');
const CLIENT = join(DIST, 'plugin-generate');
const AT_ONCE = 50;
const BURSTS = 10;

const folder = mkdtempSync(join(tmpdir(), 'presync-bench-'));
const settings = {
  PRESYNC_POLICY: join(folder, 'policy'),
  PRESYNC_SOCKET: join(folder, 'presync.sock'),
  ARGOCD_APP_SOURCE_PATH: 'app',
  ARGOCD_APP_NAMESPACE: 'shop',
};
const env = { PATH: process.env.PATH, ...settings };

/** The time of the last burst, and the most memory that the server and its workers held during any. */
async function burst(pid: number): Promise<[milliseconds: number, megabytes: number]> {
  let [peak, started] = [0, 0];
  const sampling = setInterval(() => {
    peak = Math.max(peak, residentMegabytes(pid));
  }, 20).unref();
  for (let round = 0; round < BURSTS; round++) {
    started = performance.now();
    await Promise.all(
      Array.from({ length: AT_ONCE }, () => promisify(execFile)(CLIENT, { cwd: join(folder, 'app'), env })),
    );
  }
  clearInterval(sampling);
  return [performance.now() - started, peak];
}

async function measure(pid: number): Promise<void> {
  const [warm, cold] = [`cd app && '${CLIENT}'`, `cd app && ${PLUGIN} argocd generate`];
  const rendered = runIn(folder, cold, settings);
  writeFiles(folder, baseline(1, rendered));
  // A policy is kept once its files have been still for a second.
  await sleep(1000);
  const [time, peak] = await burst(pid);
  if (runIn(folder, warm, settings) !== rendered) throw new Error('the two commands give different bytes');
  const peer = 'helm template apps chart | conftest test -p rego -';
  const [ours = 0, alone = 0, theirs = 0] = timeInTurns(folder, [warm, cold, peer], 21, settings);
  console.log('\n| 1,000 personas and 6 CRDs | presync | Peak memory | Baseline | Ratio |\n|---|---|---|---|---|');
  row('1 app, resident', seconds(ours), '', seconds(theirs), ratio(ours / theirs, 0.35));
  row('1 app, cold process', seconds(alone), '', seconds(theirs), ratio(alone / theirs));
  row(`${AT_ONCE} at once, resident`, seconds(time), memory(peak, 400), '', '');
}

const app = Object.entries(applications(1)).filter(([path]) => path.startsWith('app/'));
writeFiles(folder, { ...Object.fromEntries(app), ...largePolicy() });
const server = spawn(process.execPath, [join(DIST, 'plugin.cjs'), 'argocd', 'serve'], { env, stdio: 'ignore' });
const exited = once(server, 'exit');
try {
  while (server.exitCode === null && !existsSync(settings.PRESYNC_SOCKET)) await sleep(50);
  if (server.exitCode !== null || !server.pid) throw new Error('plugin argocd serve did not start');
  await measure(server.pid);
} finally {
  server.kill();
  await exited;
  rmSync(folder, { recursive: true });
}
