import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { findTests } from '../../adopt/policy-test/find.ts';
import { TEST_FORMATS } from '../../adopt/policy-test/formats.ts';
import { runTests } from '../../adopt/policy-test/run.ts';
import { loadPlatformPolicy } from '../../policy/platform.ts';
import { UsageError } from '../../report/errors.ts';
import { placeInRoot, REPO_POLICY_FOLDER } from '../../source/root.ts';
import { folderTree, leavesRoot, treePath } from '../../source/tree.ts';
import { action, type ExitCode, exitCodeOf } from '../exit.ts';
import { time } from '../options.ts';
import { platformFrom, requirePaths } from '../run-input.ts';
import { STDOUT, wantsColour, write } from '../terminal.ts';

interface TestOptions {
  readonly format: keyof typeof TEST_FORMATS;
  readonly policy?: string;
  readonly root?: string;
  readonly now?: number;
}

async function test(typed: string[], options: TestOptions): Promise<ExitCode> {
  requirePaths(typed);
  const { policy } = platformFrom(options);
  const { root, paths } = placeInRoot(typed, options.root);
  const isInPolicy = (path: string): boolean =>
    path.split('/').includes(REPO_POLICY_FOLDER) ||
    (policy !== undefined && !leavesRoot(treePath(resolve(policy), resolve(root, path))));
  const found = findTests(folderTree(root), paths, isInPolicy);
  if (found.documents.length + found.findings.length === 0) {
    throw new UsageError(`There is no PolicyTest or Simulate in ${typed.join(', ')}.`);
  }
  const report = await runTests(found, { policy: loadPlatformPolicy(policy), now: options.now });
  write(STDOUT, TEST_FORMATS[options.format](report, { colour: wantsColour(STDOUT) }));
  return exitCodeOf(report);
}

export function defineTest(command: Command): void {
  command
    .description("run PolicyTests and Orkestra's Simulate files; exits with 1 if one fails")
    .argument('<path...>', 'files and folders of tests')
    .option('--policy <path>', 'the policy under test (default: PRESYNC_POLICY, or the nearest .presync)')
    .option('--root <folder>', 'nothing outside it is read (default: the Git work tree)')
    .option('--now <time>', 'judge waivers as of then (default: the clock)', time)
    .addOption(new Option('--format <format>', 'of the report').choices(Object.keys(TEST_FORMATS)).default('text'))
    .action(action(test));
}
