import type { Command } from 'commander';
import { appFromCommandLine } from '../../app/command-line.ts';
import { validateManifests } from '../../expand/katalog/validate.ts';
import { readApp } from '../../pipeline.ts';
import { UsageError } from '../../report/errors.ts';
import { formatFindings, printable } from '../../report/formats/text.ts';
import { gradeByDefault } from '../../report/grade.ts';
import { counted } from '../../report/wording.ts';
import { Budget } from '../../source/budget.ts';
import { action, type ExitCode, exitCodeOf } from '../exit.ts';
import { commandLineFrom, requirePaths } from '../run-input.ts';
import { STDOUT, wantsColour, write } from '../terminal.ts';

async function validate(typed: string[], options: { readonly root?: string }): Promise<ExitCode> {
  requirePaths(typed);
  const read = await readApp(appFromCommandLine(await commandLineFrom(typed, options)));
  const { summaries, findings } = validateManifests(read.documents, new Budget());
  // A fragment that a Katalog includes is skipped as data, which is no news here.
  const graded = gradeByDefault([...read.findings, ...findings]).filter(({ severity }) => severity !== 'info');
  const errors = graded.filter(({ severity }) => severity === 'error').length;
  if (summaries.length === 0 && errors === 0)
    throw new UsageError(`There is no Katalog or Motif in ${typed.join(', ')}.`);

  const described = summaries.map((lines) => `${lines.map(printable).join('\n')}\n\n`).join('');
  const verdict = `${errors === 0 ? 'Passed' : 'Failed'}: ${counted(errors, 'error')}, ${counted(graded.length - errors, 'warning')}.\n`;
  write(STDOUT, described + formatFindings(graded, { colour: wantsColour(STDOUT) }) + verdict);
  return exitCodeOf({ ok: errors === 0 });
}

export function defineKatalog(command: Command): void {
  command
    .command('validate')
    .description('check Katalogs and Motifs without a custom resource, and summarise them')
    .argument('<file...>', 'files and folders; imports by name are looked for among them')
    .option('--root <folder>', 'nothing outside it is read (default: the Git work tree)')
    .action(action(validate));
}
