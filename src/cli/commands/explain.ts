import type { Command } from 'commander';
import { explainObjects, explainRule } from '../../fleet/explain.ts';
import { judgeFleet } from '../../fleet/judge.ts';
import type { Fleet } from '../../fleet/member.ts';
import { nameOf } from '../../kube/object.ts';
import { CATALOGUE, findRule } from '../../report/catalogue/index.ts';
import { UsageError } from '../../report/errors.ts';
import { printable } from '../../report/formats/text.ts';
import { closestWord, listed, quoteValue } from '../../report/wording.ts';
import { variableMask } from '../../source/substitution/secrets.ts';
import type { EmittedApp } from '../../stages/emit.ts';
import { action, EXIT, type ExitCode, exitCodeOf } from '../exit.ts';
import { withAppOptions } from '../options.ts';
import { runInputFrom } from '../run-input.ts';
import { type SelectionOptions, withDefinitionOptions, withFleet, withRevisionOption } from '../selection.ts';
import { STDOUT, write } from '../terminal.ts';
import { printFindings } from './render.ts';

const MOST_LISTED = 30;

function describeRule(id: string): ExitCode {
  const record = findRule(id);
  if (!record) {
    const meant = closestWord(
      id,
      CATALOGUE.map((it) => it.id),
    );
    const hint = meant ? `Did you mean ${meant}?` : '"plugin rules" lists the rules; name an object as KIND/NAME.';
    throw new UsageError(`${quoteValue(id)} is not a rule. ${hint}`);
  }
  write(STDOUT, explainRule(id, record));
  return EXIT.passed;
}

function noSuchObject(target: string, apps: readonly EmittedApp[]): UsageError {
  const names = [
    ...new Set(apps.flatMap(({ app }) => app.resources.map(({ object: it }) => `${it.kind}/${nameOf(it)}`))),
  ];
  const meant = closestWord(target, names);
  const more = names.length > MOST_LISTED ? [`${names.length - MOST_LISTED} more`] : [];
  const hint = meant
    ? `Did you mean ${meant}?`
    : `It has ${listed([...names.slice(0, MOST_LISTED), ...more]) || 'no objects'}.`;
  const mask = variableMask(apps.map(({ app }) => app.input));
  return new UsageError(`The output has no ${quoteValue(target)}. ${printable(mask(hint))}`);
}

/** An object is shown even if its app fails, which is when it is most wanted. */
async function describeObject(target: string, fleet: Fleet, options: SelectionOptions): Promise<ExitCode> {
  const { report, apps } = await judgeFleet(fleet, runInputFrom(options));
  const text = apps.map((app) => explainObjects(app, target)).join('');
  if (text === '' && apps.every(({ app }) => app.whole)) throw noSuchObject(target, apps);
  write(STDOUT, text);
  if (!report.ok) printFindings(report);
  return exitCodeOf(report);
}

async function explain(target: string, paths: string[], options: SelectionOptions): Promise<ExitCode> {
  if (!target.includes('/')) return describeRule(target);
  return withFleet(paths, options, (fleet) => describeObject(target, fleet, options));
}

export function defineExplain(command: Command): void {
  command
    .argument('<subject>', "an object of the output as KIND/NAME, or a rule's id")
    .argument('[path...]', "the object's app: files and folders, or - for stdin (default: .)");
  withAppOptions(withRevisionOption(withDefinitionOptions(command))).action(action(explain));
}
