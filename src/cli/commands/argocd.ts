import type { Command } from 'commander';
import { appFromEnvironment } from '../../app/argocd/environment.ts';
import { ANNOUNCEMENTS } from '../../app/argocd/parameters.ts';
import { abortReport, failureReport } from '../../argocd/failure.ts';
import { run } from '../../pipeline.ts';
import { loadPlatformPolicy } from '../../policy/platform.ts';
import { PolicyError } from '../../report/errors.ts';
import { formatFindings } from '../../report/formats/text.ts';
import { gradeByDefault } from '../../report/grade.ts';
import { action, describeError, EXIT, type ExitCode, exitCodeOf, exitCodeOfError } from '../exit.ts';
import { cacheFolderFrom, platformFrom } from '../run-input.ts';
import { STDERR, STDOUT, write } from '../terminal.ts';

/** Half of Argo CD's own, which would kill us without a report. */
const DEADLINE_MS = 30_000;
const GRACE_MS = 2000;

async function renderForArgo(): Promise<ExitCode> {
  const { cluster, policy, state } = platformFrom({});
  const app = { ...appFromEnvironment(process.cwd(), process.env), cluster };
  const remotes = { cache: cacheFolderFrom(), downloads: 'policy' } as const;
  const input = { policy: loadPlatformPolicy(policy), state, remotes, apps: [app], deadline: Date.now() + DEADLINE_MS };
  const { report, yaml } = await run(input);
  if (report.ok) {
    // This reaches only the sidecar's log.
    write(STDERR, formatFindings(report.findings.filter(({ severity }) => severity === 'warning')));
    write(STDOUT, yaml);
  } else {
    write(STDERR, failureReport(app, input, report));
  }
  return exitCodeOf(report);
}

async function generate(): Promise<ExitCode> {
  // The stages watch the deadline themselves; this is for a wait that does not.
  const backstop = setTimeout(() => {
    write(STDERR, abortReport('The render did not finish within 30 seconds.', []));
    process.exit(EXIT.tool);
  }, DEADLINE_MS + GRACE_MS);
  try {
    return await renderForArgo();
  } catch (error) {
    write(
      STDERR,
      abortReport(describeError(error), gradeByDefault(error instanceof PolicyError ? error.findings : [])),
    );
    return exitCodeOfError(error);
  } finally {
    clearTimeout(backstop);
  }
}

async function claimsApp(): Promise<boolean> {
  const { isOurs } = await import('../../argocd/discover.ts');
  try {
    const { tree, paths } = appFromEnvironment(process.cwd(), process.env);
    return paths.some((path) => isOurs(tree, path));
  } catch {
    // Argo CD takes a failure for "not mine". `generate` will meet the same fault, and report it.
    return true;
  }
}

async function discover(): Promise<ExitCode> {
  if (await claimsApp()) write(STDOUT, 'presync\n');
  return EXIT.passed;
}

function parameters(): ExitCode {
  write(STDOUT, `${JSON.stringify(ANNOUNCEMENTS)}\n`);
  return EXIT.passed;
}

export function defineArgocd(command: Command): void {
  command
    .command('generate')
    .description("render the working directory, from Argo CD's environment")
    .action(action(generate));
  command.command('discover').description('print a line if the working directory is ours').action(action(discover));
  command.command('parameters').description('announce the plugin parameters').action(action(parameters));
}
