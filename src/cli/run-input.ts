import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { destinationFrom, type Environment } from '../app/argocd/destination.ts';
import type { CommandLine } from '../app/command-line.ts';
import type { RunInput } from '../pipeline.ts';
import { loadPlatformPolicy } from '../policy/platform.ts';
import { UsageError } from '../report/errors.ts';
import { labelledFolder } from '../source/git/checkout.ts';
import type { HelmOptions } from '../source/helm/options.ts';
import type { RemoteOptions } from '../source/remote.ts';
import { placeInRoot, STDIN } from '../source/root.ts';
import type { Variables } from '../source/substitution/index.ts';
import type { AppOptions, PlatformOptions } from './options.ts';
import { isTerminal, STDERR } from './terminal.ts';

export interface Platform extends Pick<RunInput, 'state'> {
  /** Where the platform policy is. */
  readonly policy?: string;
  readonly cluster?: string;
}

function liveSetting(text: string | undefined): boolean | string {
  if (!text || text === 'false') return false;
  return text === 'true' || text;
}

/** An option wins over its variable. An empty PRESYNC_POLICY is a missing policy, never "no policy". */
export function platformFrom(options: PlatformOptions, env: Environment = process.env): Platform {
  const paths = options.state ?? env.PRESYNC_STATE?.split(delimiter).filter(Boolean);
  return {
    policy: options.policy ?? env.PRESYNC_POLICY,
    cluster: options.cluster || env.PRESYNC_CLUSTER || undefined,
    state: { paths, live: options.live ?? (options.state ? false : liveSetting(env.PRESYNC_LIVE)) },
  };
}

async function variablesFrom(options: AppOptions): Promise<Variables | undefined> {
  if (!options.var && !options.varFile) return undefined;
  const { variablesFromOptions } = await import('../source/substitution/variables.ts');
  return variablesFromOptions(options.varFile ?? [], options.var ?? []);
}

/** A path that was mistyped on the command line is bad usage, not a finding. */
export function requirePaths(typed: readonly string[]): void {
  const missing = typed.find((path) => path !== STDIN && !existsSync(path));
  if (missing !== undefined) throw new UsageError(`${missing} does not exist.`);
}

function helmOptionsFrom({ values, set, setString, releaseName }: AppOptions, root: string): HelmOptions | undefined {
  if (!values && !set && !setString && releaseName === undefined) return undefined;
  return {
    values: placeInRoot(values ?? [], root).paths.map((path) => ({ file: `/${path}` })),
    parameters: [
      ...(set ?? []).map(([name, value]) => ({ name, value })),
      ...(setString ?? []).map(([name, value]) => ({ name, value, isString: true })),
    ],
    releaseName,
  };
}

export async function commandLineFrom(typed: readonly string[], options: AppOptions): Promise<CommandLine> {
  const { root, paths } = placeInRoot(typed.length > 0 ? typed : ['.'], options.root);
  const { name, namespace, project, allowEmpty } = options;
  return {
    root,
    paths,
    stdin: paths.includes(STDIN) ? readFileSync(0) : undefined,
    workingFolder: paths.includes(STDIN) ? placeInRoot(['.'], root).paths[0] : undefined,
    name,
    namespace,
    project,
    allowEmpty,
    cluster: platformFrom(options).cluster,
    destination: destinationFrom({
      KUBE_VERSION: options.kubeVersion ?? process.env.KUBE_VERSION,
      KUBE_API_VERSIONS: options.apiVersions?.join() ?? process.env.KUBE_API_VERSIONS,
    }),
    variables: await variablesFrom(options),
    helm: helmOptionsFrom(options, root),
    jsonnet: {
      libraries: options.jpath && placeInRoot(options.jpath, root).paths,
      externalVariables: Object.fromEntries(options.extStr ?? []),
      topLevelArguments: Object.fromEntries(options.tlaStr ?? []),
    },
  };
}

export function cacheFolderFrom(env: Environment = process.env): string {
  return resolve(env.PRESYNC_CACHE || join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'presync'));
}

function remotesFrom({ repo: checkouts = [], fetch }: AppOptions): RemoteOptions {
  // A mistyped folder is bad usage even if no app asks for it.
  for (const [, folder] of checkouts) labelledFolder(folder);
  return { checkouts, cache: cacheFolderFrom(), ...(fetch && { downloads: 'asked', progress: isTerminal(STDERR) }) };
}

function newRunInput(options: AppOptions): Omit<RunInput, 'apps'> {
  const { policy, state } = platformFrom(options);
  if (options.wait !== undefined && !state?.live)
    throw new UsageError('--wait needs --live: saved state never changes.');
  return {
    policy: loadPlatformPolicy(policy),
    state: { ...state, waitMs: options.wait },
    remotes: remotesFrom(options),
    now: options.now,
    expectPolicy: options.expectPolicy,
  };
}

const runInputs = new WeakMap<AppOptions, Omit<RunInput, 'apps'>>();

/** The search for apps and the run share one, so that policy is read and each remote source is resolved once. */
export function runInputFrom(options: AppOptions): Omit<RunInput, 'apps'> {
  const input = runInputs.get(options) ?? newRunInput(options);
  runInputs.set(options, input);
  return input;
}
