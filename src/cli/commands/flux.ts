import { type Command, InvalidArgumentError, Option } from 'commander';
import { isLabelValue } from '../../kube/names.ts';
import type { ListenAddress } from '../../service/http-server.ts';
import { action, EXIT, type ExitCode } from '../exit.ts';
import { duration, type PlatformOptions, withPlatformOptions } from '../options.ts';
import { cacheFolderFrom, platformFrom } from '../run-input.ts';
import { addressOption, logLevelOption, workerCommandOf, workerCount } from '../serve-options.ts';

interface ServeOptions extends PlatformOptions {
  readonly storagePath: string;
  readonly storageAddr: ListenAddress;
  readonly storageAdvAddr: string;
  readonly metricsAddr: ListenAddress;
  readonly eventsAddr?: string;
  readonly shard?: string;
  readonly concurrent: number;
  readonly timeout: number;
  readonly allowCrossNamespaceRefs?: true;
  readonly allowSecretVariables?: true;
  readonly logLevel: string;
}

function httpUrl(text: string): string {
  const url = text.includes('://') ? text : `http://${text}`;
  if (!/^https?:\/\//.test(url) || !URL.canParse(url))
    throw new InvalidArgumentError('Write it as HOST:PORT or a URL.');
  return url.replace(/\/+$/, '');
}

function shardKey(text: string): string {
  if (text === '' || !isLabelValue(text)) throw new InvalidArgumentError('It is not a valid label value.');
  return text;
}

function timeout(text: string): number {
  const milliseconds = duration(text);
  if (milliseconds < 1000 || milliseconds > 3_600_000) throw new InvalidArgumentError('It must be from 1s to 1h.');
  return milliseconds;
}

async function serve(options: ServeOptions): Promise<ExitCode> {
  const controller = await import('../../flux/serve.ts');
  const settings = {
    ...platformFrom(options),
    storagePath: options.storagePath,
    storageAddress: options.storageAddr,
    storageUrl: options.storageAdvAddr,
    metricsAddress: options.metricsAddr,
    eventsUrl: options.eventsAddr,
    shard: options.shard,
    concurrency: options.concurrent,
    timeoutMs: options.timeout,
    allowCrossNamespaceRefs: options.allowCrossNamespaceRefs ?? false,
    allowSecretVariables: options.allowSecretVariables ?? false,
    remotes: { cache: cacheFolderFrom(), downloads: 'policy' } as const,
    workerCommand: workerCommandOf('flux'),
  };
  await controller.serve(settings, options.logLevel);
  return EXIT.passed;
}

export function defineFlux(command: Command): void {
  withPlatformOptions(command.command('serve'))
    .description('turn Renders into ExternalArtifacts, and serve those to Flux')
    .requiredOption('--storage-path <folder>', 'where artifacts are kept')
    .requiredOption('--storage-adv-addr <host>', 'where kustomize-controller reaches the artifact port', httpUrl)
    .addOption(addressOption('--storage-addr <address>', 'the artifact port', 9090))
    .addOption(addressOption('--metrics-addr <address>', 'the port for /metrics, /healthz and /readyz', 8080))
    .option('--events-addr <url>', "Flux's notification-controller, for Alerts", httpUrl)
    .option('--shard <key>', 'serve Renders with this sharding.fluxcd.io/key (default: those with none)', shardKey)
    .option('--concurrent <count>', 'how many Renders to work on at once', workerCount, 4)
    .addOption(new Option('--timeout <duration>', 'for one render').argParser(timeout).default(30_000, '30s'))
    .option('--allow-cross-namespace-refs', 'let a Render read a source in another namespace')
    .option('--allow-secret-variables', 'let a Render take variables from Secrets in its namespace')
    .addOption(logLevelOption())
    .action(action(serve));
  command.command('worker', { hidden: true }).action(async () => (await import('../../flux/worker.ts')).serveJobs());
}
