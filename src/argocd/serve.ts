import { once, setMaxListeners } from 'node:events';
import type { Server } from 'node:http';
import express, { type Express } from 'express';
import type { Logger } from 'pino';
import { messageOf, ToolError } from '../report/errors.ts';
import { close, type ListenAddress, listen, monitoringApp } from '../service/http-server.ts';
import { createPool, type Pool } from '../service/pool.ts';
import { createLog, freshScratch, removeFolder, stopSignal } from '../service/process.ts';
import { NoAnswer } from '../service/worker-process.ts';
import { leaveOrphansToInit, supervise } from './child.ts';
import { BACKSTOP_MS, type GenerateAnswer, type GenerateRequest, noVerdict, tooLate } from './generate.ts';
import { createSidecarMetrics, RESULTS, type SidecarMetrics } from './metrics.ts';
import { formatAnswer, parseRequest } from './protocol.ts';
import { claimSocket, listenPrivately } from './socket.ts';

export interface SidecarOptions {
  readonly socket: string;
  /** The child to supervise. May be empty. */
  readonly command: readonly string[];
  readonly metricsAddress?: ListenAddress;
  readonly concurrency: number;
  readonly logLevel: string;
  readonly workerCommand: readonly string[];
}

type RenderPool = Pool<GenerateRequest, GenerateAnswer>;

/** With the render's own time, this stays under the minute that Argo CD waits. */
const LONGEST_WAIT_MS = 25_000;
/** Under a pod's 30 seconds of grace. */
const DRAIN_MS = 25_000;
/** More than Linux lets a program's environment hold. */
const LARGEST_REQUEST = '8mb';

function unanswered(error: unknown): GenerateAnswer {
  const why = error instanceof NoAnswer ? error.why : undefined;
  if (why === 'late') return tooLate();
  if (why === 'busy') {
    return noVerdict(
      `Every worker was busy for ${LONGEST_WAIT_MS / 1000} seconds. Refresh the app. If it recurs, the sidecar needs more processors and a higher --concurrent.`,
    );
  }
  return noVerdict(`The sidecar lost the render: ${messageOf(error)}. Refresh the app.`);
}

function socketApp(pool: RenderPool, metrics: SidecarMetrics, log: Logger): Express {
  const readBody = express.raw({ type: () => true, limit: LARGEST_REQUEST });
  return monitoringApp(metrics.registry).post('/generate', readBody, async ({ body }, response) => {
    const request = parseRequest(String(body), process.env);
    if (!request) return void response.sendStatus(400);
    const started = performance.now();
    const patience = new AbortController();
    const timer = setTimeout(() => patience.abort(), LONGEST_WAIT_MS);
    response.on('close', () => patience.abort());
    const answer = await pool.run(request, patience.signal).catch(unanswered);
    clearTimeout(timer);
    // A kept connection would hold up the shutdown.
    response.set('connection', 'close').end(formatAnswer(answer));

    const seconds = Math.round(performance.now() - started) / 1000;
    metrics.record(request, answer, seconds);
    const { ARGOCD_APP_NAME: app, ARGOCD_APP_REVISION: revision } = request.env;
    const entry = { app, revision, result: RESULTS[answer.code], seconds, ...answer.tally };
    if (answer.tally) log.info(entry, 'rendered');
    else log.error(entry, answer.stderr.trimEnd());
  });
}

/** Resolves to the exit code: 0 after a signal, else the child's, so that the kubelet starts both again. */
async function runUntilStopped(
  command: readonly string[],
  renders: Server,
  stop: AbortSignal,
  log: Logger,
): Promise<number> {
  const child = command.length > 0 ? await supervise(command) : undefined;
  const signalled = (stop.aborted ? Promise.resolve() : once(stop, 'abort')).then(() => undefined);
  const code = await Promise.race([signalled, child?.exited ?? signalled]);
  if (code === undefined) log.info('stopping');
  else log.error({ program: command[0], code }, 'the child has exited; stopping');
  const drained = close(renders, DRAIN_MS);
  await Promise.all([drained, child?.stop(drained)]);
  return code ?? 0;
}

/** The sidecar's resident process. */
export async function serve(options: SidecarOptions): Promise<number> {
  const { socket, metricsAddress, concurrency } = options;
  const log = createLog(options.logLevel);
  leaveOrphansToInit(log);
  const stop = stopSignal();
  await claimSocket(socket);
  const scratch = await freshScratch('argocd', socket).catch((error: unknown) => {
    throw new ToolError(`Cannot make a temporary folder: ${messageOf(error)}. TMPDIR names where.`);
  });
  // Not `stop`: the renders under way are finished first.
  const workers = new AbortController();
  setMaxListeners(0, workers.signal);
  const metrics = createSidecarMetrics();
  const pool: RenderPool = createPool({
    command: options.workerCommand,
    size: concurrency,
    timeoutMs: BACKSTOP_MS,
    scratch,
    log,
    stop: workers.signal,
    onWaiting: metrics.setQueueDepth,
  });
  const servers: Server[] = [];
  try {
    if (metricsAddress) servers.push(await listen(monitoringApp(metrics.registry), metricsAddress));
    const renders = await listenPrivately(socketApp(pool, metrics, log), socket);
    servers.push(renders);
    log.info({ socket, concurrency }, 'started');
    return await runUntilStopped(options.command, renders, stop, log);
  } finally {
    workers.abort();
    await Promise.all(servers.map((server) => close(server)));
    await removeFolder(scratch);
  }
}
