import type { Command } from 'commander';
import { appFromEnvironment } from '../../app/argocd/environment.ts';
import { ANNOUNCEMENTS } from '../../app/argocd/parameters.ts';
import { BACKSTOP_MS, type GenerateAnswer, type GenerateRequest, generate, tooLate } from '../../argocd/generate.ts';
import { loadPlatformPolicy } from '../../policy/platform.ts';
import { UsageError } from '../../report/errors.ts';
import type { ListenAddress } from '../../service/http-server.ts';
import { action, EXIT, type ExitCode } from '../exit.ts';
import { addressOption, logLevelOption, workerCommandOf, workerCount } from '../serve-options.ts';
import { STDERR, STDOUT, write } from '../terminal.ts';

interface SidecarFlags {
  readonly metricsAddr?: ListenAddress;
  readonly concurrent?: number;
  readonly logLevel: string;
}

function print({ code, stdout, stderr }: GenerateAnswer): ExitCode {
  write(STDERR, stderr);
  write(STDOUT, stdout);
  return code;
}

async function generateHere(): Promise<ExitCode> {
  const backstop = setTimeout(() => process.exit(print(tooLate())), BACKSTOP_MS);
  const answer = await generate({ cwd: process.cwd(), env: process.env }, loadPlatformPolicy);
  clearTimeout(backstop);
  return print(answer);
}

async function serve(command: readonly string[], flags: SidecarFlags): Promise<void> {
  const socket = process.env.PRESYNC_SOCKET;
  if (!socket) throw new UsageError('Set PRESYNC_SOCKET to the socket to listen on, such as /tmp/presync.sock.');
  const [sidecar, { availableParallelism }] = await Promise.all([import('../../argocd/serve.ts'), import('node:os')]);
  process.exitCode = await sidecar.serve({
    socket,
    command,
    metricsAddress: flags.metricsAddr,
    // Two at the least, so that one slow app holds up no other.
    concurrency: flags.concurrent ?? Math.min(Math.max(availableParallelism(), 2), 4),
    logLevel: flags.logLevel,
    workerCommand: workerCommandOf('argocd'),
  });
}

async function work(): Promise<void> {
  const { answerJobs } = await import('../../service/answer-jobs.ts');
  const loadPolicy = (await import('../../service/kept-policy.ts')).keepPolicy();
  answerJobs((request: GenerateRequest) => generate(request, loadPolicy));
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
    .action(action(generateHere));
  command
    .command('serve')
    .description('keep the policy loaded, and answer plugin-generate on the Unix socket PRESYNC_SOCKET')
    .argument('[command...]', 'after "--": a program to run and supervise, which is argocd-cmp-server')
    .addOption(addressOption('--metrics-addr <address>', 'a port for /metrics and /healthz (default: none)'))
    .option('--concurrent <count>', 'how many renders at once (default: one for each processor, 2 to 4)', workerCount)
    .addOption(logLevelOption())
    .action(serve);
  command.command('worker', { hidden: true }).action(work);
  command.command('discover').description('print a line if the working directory is ours').action(action(discover));
  command.command('parameters').description('announce the plugin parameters').action(action(parameters));
}
