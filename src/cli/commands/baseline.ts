import type { Command } from 'commander';
import { takeBaseline } from '../../adopt/baseline.ts';
import { toYamlStream } from '../../emit/serialise.ts';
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
import { STDERR, STDOUT, write } from '../terminal.ts';
import { describeUnseen } from '../unseen.ts';

const CONFIG_MAP_BYTES = 2 ** 20;
const TOO_LARGE =
  'This is more than a ConfigMap holds. Give the hosts their policy in another volume, such as an image volume.\n';

async function baseline(paths: string[], options: SelectionOptions): Promise<ExitCode> {
  const { report, apps } = await withFleet(paths, options, (fleet) =>
    judgeWithProgress(fleet, { ...runInputFrom(options), fingerprints: true }),
  );
  write(STDERR, describeUnseen(report, 'The baseline'));
  if (apps.length === 0) {
    write(STDERR, 'There is no app to take a baseline of.\n');
    return EXIT.failed;
  }

  const { objects, accepted } = takeBaseline(apps);
  const text = toYamlStream(objects);
  write(STDOUT, text);
  if (Buffer.byteLength(text) > CONFIG_MAP_BYTES) write(STDERR, TOO_LARGE);
  write(STDERR, `The baseline accepts ${counted(accepted, 'error')} in ${counted(apps.length, 'app')}.\n`);
  return EXIT.passed;
}

export function defineBaseline(command: Command): void {
  command.argument('[path...]', 'files and folders, or - for stdin (default: .)');
  withAppOptions(withRevisionOption(withFleetOptions(command))).action(action(baseline));
}
