import { resolve } from 'node:path';
import { watchReads } from '../adopt/changed.ts';
import { UsageError } from '../report/errors.ts';
import type { FleetReport } from '../report/fleet-report.ts';
import { uncommittedFiles } from '../source/git/repository.ts';
import { placeInRoot, REPO_POLICY_FOLDER } from '../source/root.ts';
import { leavesRoot, treePath } from '../source/tree.ts';
import { platformFrom, runInputFrom } from './run-input.ts';
import { judgeWithProgress, type SelectionOptions, withFleet } from './selection.ts';

/** The report on the apps that these files belong to. A change of policy concerns them all. */
export async function checkChanged(typed: readonly string[], options: SelectionOptions): Promise<FleetReport> {
  if (!options.fleet && !options.all) throw new UsageError('--changed chooses among the apps of --fleet or --all.');
  const { root } = placeInRoot(['.'], options.root);
  // pre-commit does not name the files that a commit deletes.
  const uncommitted = await uncommittedFiles(root, typed.length > 0 ? 'deleted' : 'all');
  const changed = [...placeInRoot(typed, root).paths, ...uncommitted];
  const { policy } = platformFrom(options);
  const isPolicy = (file: string): boolean =>
    file.split('/').includes(REPO_POLICY_FOLDER) ||
    (policy !== undefined && !leavesRoot(treePath(resolve(policy), resolve(root, file))));
  return withFleet(options.apps ? [] : [root], options, async (whole) => {
    const { fleet, narrow } = watchReads(whole);
    const { report } = await judgeWithProgress(fleet, runInputFrom(options));
    return changed.some(isPolicy) ? report : narrow(report, changed);
  });
}
