import type { Logger } from 'pino';
import { loadPlatformPolicy } from '../policy/platform.ts';
import { PolicyError, ToolError } from '../report/errors.ts';
import { createLog, stopSignal } from '../service/process.ts';
import { causeOf } from '../state/cluster-error.ts';
import { connect } from '../state/connection.ts';
import { runController } from './controller.ts';
import type { ControllerOptions } from './options.ts';
import { openStorage, type Storage } from './storage.ts';

/** Exiting would also stop the last good artifacts from being served, so it is only for a controller that has none. */
async function checkPolicy(policy: string | undefined, storage: Storage, log: Logger): Promise<void> {
  try {
    if (policy === undefined) log.warn("there is no platform policy, so each repository's own governs it");
    else loadPlatformPolicy(policy);
  } catch (error) {
    if (!(error instanceof PolicyError) || (await storage.keys()).length === 0) throw error;
    log.error(`${error.message} Until then, only the last good artifacts are served.`);
  }
}

/** Runs the controller until SIGTERM or SIGINT. */
export async function serve(options: ControllerOptions, logLevel: string): Promise<void> {
  const stop = stopSignal();
  const log = createLog(logLevel);
  const storage = await openStorage(options.storagePath).catch((error: unknown) => {
    throw new ToolError(`Cannot keep artifacts in ${options.storagePath}: ${causeOf(error)}. Check --storage-path.`);
  });
  await checkPolicy(options.policy, storage, log);
  const connection = await connect({ env: process.env });
  await runController({ options, connection, storage, log, stop });
}
