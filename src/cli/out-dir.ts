import type { AppInput } from '../app/input.ts';
import { ToolError, UsageError } from '../report/errors.ts';
import { placeInRoot } from '../source/root.ts';

/** An output folder inside the app must not be read back as one of its sources, in `workTree` or in a revision of it. */
export function withoutOutDir(app: AppInput, outDir: string | undefined, workTree: string): AppInput {
  if (outDir === '') throw new UsageError('--out-dir needs the name of a folder.');
  if (outDir === undefined) return app;
  const isOtherCheckout = app.tree.display('.') !== '.';
  return {
    ...app,
    toFolder: true,
    exclude: placeInRoot([outDir], isOtherCheckout ? app.tree.directory : workTree).paths,
  };
}

export async function writeOutDir(outDir: string, yaml: string): Promise<void> {
  const { writeFolder } = await import('../emit/folder.ts');
  const problem = await writeFolder(outDir, yaml);
  if (problem) throw problem.cause === 'occupied' ? new UsageError(problem.message) : new ToolError(problem.message);
}
