import { type Command, Option } from 'commander';
import { REPORT_FORMATS, type ReportFormat } from '../../report/formats/index.ts';
import { action, type ExitCode, exitCodeOf } from '../exit.ts';
import { withAppOptions } from '../options.ts';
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
}

async function check(paths: string[], options: CheckOptions): Promise<ExitCode> {
  const { report } = await withFleet(paths, options, (fleet) => judgeWithProgress(fleet, runInputFrom(options)));
  write(STDOUT, REPORT_FORMATS[options.format](report, { colour: wantsColour(STDOUT) }));
  return exitCodeOf(report);
}

export function defineCheck(command: Command): void {
  command
    .argument('[path...]', 'files and folders, or - for stdin (default: .)')
    .addOption(new Option('--format <format>', 'of the report').choices(Object.keys(REPORT_FORMATS)).default('text'));
  withAppOptions(withRevisionOption(withFleetOptions(command))).action(action(check));
}
