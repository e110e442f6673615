import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { UsageError } from '../../report/errors.ts';

const WORK_FOLDER = '_cmp_server';

/** The folder that the sidecar unpacked this request into, above which other requests lie. */
function unpackedFolder(cwd: string): string | undefined {
  let found: string | undefined;
  // The outermost one, because a repository may have a folder of that name itself.
  for (let folder = cwd; dirname(folder) !== folder; folder = dirname(folder)) {
    if (basename(dirname(folder)) === WORK_FOLDER) found = folder;
  }
  return found;
}

/** No variable names the repository's root, so it is the working directory less the source path. */
export function checkoutOf(cwd: string, sourcePath: string): { root: string; path: string } {
  const path = posix.join('.', sourcePath).replace(/\/$/, '');
  const root =
    unpackedFolder(cwd) ?? path.split('/').reduce((folder, step) => (step === '.' ? folder : dirname(folder)), cwd);
  const app = join(root, path);
  if (existsSync(app) && realpathSync(app) === cwd) return { root, path };
  throw new UsageError(
    `Argo CD sent only a part of the repository for ${path}, so its policy and imports may be missing. Add "/" to the Application's manifest-generate-paths annotation, or turn off reposerver.plugin.use.manifest.generate.paths.`,
  );
}
