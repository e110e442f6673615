import { type Command, InvalidArgumentError, Option } from 'commander';
import { isGlob } from '../../kube/glob.ts';
import { CATALOGUE } from '../../report/catalogue/index.ts';
import { REPORT_FORMATS, type ReportFormat } from '../../report/formats/index.ts';
import { isShown } from '../../report/formats/text.ts';
import { action, type ExitCode, exitCodeOf } from '../exit.ts';
import { withAppOptions } from '../options.ts';
import { withRepositoryPaths } from '../repository-paths.ts';
import { runInputFrom } from '../run-input.ts';
import {
  judgeWithProgress,
  type SelectionOptions,
  withFleet,
  withFleetOptions,
  withRevisionOption,
} from '../selection.ts';
import { STDOUT, wantsColour, write } from '../terminal.ts';

interface CheckOptions extends SelectionOptions {
  readonly format: ReportFormat;
  readonly changed?: boolean;
  readonly show?: string;
}

function rulePattern(text: string): string {
  if (isGlob(text) && (text.startsWith('custom.') || CATALOGUE.some(({ id }) => isShown(id, text)))) return text;
  throw new InvalidArgumentError('Write all, an id from "plugin rules", or a glob such as quota.*.');
}

async function check(paths: string[], options: CheckOptions): Promise<ExitCode> {
  const report = options.changed
    ? await (await import('../changed.ts')).checkChanged(paths, options)
    : (await withFleet(paths, options, (fleet) => judgeWithProgress(fleet, runInputFrom(options)))).report;
  const isForGithub = options.format === 'sarif' || options.format === 'github';
  const shown = isForGithub && options.root !== undefined ? withRepositoryPaths(report, options.root) : report;
  write(STDOUT, REPORT_FORMATS[options.format](shown, { colour: wantsColour(STDOUT), show: options.show }));
  return exitCodeOf(report);
}

export function defineCheck(command: Command): void {
  command
    .argument('[path...]', 'files and folders, or - for stdin (default: .)')
    .addOption(
      new Option(
        '--changed',
        'the paths are changed files (default: the uncommitted ones); report on their apps',
      ).conflicts('ref'),
    )
    .addOption(new Option('--format <format>', 'of the report').choices(Object.keys(REPORT_FORMATS)).default('text'))
    .option('--show <rule>', 'fold no finding of this rule, of a glob such as quota.*, or of all', rulePattern);
  withAppOptions(withRevisionOption(withFleetOptions(command))).action(action(check));
}
