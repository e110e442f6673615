import { type AppInput, hasVariables } from './app/input.ts';
import type { KubeObject } from './kube/object.ts';
import type { PolicyFolder } from './policy/layer.ts';
import { PolicyResolver } from './policy/resolve.ts';
import type { RemoteSources } from './remote/index.ts';
import { UsageError } from './report/errors.ts';
import type { PolicyIdentity, Report } from './report/report.ts';
import type { Judgement } from './rules/judge.ts';
import type { Base, Rule } from './rules/rule.ts';
import { Budget } from './source/budget.ts';
import { mapConcurrently } from './source/concurrency.ts';
import type { Manifest, Reading } from './source/document.ts';
import type { RemoteOptions, Remotes } from './source/remote.ts';
import type { BuildContext } from './source/tool.ts';
import { annotate } from './stages/annotate.ts';
import { build } from './stages/build.ts';
import { type EmittedApp, emit, emitReport } from './stages/emit.ts';
import { type ExpandedApp, expand } from './stages/expand.ts';
import type { StateInput } from './stages/fetch-state.ts';
import { grade, unusedWaivers } from './stages/grade.ts';
import { imply } from './stages/imply.ts';
import { judge } from './stages/judge.ts';
import { substitute } from './stages/substitute.ts';

export interface RunInput extends StateInput {
  readonly apps: readonly AppInput[];
  /** The platform's. A run does not change it, so it can serve many. */
  readonly policy?: PolicyFolder;
  /** Default: no remote source is at hand. */
  readonly remotes?: RemoteOptions;
  /** Refuse to run under a policy whose digest does not start with this. */
  readonly expectPolicy?: string;
  /** In milliseconds since the epoch. Default: the clock. */
  readonly now?: number;
  /** The apps are all that the policy governs, so a waiver that matches nothing is unused. */
  readonly wholeFleet?: boolean;
  /** What each app held before the change, against which its updates are judged too. */
  readonly baseOf?: (app: ExpandedApp) => Base;
  /** Gives each finding its `fingerprint`. */
  readonly fingerprints?: boolean;
}

export interface Evaluation {
  readonly report: Report;
  /** In the order of the input, with origins, and whether or not they passed. */
  readonly apps: readonly EmittedApp[];
}

/** Plain data. Unless `report.ok`, there are no objects: a host would prune whatever a partial stream lacks. */
export interface RunResult {
  readonly report: Report;
  readonly objects: readonly KubeObject[];
  readonly yaml: string;
}

/** What a caller in the same process can add. */
export interface Hooks {
  /** These run last, and so see the usage table. */
  readonly extraRules?: readonly Rule[];
  /** Told how many apps have been expanded so far. */
  readonly onExpanded?: (count: number) => void;
}

function requirePolicy({ source, digest, url }: PolicyIdentity, expected: string): void {
  if (digest.startsWith(expected)) return;
  const actual = source === 'none' ? 'no policy' : `${source} policy ${digest.slice(0, expected.length)}`;
  throw new UsageError(
    `Expected policy ${expected}, but this run has ${actual}, so its verdict could differ. Get the current policy from ${url ?? 'the platform team'}, and pass it with --policy.`,
  );
}

function byCluster(apps: readonly ExpandedApp[]): ExpandedApp[][] {
  const clusters = new Map<string | undefined, ExpandedApp[]>();
  for (const app of apps) {
    const key = app.cluster ?? app.input.server;
    const members = clusters.get(key) ?? [];
    members.push(app);
    clusters.set(key, members);
  }
  return [...clusters.values()];
}

type BuildInput = Pick<RunInput, 'remotes' | 'policy' | 'deadline'>;

const remoteSources = new WeakMap<RemoteOptions, RemoteSources>();

/** The remote sources that an app, or a definition of apps, may read. It costs nothing until one is asked for. */
export function remotesOf(
  _app: Pick<AppInput, 'name' | 'namespace' | 'project' | 'cluster'>,
  run: BuildInput,
): Remotes {
  return {
    async get(ref) {
      const { remotes: options = {}, deadline } = run;
      const remote = await import('./remote/index.ts');
      const sources = remoteSources.get(options) ?? new remote.RemoteSources(options);
      remoteSources.set(options, sources);
      return sources.get(ref, { deadline });
    },
  };
}

function contextOf(app: AppInput, run: BuildInput = {}): BuildContext {
  const { namespace = 'default', destination = {} } = app;
  return { ...app, namespace, destination, budget: new Budget(run.deadline), remotes: remotesOf(app, run) };
}

/** The first two stages: an app's objects as they were written. */
export async function readApp(app: AppInput, context = contextOf(app)): Promise<Reading<Manifest>> {
  if (app.unfollowed) return { documents: [], findings: [] };
  return substitute(await build(app, context), app.variables, context.budget);
}

/** The stages in order. */
export async function evaluate(input: RunInput, { extraRules = [], onExpanded }: Hooks = {}): Promise<Evaluation> {
  const now = input.now ?? Date.now();
  const policies = new PolicyResolver(input.policy);

  let count = 0;
  const read = await mapConcurrently(input.apps, async (app) => {
    const context = contextOf(app, input);
    const reading = await readApp(app, context);
    onExpanded?.(++count);
    return { app, context, reading };
  });
  const expanded: ExpandedApp[] = [];
  for (const { app, context, reading } of read) {
    const result = await expand(reading, app, context, policies);
    expanded.push(input.baseOf ? { ...result, base: input.baseOf(result) } : result);
  }
  if (input.expectPolicy) requirePolicy(policies.identity, input.expectPolicy);

  const judgements: Judgement[] = [];
  const whole = new Map<BuildContext, ExpandedApp>();
  for (const members of byCluster(expanded.filter(({ judged }) => judged))) {
    const apps = await imply(members);
    for (const app of apps) whole.set(app.context, app);
    judgements.push(await judge(apps, { ...input, now }, extraRules));
  }

  const verdicts = new Map(judgements.flatMap((judgement) => [...judgement.verdicts]));
  const apps = expanded.map((unjudged) => {
    const app = whole.get(unjudged.context) ?? unjudged;
    const graded = grade(app, verdicts.get(app), now, input.fingerprints);
    return emit(graded, annotate(app.emitted, graded.stableWarnings, hasVariables(app.input.variables)));
  });
  const usage = judgements.flatMap((judgement) => judgement.usage);
  const findings = input.wholeFleet ? unusedWaivers(apps, policies) : [];
  const sources = remoteSources.get(input.remotes ?? {})?.resolved ?? [];
  return { report: await emitReport(apps, { policy: policies.identity, usage, findings, sources }), apps };
}

/** All or nothing. */
export async function run(input: RunInput, hooks: Hooks = {}): Promise<RunResult> {
  const { report, apps } = await evaluate(input, hooks);
  if (!report.ok) return { report, objects: [], yaml: '' };
  return { report, objects: apps.flatMap(({ objects }) => objects), yaml: apps.map(({ yaml }) => yaml).join('') };
}
