import { type AppInput, hasVariables } from './app/input.ts';
import type { KubeObject } from './kube/object.ts';
import type { PolicyFolder } from './policy/layer.ts';
import { allowedRemotes } from './policy/remotes.ts';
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
import { type EmittedApp, emit, emitReport, refuseStandIns } from './stages/emit.ts';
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
  /** For a host, which shows neither infos nor the status of personas. A large policy makes thousands of both. */
  readonly skipsInfos?: boolean;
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

export type BuildInput = Pick<RunInput, 'remotes' | 'policy' | 'deadline'>;

const remoteSources = new WeakMap<RemoteOptions, RemoteSources>();

/** The remote sources that an app, or a definition of apps, may read. It costs nothing until one is asked for. */
export function remotesOf(app: Pick<AppInput, 'name' | 'namespace' | 'project' | 'cluster'>, run: BuildInput): Remotes {
  return {
    async get(ref) {
      const { remotes: options = {}, deadline } = run;
      const remote = await import('./remote/index.ts');
      const sources = remoteSources.get(options) ?? new remote.RemoteSources(options);
      remoteSources.set(options, sources);
      return sources.get(ref, { allowed: allowedRemotes(run.policy, app), deadline });
    },
  };
}

/** In a fleet, a source that is not at hand leaves its app out. For a guarded app, a download that fails is still a fault. */
function remotesInFleet(remotes: Remotes): Remotes {
  return {
    async get(ref) {
      const found = await remotes.get(ref);
      if (!('rule' in found) || found.rule !== 'input.unsupported') return found;
      return {
        ...found,
        rule: 'fleet.not-followed',
        cause: ref.type === 'chart' ? 'remote-chart' : 'other-repository',
      };
    },
  };
}

function contextOf(app: AppInput, run: BuildInput): BuildContext {
  const { namespace = 'default', destination = {} } = app;
  const remotes = remotesOf(app, run);
  const isLenient = app.inFleet && (app.unguarded || !run.remotes?.downloads);
  return {
    ...app,
    namespace,
    destination,
    budget: new Budget(run.deadline),
    remotes: isLenient ? remotesInFleet(remotes) : remotes,
  };
}

interface ReadApp {
  readonly context: BuildContext;
  readonly reading: Reading<Manifest>;
}

/** The search for apps reads each one, and leaves it here for the run that follows. */
const readAhead = new WeakMap<AppInput, ReadApp>();

async function read(app: AppInput, run: BuildInput): Promise<ReadApp> {
  const context = contextOf(app, run);
  if (app.unfollowed) return { context, reading: { documents: [], findings: [] } };
  const reading = await substitute(await build(app, context), app, context.budget);
  return { context, reading: app.unguarded ? (await import('./app/unguarded.ts')).asHostTakes(reading, app) : reading };
}

/** The first two stages: an app's objects as they were written. */
export async function readApp(app: AppInput, run: BuildInput = {}): Promise<Reading<Manifest>> {
  const result = await read(app, run);
  readAhead.set(app, result);
  return result.reading;
}

/** The stages in order. */
export async function evaluate(input: RunInput, { extraRules = [], onExpanded }: Hooks = {}): Promise<Evaluation> {
  const now = input.now ?? Date.now();
  const policies = new PolicyResolver(input.policy);

  let count = 0;
  const readings = await mapConcurrently(input.apps, async (app) => {
    const { context, reading } = readAhead.get(app) ?? (await read(app, input));
    readAhead.delete(app);
    onExpanded?.(++count);
    return { app, context, reading };
  });
  const expanded: ExpandedApp[] = [];
  for (const { app, context, reading } of readings) {
    const result = await expand(reading, app, context, policies);
    expanded.push(input.baseOf ? { ...result, base: input.baseOf(result) } : result);
  }
  if (input.expectPolicy) requirePolicy(policies.identity, input.expectPolicy);

  const judgements: Judgement[] = [];
  const whole = new Map<BuildContext, ExpandedApp>();
  const clusters = byCluster(expanded.filter(({ judged }) => judged));
  for (const members of clusters) {
    const apps = await imply(members);
    for (const app of apps) whole.set(app.context, app);
    judgements.push(await judge(apps, { ...input, now }, extraRules));
  }

  const verdicts = new Map(judgements.flatMap((judgement) => [...judgement.verdicts]));
  const apps = expanded.map((unjudged) => {
    const app = whole.get(unjudged.context) ?? unjudged;
    const graded = grade(app, verdicts.get(app), now, input.fingerprints);
    const { unguarded, variables } = app.input;
    const warnings = unguarded ? [] : graded.stableWarnings;
    return emit(graded, annotate(app.emitted, warnings, !unguarded && hasVariables(variables)));
  });
  const usage = judgements.flatMap((judgement, at) => {
    const cluster = clusters.length > 1 ? clusters[at]?.[0]?.input.server : undefined;
    return cluster ? judgement.usage.map((row) => ({ cluster, ...row })) : judgement.usage;
  });
  const findings = input.wholeFleet ? unusedWaivers(apps, policies) : [];
  const sources = remoteSources.get(input.remotes ?? {})?.resolved ?? [];
  return { report: emitReport(apps, { policy: policies.identity, usage, findings, sources }), apps };
}

/** All or nothing. */
export async function run(input: RunInput, hooks: Hooks = {}): Promise<RunResult> {
  const { report: judged, apps } = await evaluate(input, hooks);
  const unfilled = apps.flatMap(({ app }) => refuseStandIns(app));
  const report = unfilled.length > 0 ? emitReport(apps, { ...judged, findings: unfilled }) : judged;
  if (!report.ok) return { report, objects: [], yaml: '' };
  return { report, objects: apps.flatMap(({ objects }) => objects), yaml: apps.map(({ yaml }) => yaml).join('') };
}
