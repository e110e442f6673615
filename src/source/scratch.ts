import { mkdtempSync, realpathSync, rmdirSync, rmSync, unlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onExit } from 'signal-exit';

export interface ScratchFolder {
  readonly path: string;
  /** It is three times as quick when told of the `files` in it. */
  remove(files?: Iterable<string>): void;
}

function removeKnown(top: string, files: Iterable<string>): void {
  const folders = new Set<string>();
  try {
    for (const file of files) {
      unlinkSync(file);
      for (let folder = dirname(file); folder.startsWith(top); folder = dirname(folder)) folders.add(folder);
    }
    for (const folder of [...folders].sort().reverse()) rmdirSync(folder);
  } catch {
    // There is more in it, which the search finds.
  }
}

/** A private temporary folder, which a signal does not leave behind. */
export function scratchFolder(): ScratchFolder {
  const path = realpathSync.native(mkdtempSync(join(tmpdir(), 'presync-')));
  const empty = (): void => rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  const forget = onExit(empty, { alwaysLast: true });
  return {
    path,
    remove(files = []) {
      forget();
      removeKnown(path, files);
      empty();
    },
  };
}
