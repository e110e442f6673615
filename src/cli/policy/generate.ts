import { type Command, InvalidArgumentError } from 'commander';
import { generatePolicy } from '../../adopt/generate/index.ts';
import { gaugeRule, type Reading } from '../../adopt/generate/quotas.ts';
import { toReadableYaml } from '../../adopt/readable-yaml.ts';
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

interface GenerateOptions extends SelectionOptions {
  readonly headroom: number;
}

function percent(text: string): number {
  if (!/^\d{1,4}%?$/.test(text)) throw new InvalidArgumentError('Write it as a whole number from 0 to 9999, like 50.');
  return Number.parseInt(text, 10);
}

async function generate(paths: string[], options: GenerateOptions): Promise<ExitCode> {
  const readings: Reading[] = [];
  const run = runInputFrom(options);
  const { report, apps } = await withFleet(paths, options, (fleet) =>
    judgeWithProgress(fleet, run, [gaugeRule(readings)]),
  );
  write(STDERR, describeUnseen(report, 'The policy'));
  const generated = generatePolicy(
    apps.map(({ app }) => app),
    readings,
    options.headroom,
  );
  if (generated.length === 0) {
    write(STDERR, 'There is no workload to generate policy from.\n');
    return EXIT.failed;
  }
  write(STDOUT, toReadableYaml(generated));
  const quotas = generated.filter(({ object }) => object.kind === 'Quota').length;
  const made = `${counted(generated.length - quotas, 'persona')} and ${counted(quotas, 'quota')}`;
  const isFromGit = !run.state?.live && !run.state?.paths?.length;
  const caveat = isFromGit
    ? ' The quotas count only what is in Git: if the hosts have state, pass --state or --live.'
    : '';
  write(STDERR, `Generated ${made} from ${counted(apps.length, 'app')}.${caveat}\n`);
  return EXIT.passed;
}

export function defineGenerate(command: Command): void {
  command
    .description('print personas and quotas that the apps pass as they are')
    .argument('[path...]', 'files and folders, or - for stdin (default: .)')
    .option('--headroom <percent>', "how far above today's peak the limits are", percent, 50);
  withAppOptions(withRevisionOption(withFleetOptions(command))).action(action(generate));
}
