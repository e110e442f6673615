import { statSync, writeFileSync } from 'node:fs';
import type { Command } from 'commander';
import { UsageError } from '../../report/errors.ts';
import { action, type ExitCode, exitCodeOf } from '../exit.ts';
import { FileMigration, type MigrateOptions, textOf } from '../migrate/file.ts';
import { withAppOptions } from '../options.ts';
import { commandLineFrom, requirePaths } from '../run-input.ts';
import { withFleet } from '../selection.ts';
import { STDERR, STDOUT, write } from '../terminal.ts';

const WAY_BACK = 'To go back, revert this change as a whole. Each app keeps its name, and so its objects.\n';

function deliver(file: string, text: string, options: MigrateOptions): void {
  if (!options.write) write(STDOUT, text);
  else if (text !== textOf(file)) {
    writeFileSync(file, text);
    write(STDERR, `Wrote ${file}\n`);
  }
}

async function migrateAll(options: MigrateOptions): Promise<ExitCode> {
  requirePaths([options.app]);
  const stats = statSync(options.app, { throwIfNoEntry: false });
  if (!stats?.isFile() && !(stats?.isDirectory() && options.write)) {
    throw new UsageError('--app must name a file or, with --write, a folder.');
  }
  const typed = await commandLineFrom([], options);
  const whole = { ...options, root: typed.root, app: undefined, name: undefined, fleet: true };
  return withFleet([typed.root], whole, async (fleet) => {
    const migration = new FileMigration(options, typed, fleet);
    const files = stats.isFile() ? [options.app] : migration.filesIn(options.app);
    if (files.length === 0) throw new UsageError(`${options.app} holds no definition to move.`);
    const json = files.find((file) => options.write && file.endsWith('.json'));
    if (json) throw new UsageError(`migrate writes YAML, so print ${json} without --write, and save it as .yaml.`);
    // Nothing is written before the end, as an app that applies these files would then seem to change.
    const texts = new Map<string, string | undefined>();
    for (const file of files) texts.set(file, await migration.of(file));
    for (const [file, text] of texts) if (text !== undefined) deliver(file, text, options);
    if (migration.moved > 0) write(STDERR, WAY_BACK);
    return exitCodeOf({ ok: [...texts.values()].every((text) => text !== undefined) });
  });
}

export function defineMigrate(command: Command): void {
  command
    .requiredOption(
      '--app <file>',
      'a file of Argo CD Applications or ApplicationSets, or Flux Kustomizations; with --write, also a folder',
    )
    .option('--accept', 'move it even if objects would change, or cannot be compared')
    .option('--write', 'rewrite the file, in place of printing it');
  withAppOptions(command).action(action(migrateAll));
}
