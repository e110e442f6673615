import { createHash } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { mkdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { type Logger, pino } from 'pino';

const STDERR = 2;

export function createLog(level: string): Logger {
  const formatters = { level: (label: string): object => ({ level: label }) };
  const destination = pino.destination({ dest: STDERR, sync: true });
  return pino({ level, formatters, base: undefined, timestamp: pino.stdTimeFunctions.isoTime }, destination);
}

/** Aborts at SIGTERM or SIGINT. A second signal ends the process at once. */
export function stopSignal(): AbortSignal {
  const stopping = new AbortController();
  for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => stopping.abort());
  // Every watch, worker and retry listens to it.
  setMaxListeners(0, stopping.signal);
  return stopping.signal;
}

export function removeFolder(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true, maxRetries: 3 });
}

/** Named after a path that only this server uses, so that it clears what its killed predecessor left. */
export async function freshScratch(host: string, ownPath: string): Promise<string> {
  const id = createHash('sha256').update(resolve(ownPath)).digest('hex').slice(0, 16);
  const scratch = join(tmpdir(), `presync-${host}-${id}`);
  await removeFolder(scratch);
  await mkdir(scratch, { mode: 0o700 });
  return scratch;
}
