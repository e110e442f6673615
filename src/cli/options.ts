import { type Command, InvalidArgumentError } from 'commander';
import { isDnsLabel } from '../kube/names.ts';
import { parseDuration, parseTime } from '../kube/time.ts';

/** Where policy and state come from. */
export interface PlatformOptions {
  readonly cluster?: string;
  readonly policy?: string;
  readonly state?: readonly string[];
  readonly live?: boolean;
}

export interface AppOptions extends PlatformOptions {
  readonly namespace?: string;
  readonly project?: string;
  readonly name?: string;
  readonly root?: string;
  readonly kubeVersion?: string;
  readonly apiVersions?: readonly string[];
  readonly expectPolicy?: string;
  readonly wait?: number;
  readonly var?: readonly Assignment[];
  readonly varFile?: readonly string[];
  readonly jpath?: readonly string[];
  readonly extStr?: readonly Assignment[];
  readonly tlaStr?: readonly Assignment[];
  readonly repo?: readonly Assignment[];
  readonly fetch?: boolean;
  readonly values?: readonly string[];
  readonly set?: readonly Assignment[];
  readonly setString?: readonly Assignment[];
  readonly releaseName?: string;
  readonly now?: number;
  readonly allowEmpty?: boolean;
}

export type Assignment = readonly [name: string, value: string];

export function repeated(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export function assignments(text: string, earlier: readonly Assignment[] = []): Assignment[] {
  const equals = text.indexOf('=');
  if (equals < 1) throw new InvalidArgumentError('Write it as NAME=VALUE.');
  return [...earlier, [text.slice(0, equals), text.slice(equals + 1)]];
}

function parsedBy<T>(parse: (text: string) => T | undefined, hint: string): (text: string) => T {
  return (text) => {
    const value = parse(text);
    if (value === undefined) throw new InvalidArgumentError(hint);
    return value;
  };
}

export const duration = parsedBy(parseDuration, 'Write it like 90s or 5m.');
export const namespaceName = parsedBy(
  (text) => (isDnsLabel(text) ? text : undefined),
  'It is not a valid namespace name.',
);
export const time = parsedBy(parseTime, 'Write it like 2027-03-01 or 2027-03-01T12:00:00Z.');
const version = parsedBy((text) => /^v?(\d+\.\d+(?:\.\d+)?)/.exec(text)?.[1], 'Write it like 1.35.');
const digest = parsedBy((text) => /^sha256:[\da-f]+$/.exec(text)?.[0], 'Write it like sha256:1a2b3c4d5e6f7a8b.');

function apiVersions(text: string, earlier: readonly string[] = []): string[] {
  const entries = text.split(/[\s,]+/).filter(Boolean);
  if (entries.length > 0 && entries.every((entry) => /^[\w.-]+(?:\/[\w.-]+){0,2}$/.test(entry)))
    return [...earlier, ...entries];
  throw new InvalidArgumentError('Write it like v1,apps/v1,apps/v1/Deployment.');
}

export function withPlatformOptions(command: Command): Command {
  return command
    .option('--cluster <name>', 'the cluster that the app goes to (env PRESYNC_CLUSTER)')
    .option('--policy <path>', "platform policy: a folder or a ConfigMap's manifest (env PRESYNC_POLICY)")
    .option(
      '--state <path>',
      'objects that are in the cluster: a file or folder; repeatable (env PRESYNC_STATE)',
      repeated,
    )
    .option('--live', 'read state from the current kubeconfig context (env PRESYNC_LIVE)');
}

/** The options of every command that renders. */
export function withAppOptions(command: Command): Command {
  command
    .option('-n, --namespace <name>', 'the destination namespace (default: "default")', namespaceName)
    .option('--name <name>', "the app's name (default: its folder's)")
    .option('--project <name>', "the app's Argo CD project, or its Render's namespace")
    .option('--root <folder>', 'nothing outside it is read (default: the Git work tree)');
  return withPlatformOptions(command)
    .option('--kube-version <version>', "the destination's Kubernetes version (env KUBE_VERSION)", version)
    .option(
      '--api-versions <list>',
      'what it serves, such as apps/v1,apps/v1/Deployment; repeatable (env KUBE_API_VERSIONS)',
      apiVersions,
    )
    .option('--wait <duration>', 'with --live, retry transient findings for this long', duration)
    .option('--expect-policy <digest>', 'refuse to run under any other policy', digest)
    .option('--var <name=value>', 'a variable for ${name}; repeatable', assignments)
    .option('--var-file <file>', 'variables from a file; repeatable', repeated)
    .option('-J, --jpath <folder>', 'a jsonnet library folder; repeatable', repeated)
    .option('--ext-str <name=value>', 'a jsonnet external variable; repeatable', assignments)
    .option('--tla-str <name=value>', 'a jsonnet top-level argument; repeatable', assignments)
    .option('--repo <url=folder>', 'a checkout of that repository, or a folder of its charts; repeatable', assignments)
    .option('--fetch', 'download remote charts, repositories and files into the cache (env PRESYNC_CACHE)')
    .option('--values <file>', "a file of values for the app's chart; repeatable", repeated)
    .option('--set <name=value>', 'one value for the chart, as in Helm; repeatable', assignments)
    .option('--set-string <name=value>', 'the same, as text; repeatable', assignments)
    .option('--release-name <name>', "the name of the chart's release (default: the app's)")
    .option('--now <time>', 'judge waivers and start times as of then (default: the clock)', time)
    .option('--allow-empty', 'let an app render no objects');
}
