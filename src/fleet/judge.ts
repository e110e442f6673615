import type { AppInput } from '../app/input.ts';
import { workloadKindOf } from '../kube/workload.ts';
import { type Evaluation, evaluate, type Hooks, type RunInput } from '../pipeline.ts';
import type { CheckedApp, FleetReport } from '../report/fleet-report.ts';
import type { EmittedApp } from '../stages/emit.ts';
import type { Fleet, Omission } from './member.ts';

export interface FleetEvaluation extends Evaluation {
  readonly fleet: Fleet;
  readonly report: FleetReport;
}

function summaryOf({ app, findings, objects }: EmittedApp): CheckedApp {
  const { name, namespace, project, cluster, input } = app;
  const paths = input.paths.map((path) => input.tree.display(path));
  return {
    ...{ name, namespace, project, cluster, paths },
    ok: findings.every(({ severity }) => severity !== 'error'),
    host: input.host?.name,
    guarded: input.host !== undefined,
    objects: objects.length,
    workloads: app.resources.filter(({ object }) => workloadKindOf(object)).length,
    status: 'checked',
  };
}

/** Runs the pipeline once over all the apps, those that were left out too. */
export async function judgeFleet(fleet: Fleet, run: Omit<RunInput, 'apps'>, hooks?: Hooks): Promise<FleetEvaluation> {
  const unfollowed = ({ app: name = '', namespace, project, finding }: Omission): AppInput => ({
    ...{ tree: fleet.tree, paths: [], name, namespace, project },
    findings: [finding],
    unfollowed: true,
  });
  const inputs = [...fleet.members.map(({ input }) => input), ...fleet.omissions.map(unfollowed)];
  const { report, ...evaluation } = await evaluate({ ...run, apps: inputs, wholeFleet: fleet.whole }, hooks);
  const apps = evaluation.apps.filter(({ app }) => !app.input.unfollowed);
  return { fleet, apps, report: { ...report, apps: apps.map(summaryOf) } };
}
