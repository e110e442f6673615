import { Command, CommanderError } from 'commander';
import { TOOL_VERSION } from '../report/report.ts';
import { onLargeInput } from '../source/yaml/large-input.ts';
import { EXIT, reportError } from './exit.ts';
import { STDERR, STDOUT, write } from './terminal.ts';

type Define = (command: Command) => void;

/** A command's module loads only when it is named, so its imports cost the others nothing. */
const COMMANDS: readonly (readonly [name: string, summary: string, load: () => Promise<Define>])[] = [
  [
    'render',
    'print the manifests of one app, or nothing if it fails a check',
    async () => (await import('./commands/render.ts')).defineRender,
  ],
  [
    'check',
    'give the same verdict as a report, for one app or a fleet',
    async () => (await import('./commands/check.ts')).defineCheck,
  ],
  [
    'diff',
    'show what a change does to the output and the findings',
    async () => (await import('./commands/diff.ts')).defineDiff,
  ],
  [
    'baseline',
    "print a Baseline that accepts today's errors, and nothing new or worse",
    async () => (await import('./commands/baseline.ts')).defineBaseline,
  ],
  [
    'migrate',
    'print the definitions that put an app behind presync, if its objects stay the same',
    async () => (await import('./commands/migrate.ts')).defineMigrate,
  ],
  [
    'explain',
    'show where the values of an object came from, or describe a rule',
    async () => (await import('./commands/explain.ts')).defineExplain,
  ],
  ['rules', 'list the rules', async () => (await import('./commands/rules.ts')).defineRules],
  [
    'schema',
    "print a kind's JSON Schema, for editors",
    async () => (await import('./commands/schema.ts')).defineSchema,
  ],
  ['init', 'write a starter app and policy', async () => (await import('./commands/init.ts')).defineInit],
  ['policy', 'generate, validate and test a policy', async () => (await import('./commands/policy.ts')).definePolicy],
  ['katalog', 'validate Katalogs and Motifs', async () => (await import('./commands/katalog.ts')).defineKatalog],
  [
    'snapshot',
    'save facts about a cluster, for --state',
    async () => (await import('./commands/snapshot.ts')).defineSnapshot,
  ],
  [
    'persona',
    "show a persona's phase, health and issues",
    async () => (await import('./commands/persona.ts')).definePersona,
  ],
  [
    'argocd',
    'answer Argo CD as a config management plugin',
    async () => (await import('./commands/argocd.ts')).defineArgocd,
  ],
  ['flux', 'run the Flux controller', async () => (await import('./commands/flux.ts')).defineFlux],
];

async function buildProgram(args: readonly string[]): Promise<Command> {
  const program = new Command('plugin')
    .description('Expands short sources into Kubernetes manifests, checks them, and prints all of them or none.')
    .version(TOOL_VERSION)
    .addHelpText(
      'after',
      '\nExit codes: 0 passed, 1 an error finding, 2 bad usage or platform policy, 3 no verdict was reached.',
    )
    .configureOutput({ writeOut: (text) => write(STDOUT, text), writeErr: (text) => write(STDERR, text) })
    .exitOverride();
  const named = args[0] === 'help' ? args[1] : args[0];
  for (const [name, summary, load] of COMMANDS) {
    const command = program.command(name).description(summary);
    if (name === named) (await load())(command);
  }
  return program;
}

export async function main(args: readonly string[], tune: () => void = () => {}): Promise<void> {
  onLargeInput(tune);
  // A promise that never settles would otherwise end the process with 0 and no output, which a host takes for an empty app.
  process.exitCode = EXIT.tool;
  process.on('uncaughtException', (error) => process.exit(reportError(error)));
  try {
    await (await buildProgram(args)).parseAsync(args, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.passed : EXIT.usage;
    else process.exitCode = reportError(error);
  }
}
