import { once } from 'node:events';
import { lstatSync, rmSync } from 'node:fs';
import type { Server } from 'node:http';
import { connect } from 'node:net';
import type { Express } from 'express';
import { UsageError } from '../report/errors.ts';
import { listen } from '../service/http-server.ts';

/** macOS allows 103 bytes and Linux 107. Node would cut a longer path short without a word. */
const LONGEST_PATH_BYTES = process.platform === 'darwin' ? 103 : 107;
const OWNER_ONLY = 0o177;

async function isAnswered(path: string): Promise<boolean> {
  const probe = connect(path);
  return once(probe, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => probe.destroy());
}

/** Removes a socket that a killed server left, and nothing else. */
export async function claimSocket(path: string): Promise<void> {
  if (Buffer.byteLength(path) > LONGEST_PATH_BYTES) {
    throw new UsageError(`PRESYNC_SOCKET is too long: a socket's path has at most ${LONGEST_PATH_BYTES} bytes.`);
  }
  const found = lstatSync(path, { throwIfNoEntry: false });
  if (!found) return;
  if (!found.isSocket())
    throw new UsageError(`${path} exists and is not a socket. Set PRESYNC_SOCKET to another path.`);
  if (await isAnswered(path)) {
    throw new UsageError(`Another server listens on ${path}. Stop it, or set PRESYNC_SOCKET to another path.`);
  }
  rmSync(path);
}

/** Whoever can connect can have any folder rendered with our rights. */
export function listenPrivately(app: Express, path: string): Promise<Server> {
  const mask = process.umask(OWNER_ONLY);
  try {
    return listen(app, { path });
  } finally {
    process.umask(mask);
  }
}
