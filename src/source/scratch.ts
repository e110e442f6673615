import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onExit } from 'signal-exit';

export interface ScratchFolder {
  readonly path: string;
  remove(): void;
}

/** A private temporary folder, which a signal does not leave behind. */
export function scratchFolder(): ScratchFolder {
  const path = realpathSync.native(mkdtempSync(join(tmpdir(), 'presync-')));
  const empty = (): void => rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  const forget = onExit(empty, { alwaysLast: true });
  return {
    path,
    remove() {
      forget();
      empty();
    },
  };
}
