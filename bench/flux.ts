// Times how long the controller takes to bring many Renders up to date, against a real API server. Linux only.
// Usage, after `npm run build` and scripts/install-tools.sh: npx tsx bench/flux.ts [RENDERS]
import { cpus } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { residentMegabytes } from './measure.ts';

interface Controller {
  readonly process: { readonly pid: number };
  readonly logs: readonly string[];
  launch(): void;
}

/** What is used here of test/support/flux.ts, which has no types. */
interface Flux {
  commit(name: string, files: Record<string, string>): Promise<{ readonly revision: string }>;
  putRender(name: string, spec: object): Promise<unknown>;
  build(name: string): Promise<readonly unknown[]>;
  controller(): Promise<Controller>;
  stop(): Promise<void>;
}

const GIVE_UP_MS = 600_000;
const POLICY = '{apiVersion: presync.dev/v1, kind: Config, metadata: {name: a}, spec: {application: {azure: false}}}';

function repository(names: readonly string[], tag: number): Record<string, string> {
  const application = (name: string): string =>
    `apiVersion: gap.io/v1\nkind: Application\nmetadata:\n  name: ${name}\nspec:\n  image: registry.example.com/${name}:${tag}\n  port: 8080\n`;
  return Object.fromEntries(names.map((name) => [`apps/${name}/app.yaml`, application(name)]));
}

/** The controller logs a success once it has written both statuses. Polling those would load the API server. */
async function converge(label: string, controller: Controller, revision: string, count: number): Promise<void> {
  const started = performance.now();
  const isDone = (line: string): boolean => line.includes('"reason":"Succeeded"') && line.includes(revision);
  let peak = 0;
  while (controller.logs.filter(isDone).length < count) {
    if (performance.now() - started > GIVE_UP_MS) throw new Error(`no convergence: ${controller.logs.at(-1)}`);
    peak = Math.max(peak, residentMegabytes(controller.process.pid));
    await sleep(50);
  }
  const seconds = (performance.now() - started) / 1000;
  console.log(`${label}: ${seconds.toFixed(1)} s, peak memory ${Math.round(peak)} MB (controller and workers)`);
}

async function measure(flux: Flux, count: number): Promise<void> {
  const names = Array.from({ length: count }, (_, index) => `app-${index}`);
  const first = await flux.commit('fleet', repository(names, 1));
  for (const name of names) {
    await flux.putRender(name, { sourceRef: { kind: 'GitRepository', name: 'fleet' }, path: `apps/${name}` });
  }
  const controller = await flux.controller();
  console.log(
    `${count} Renders of one Application each, on ${cpus().length} x ${cpus()[0]?.model}, Node ${process.version}`,
  );
  controller.launch();
  await converge('From a cold start', controller, first.revision, count);
  const second = await flux.commit('fleet', repository(names, 2));
  await converge('After a commit that changes every app', controller, second.revision, count);
  console.log(`Flux builds ${(await flux.build('app-0')).length} objects from the first artifact`);
}

process.env.PATH = `${join(import.meta.dirname, '..', '.tools', 'bin')}${delimiter}${process.env.PATH}`;
const support = await import(new URL('../test/support/flux.ts', import.meta.url).href);
const flux: Flux = await support.startFlux({ policyFiles: { 'config.yaml': POLICY } });
try {
  await measure(flux, Number(process.argv[2] ?? 200));
} finally {
  await flux.stop();
}
