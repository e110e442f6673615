import { appFromCommandLine } from './app/command-line.ts';
import { type RunResult, run } from './pipeline.ts';
import { loadPlatformPolicy } from './policy/platform.ts';
import { asRule, type ExtraRule } from './rules/extra.ts';
import { placeInRoot } from './source/root.ts';

export type { KubeObject } from './kube/object.ts';
export type { RunResult as RenderResult } from './pipeline.ts';
export { PolicyError, ToolError, UsageError } from './report/errors.ts';
export type { GradedFinding as Finding } from './report/finding.ts';
export type { Report } from './report/report.ts';
export type { ExtraRule, RuleContext, Violation } from './rules/extra.ts';

/** The options of `plugin render`. The library reads no environment variables. */
export interface RenderOptions {
  /** Files and folders, which together are one app. Default: the working directory. */
  readonly paths?: readonly string[];
  /** Nothing outside it is read. Default: the Git work tree. */
  readonly root?: string;
  /** The destination. Default: `default`. */
  readonly namespace?: string;
  /** Default: the name of the app's folder. */
  readonly name?: string;
  readonly project?: string;
  readonly cluster?: string;
  /** The platform policy's folder or ConfigMap manifest. */
  readonly policy?: string;
  /** Files or folders of objects that are in the cluster. */
  readonly state?: readonly string[];
  /** Read state from the current kubeconfig context. */
  readonly live?: boolean;
  /** Values for `${name}`. */
  readonly variables?: Readonly<Record<string, string>>;
  /** Default: the clock. */
  readonly now?: Date;
  readonly allowEmpty?: boolean;
  readonly rules?: readonly ExtraRule[];
}

/**
 * Renders and checks one app. Bad input is a finding in the report, and there are then no objects.
 * Throws a `UsageError` or `PolicyError` where the command exits with 2, and a `ToolError` where it exits with 3.
 */
export async function render(options: RenderOptions = {}): Promise<RunResult> {
  const { namespace, name, project, cluster, allowEmpty, variables, policy, live, rules = [] } = options;
  const placed = placeInRoot(options.paths?.length ? options.paths : ['.'], options.root);
  const app = {
    ...placed,
    namespace,
    name,
    project,
    cluster,
    allowEmpty,
    variables: variables && { values: variables },
  };
  const input = {
    apps: [appFromCommandLine(app)],
    policy: loadPlatformPolicy(policy),
    state: { paths: options.state, live },
    now: options.now?.getTime(),
  };
  return run(input, { extraRules: rules.map(asRule) });
}
