import { type Command, Option } from 'commander';
import { formatJson } from '../../report/formats/json.ts';
import { formatFindings, formatVerdict } from '../../report/formats/text.ts';
import { REPO_POLICY_FOLDER } from '../../source/root.ts';
import { action, EXIT, type ExitCode } from '../exit.ts';
import { time } from '../options.ts';
import { checkPolicy, type PolicySummary } from '../policy/check.ts';
import { defineGenerate } from '../policy/generate.ts';
import { defineTest } from '../policy/test.ts';
import { STDOUT, wantsColour, write } from '../terminal.ts';

interface PolicyOptions {
  readonly format: 'text' | 'json';
  readonly policy?: string;
  readonly now?: number;
}

function formatSummary({ report, kinds }: PolicySummary): string {
  const options = { colour: wantsColour(STDOUT) };
  const objects = [...kinds].map(([kind, count]) => `${kind}(${count})`).join(', ') || 'none';
  return `${formatFindings(report.findings, options)}Objects: ${objects}\nDigest:  ${report.policy.digest}\n${formatVerdict(report, options)}`;
}

function check(path: string | undefined, options: PolicyOptions): ExitCode {
  const location = path ?? options.policy ?? process.env.PRESYNC_POLICY ?? REPO_POLICY_FOLDER;
  const summary = checkPolicy(location, options.now ?? Date.now());
  write(STDOUT, options.format === 'json' ? formatJson(summary.report) : formatSummary(summary));
  // The code that every render would end with under this policy.
  return summary.report.ok ? EXIT.passed : EXIT.usage;
}

export function definePolicy(command: Command): void {
  command
    .command('check')
    .description('validate a policy and summarise it; exits with 2 if it is invalid')
    .argument('[path]', "a folder or a ConfigMap's manifest (default: --policy, PRESYNC_POLICY or .presync)")
    .option('--policy <path>', 'the same as the argument')
    .option('--now <time>', 'judge waivers as of then (default: the clock)', time)
    .addOption(new Option('--format <format>', 'of the report').choices(['text', 'json']).default('text'))
    .action(action(check));
  defineGenerate(command.command('generate'));
  defineTest(command.command('test'));
}
