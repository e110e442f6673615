import { lacksVariables } from '../app/input.ts';
import { describeObject } from '../kube/object.ts';
import { holdsStandIn } from '../kube/unknown.ts';
import { workloadKindOf } from '../kube/workload.ts';
import { type Evaluation, evaluate, type Hooks, type RunInput } from '../pipeline.ts';
import { ruleRecord } from '../report/catalogue/index.ts';
import type { CheckedApp, FleetReport } from '../report/fleet-report.ts';
import { gradeByDefault } from '../report/grade.ts';
import type { EmittedApp } from '../stages/emit.ts';
import { definitionsAmong } from './follow.ts';
import type { Fleet } from './member.ts';

export interface FleetEvaluation extends Evaluation {
  readonly fleet: Fleet;
  readonly report: FleetReport;
}

function coverageOf({ app, yaml }: EmittedApp): Pick<CheckedApp, 'status' | 'cause' | 'reason'> {
  const { findings, judged, unseen, input } = app;
  const obstacle =
    findings.find(({ rule }) => rule === 'fleet.not-followed') ??
    (input.unfollowed && findings.find(({ rule }) => ruleRecord(rule).fixed));
  if (obstacle) {
    return {
      status: judged ? 'partial' : 'not-followed',
      cause: obstacle.cause ?? 'definition',
      reason: obstacle.message,
    };
  }
  const [chart] = unseen;
  if (chart) {
    const reason = `The objects of ${describeObject(chart.resource.object)} were not seen. ${chart.reason}`;
    return { status: 'partial', cause: chart.cause, reason };
  }
  const [inner] = definitionsAmong(app.resources.flatMap(({ implied, manifest }) => (implied ? [manifest] : [])));
  if (inner) {
    const reason = `A HelmRelease's chart makes ${describeObject(inner.value)}, whose app is not followed.`;
    return { status: 'partial', cause: 'nested', reason };
  }
  if (!lacksVariables(input.variables) || !holdsStandIn(yaml)) return { status: 'checked' };
  return { status: 'partial', cause: 'variables', reason: 'It uses variables that are encrypted, or not in Git.' };
}

function summaryOf(emitted: EmittedApp, namesServers: boolean): CheckedApp {
  const { app, findings, objects } = emitted;
  const { name, namespace, project, input } = app;
  const paths = [input, ...(input.otherSources ?? [])].flatMap(({ tree, paths: own, helm }) =>
    helm?.chart ? helm.chart.tree.display(helm.chart.path) : own.map((path) => tree.display(path)),
  );
  return {
    ...{ name, namespace, project, cluster: app.cluster ?? (namesServers ? input.server : undefined), paths },
    ok: findings.every(({ severity }) => severity !== 'error'),
    host: input.host?.name,
    guarded: input.host !== undefined && !input.unguarded && !app.findings.some(({ rule }) => rule === 'fleet.bypass'),
    objects: objects.length,
    workloads: app.resources.filter(({ object }) => workloadKindOf(object)).length,
    ...coverageOf(emitted),
  };
}

/** Runs the pipeline once over all the apps, those that were left out too. */
export async function judgeFleet(fleet: Fleet, run: Omit<RunInput, 'apps'>, hooks?: Hooks): Promise<FleetEvaluation> {
  const entries = [...fleet.members, ...fleet.omissions];
  const inputs = entries.map(({ input }) => input);
  const { report, ...evaluation } = await evaluate({ ...run, apps: inputs, wholeFleet: fleet.whole }, hooks);
  const apps = evaluation.apps.slice(0, fleet.members.length);
  const listed = fleet.asItIs ? evaluation.apps.filter((_, at) => entries[at]?.id !== undefined) : apps;
  const namesServers = Boolean(fleet.asItIs) && new Set(listed.flatMap(({ app }) => app.input.server ?? [])).size > 1;
  const isEmpty = fleet.ifEmpty && apps.every((it) => coverageOf(it).status === 'not-followed');
  const findings = [...gradeByDefault(isEmpty ? [fleet.ifEmpty] : []), ...report.findings];
  return {
    fleet,
    apps,
    report: { ...report, ok: report.ok && !isEmpty, findings, apps: listed.map((it) => summaryOf(it, namesServers)) },
  };
}
