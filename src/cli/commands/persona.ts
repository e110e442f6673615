import { type Command, Option } from 'commander';
import { APPLICATION_PERSONA } from '../../api/persona.ts';
import { isKind } from '../../kube/object.ts';
import { readApp } from '../../pipeline.ts';
import { isBroken } from '../../policy/layer.ts';
import { loadPlatformPolicy } from '../../policy/platform.ts';
import { PolicyResolver, type ResolvedPolicy } from '../../policy/resolve.ts';
import { PolicyError, UsageError } from '../../report/errors.ts';
import { placeInRoot } from '../../source/root.ts';
import { folderTree } from '../../source/tree.ts';
import { fetchState, savedSources, servesLive } from '../../state/fetch.ts';
import { type ClusterFacts, stateOf } from '../../state/world.ts';
import { action, EXIT, type ExitCode, exitCodeOf } from '../exit.ts';
import { namespaceName, type PlatformOptions, withPlatformOptions } from '../options.ts';
import { type Inquiry, type Status, statusExtents, statusOf } from '../persona/status.ts';
import { formatStatus } from '../persona/text.ts';
import { type Usage, UsageReader } from '../persona/usage.ts';
import { platformFrom, requirePaths } from '../run-input.ts';
import { STDOUT, write } from '../terminal.ts';

interface StatusOptions extends PlatformOptions {
  readonly namespace: string;
  readonly project?: string;
  readonly format: 'text' | 'json';
  readonly watch?: boolean;
  readonly prometheusUrl?: string;
}

/** Not an option's parser, because commander would repeat the argument, and it may hold a password. */
function prometheusAt(text: string): UsageReader {
  if (/^https?:\/\//.test(text) && URL.canParse(text)) return new UsageReader(new URL(text));
  throw new UsageError('--prometheus-url is not a URL. Write it like http://prometheus.example.com:9090.');
}

/** The policy of an app at these paths, with its own personas. Without paths, that of the current folder. */
async function policyFor(name: string, typed: readonly string[], options: StatusOptions): Promise<ResolvedPolicy> {
  requirePaths(typed);
  const { policy: location, cluster } = platformFrom(options);
  const policies = new PolicyResolver(loadPlatformPolicy(location));
  const { root, paths } = placeInRoot(typed.length > 0 ? typed : ['.'], undefined);
  const tree = folderTree(root);
  const read = await readApp({ name, tree, paths: typed.length > 0 ? paths : [] });
  const manifests = read.documents.filter(({ value }) => isKind(value, APPLICATION_PERSONA));
  const { namespace, project } = options;
  const resolved = policies.resolve({ name, namespace, project, cluster, tree, paths, manifests });
  const findings = [...read.findings, ...resolved.findings];
  if (resolved.usable && !isBroken({ objects: [], findings })) return resolved;
  throw new PolicyError('The personas cannot be read.', findings);
}

async function observe(inquiry: Inquiry, facts: ClusterFacts, prometheus?: UsageReader): Promise<Status & Usage> {
  const state = stateOf(facts, []);
  const status = await statusOf(inquiry, state, Date.now());
  return { ...status, ...(await prometheus?.read(status.workloads, state.before)) };
}

function formatted(status: Status & Usage, { format, watch }: StatusOptions): string {
  if (format === 'json') return `${JSON.stringify({ version: 1, ...status }, undefined, watch ? undefined : 2)}\n`;
  return formatStatus(status) + (watch ? '---\n' : '');
}

async function status(name: string, paths: string[], options: StatusOptions): Promise<ExitCode> {
  const prometheus = options.prometheusUrl === undefined ? undefined : prometheusAt(options.prometheusUrl);
  const { policy, cluster, state: folder } = await policyFor(name, paths, options);
  const inquiry = { name, namespace: options.namespace, policy };
  const sources = platformFrom(options).state ?? {};
  const request = { cluster, policyFolders: folder ? [folder] : [], extents: () => statusExtents(inquiry) };

  if (options.watch) {
    if (!servesLive(sources, cluster)) throw new UsageError('--watch needs --live: saved state never changes.');
    const describe = async (facts: ClusterFacts, isDue: boolean): Promise<string> => {
      if (isDue) prometheus?.forget();
      return formatted(await observe(inquiry, facts, prometheus), options);
    };
    const { watchStatus } = await import('../persona/watch.ts');
    await watchStatus({ saved: savedSources(sources, request), extents: request.extents(), describe });
    return EXIT.passed;
  }

  const facts = await fetchState(sources, request);
  if (!facts)
    throw new UsageError(`There is no state${cluster ? ` for cluster ${cluster}` : ''}. Pass --live or --state.`);
  const observed = await observe(inquiry, facts, prometheus);
  write(STDOUT, formatted(observed, options));
  return exitCodeOf({ ok: observed.issues.every(({ severity }) => severity !== 'error') });
}

export function definePersona(command: Command): void {
  const define = command
    .command('status')
    .description("show a persona's phase, health, issues and conditions")
    .argument('<name>', "the persona's metadata.name")
    .argument('[path...]', 'files and folders that hold it, if neither policy nor the cluster does')
    .option('-n, --namespace <name>', "the persona's namespace", namespaceName, 'default')
    .option('--project <name>', "the app's project, for policy that is narrowed by it")
    .addOption(new Option('--format <format>', 'of the status').choices(['text', 'json']).default('text'))
    .option('-w, --watch', 'with --live, print it again whenever it changes')
    .option('--prometheus-url <url>', "add the last hour's use of CPU and memory");
  withPlatformOptions(define).action(action(status));
}
