import { type Command, Option } from 'commander';
import { basesIn } from '../../fleet/diff/base.ts';
import { compare } from '../../fleet/diff/compare.ts';
import type { Comparison } from '../../fleet/diff/comparison.ts';
import { DIFF_FORMATS, type DiffFormat } from '../../fleet/diff/formats.ts';
import type { FleetEvaluation } from '../../fleet/judge.ts';
import type { Fleet } from '../../fleet/member.ts';
import type { RunInput } from '../../pipeline.ts';
import { loadPlatformPolicy } from '../../policy/platform.ts';
import { PolicyError, UsageError } from '../../report/errors.ts';
import { STDIN } from '../../source/root.ts';
import { sharingBuilds } from '../../source/sandbox.ts';
import { action, type ExitCode, exitCodeOf } from '../exit.ts';
import { withAppOptions } from '../options.ts';
import { platformFrom, requirePaths, runInputFrom } from '../run-input.ts';
import {
  counterpartIn,
  judgeWithProgress,
  type SelectionOptions,
  selectedBy,
  withFilesAt,
  withFleetOptions,
} from '../selection.ts';
import { STDOUT, wantsColour, write } from '../terminal.ts';

interface DiffOptions extends SelectionOptions {
  readonly base?: string;
  readonly basePolicy?: string;
  readonly format: DiffFormat;
  readonly failOn: 'any' | 'new';
}

interface Base {
  readonly root: string;
  /** The root, or its copy at the revision. */
  readonly files: string;
  readonly fleet: Fleet;
}

/** A path that one side lacks has been added or deleted, which is a change and no fault. */
function withoutMissingPaths(fleet: Fleet): Fleet {
  const members = fleet.members.flatMap((member) => {
    const { tree } = member.input;
    const paths = member.input.paths.filter((path) => tree.entry(path).type !== 'missing');
    if (paths.length === member.input.paths.length) return [member];
    return paths.length > 0 ? [{ ...member, input: { ...member.input, paths } }] : [];
  });
  return { ...fleet, members };
}

/** Findings name the policy's files as the user did, not in the revision's copy. */
function relabelled(evaluation: FleetEvaluation, copy: string, typed: string): FleetEvaluation {
  const [from = '', to = ''] = [copy, typed.replace(/\/$/, '')].map((path) => JSON.stringify(path).slice(1, -1));
  return { ...evaluation, report: JSON.parse(JSON.stringify(evaluation.report).replaceAll(from, () => to)) };
}

/** A platform policy that is kept in the repository is part of the change, unless `--base-policy` says otherwise. */
async function judgeBase(
  { root, files, fleet }: Base,
  run: Omit<RunInput, 'apps'>,
  options: DiffOptions,
): Promise<FleetEvaluation> {
  const { base, basePolicy } = options;
  const typed = platformFrom(options).policy;
  const copy = basePolicy === undefined && typed ? counterpartIn(files, root, typed) : undefined;
  try {
    const policy = loadPlatformPolicy(basePolicy ?? copy) ?? run.policy;
    const settings = { ...run, policy, expectPolicy: undefined, state: { ...run.state, waitMs: undefined } };
    const evaluation = await judgeWithProgress(withoutMissingPaths(fleet), settings);
    return copy && typed ? relabelled(evaluation, copy, typed) : evaluation;
  } catch (error) {
    if (!(error instanceof PolicyError && copy)) throw error;
    throw new UsageError(`The platform policy at ${typed} is invalid in ${base}. Name another with --base-policy.`);
  }
}

async function diff(paths: string[], options: DiffOptions): Promise<ExitCode> {
  const { base, basePolicy, all, fleet: asItIs, apps, app } = options;
  if (base === undefined && basePolicy === undefined) {
    throw new UsageError('Say what to compare with: --base REVISION, --base-policy PATH, or both.');
  }
  if (paths.includes(STDIN)) throw new UsageError('diff reads files; manifests on stdin have no earlier revision.');
  const { root, select } = await selectedBy(paths, options);
  const run = { ...runInputFrom(options), now: options.now ?? Date.now(), fingerprints: true };

  const compareWith = async (files: string): Promise<Comparison> => {
    requirePaths(paths.filter((path) => !counterpartIn(files, root, path)));
    // A host fails on a defined app whose path is gone, and so does this.
    const found = await select(root);
    const fleet = all || asItIs || apps || app !== undefined ? found : withoutMissingPaths(found);
    const earlier = await judgeBase({ root, files, fleet: await select(files, fleet) }, run, options);
    const head = await judgeWithProgress(fleet, { ...run, baseOf: basesIn(earlier) });
    const compared = compare(earlier, head, base);
    const hasNewError = compared.findings.new.some(({ severity }) => severity === 'error');
    return options.failOn === 'new' ? { ...compared, ok: !hasNewError } : compared;
  };
  const comparison = await sharingBuilds(() => withFilesAt(root, base, compareWith));
  write(STDOUT, DIFF_FORMATS[options.format](comparison, { colour: wantsColour(STDOUT) }));
  return exitCodeOf(comparison);
}

export function defineDiff(command: Command): void {
  command
    .argument('[path...]', 'files and folders (default: .)')
    .option('--base <revision>', 'the Git revision to compare the work tree with')
    .option('--base-policy <path>', 'the platform policy before the change (default: --policy, as of --base)')
    .addOption(
      new Option('--fail-on <errors>', 'exit with 1 for any error, or only for those that the base lacks')
        .choices(['any', 'new'])
        .default('any'),
    )
    .addOption(new Option('--format <format>', 'of the report').choices(Object.keys(DIFF_FORMATS)).default('text'));
  withAppOptions(withFleetOptions(command)).action(action(diff));
}
