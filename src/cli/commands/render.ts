import { type Command, Option } from 'commander';
import { toJsonList } from '../../emit/serialise.ts';
import { run } from '../../pipeline.ts';
import { formatFindings, formatVerdict } from '../../report/formats/text.ts';
import type { Report } from '../../report/report.ts';
import { action, type ExitCode, exitCodeOf } from '../exit.ts';
import { withAppOptions } from '../options.ts';
import { withoutOutDir, writeOutDir } from '../out-dir.ts';
import { runInputFrom } from '../run-input.ts';
import { type SelectionOptions, withDefinitionOptions, withFleet, withRevisionOption } from '../selection.ts';
import { STDERR, STDOUT, wantsColour, write } from '../terminal.ts';

interface RenderOptions extends SelectionOptions {
  readonly output: 'yaml' | 'json';
  readonly outDir?: string;
}

/** Infos are left to `check`, but what passes only for now, or is missing from the output, should be seen. */
export function printFindings(report: Report): void {
  const findings = report.findings.filter(
    ({ rule, severity, waiver }) => severity !== 'info' || waiver || rule === 'input.skipped',
  );
  if (findings.length === 0) return;
  const options = { colour: wantsColour(STDERR) };
  write(STDERR, formatFindings(findings, options) + formatVerdict(report, options));
}

async function render(paths: string[], options: RenderOptions): Promise<ExitCode> {
  const { report, objects, yaml } = await withFleet(paths, options, ({ members }, workTree) => {
    const apps = members.map(({ input }) => withoutOutDir(input, options.outDir, workTree));
    return run({ ...runInputFrom(options), apps });
  });
  printFindings(report);
  if (report.ok && options.outDir !== undefined) await writeOutDir(options.outDir, yaml);
  else if (report.ok) write(STDOUT, options.output === 'json' ? toJsonList(objects) : yaml);
  return exitCodeOf(report);
}

export function defineRender(command: Command): void {
  command
    .argument('[path...]', 'files and folders, or - for stdin (default: .)')
    .addOption(new Option('-o, --output <format>', 'json is one v1 List').choices(['yaml', 'json']).default('yaml'))
    .addOption(
      new Option('--out-dir <folder>', 'write a folder for Flux or a rendered branch, in place of stdout').conflicts(
        'output',
      ),
    );
  withAppOptions(withRevisionOption(withDefinitionOptions(command))).action(action(render));
}
