import type { Command } from 'commander';
import { toYamlStream } from '../../emit/serialise.ts';
import { takeBaseline } from '../../fleet/baseline.ts';
import { ruleRecord } from '../../report/catalogue/index.ts';
import { formatFindings } from '../../report/formats/text.ts';
import { counted } from '../../report/wording.ts';
import { action, EXIT, type ExitCode } from '../exit.ts';
import { withAppOptions } from '../options.ts';
import { runInputFrom } from '../run-input.ts';
import {
  judgeWithProgress,
  type SelectionOptions,
  withFleet,
  withFleetOptions,
  withRevisionOption,
} from '../selection.ts';
import { STDERR, STDOUT, wantsColour, write } from '../terminal.ts';

async function baseline(paths: string[], options: SelectionOptions): Promise<ExitCode> {
  const { report, apps } = await withFleet(paths, options, (fleet) =>
    judgeWithProgress(fleet, { ...runInputFrom(options), fingerprints: true }),
  );
  const remaining = report.findings.filter(({ rule }) => ruleRecord(rule).fixed || rule === 'fleet.not-followed');
  write(STDERR, formatFindings(remaining, { colour: wantsColour(STDERR) }));
  if (apps.length === 0) return EXIT.failed;

  const { objects, accepted } = takeBaseline(apps);
  write(STDOUT, toYamlStream(objects));
  const rest = remaining.length > 0 ? ' No baseline can accept the above: mend it, and run this again.' : '';
  write(STDERR, `The baseline accepts ${counted(accepted, 'error')} in ${counted(apps.length, 'app')}.${rest}\n`);
  return EXIT.passed;
}

export function defineBaseline(command: Command): void {
  command.argument('[path...]', 'files and folders, or - for stdin (default: .)');
  withAppOptions(withRevisionOption(withFleetOptions(command))).action(action(baseline));
}
