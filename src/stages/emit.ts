import { lacksVariables } from '../app/input.ts';
import { toYamlStream } from '../emit/serialise.ts';
import { possibleHosts } from '../host/index.ts';
import type { KubeObject } from '../kube/object.ts';
import { holdsStandIn, pathsOfUnknown } from '../kube/unknown.ts';
import type { Finding, GradedFinding } from '../report/finding.ts';
import { groupBy } from '../report/fleet-totals.ts';
import { gradeByDefault } from '../report/grade.ts';
import { buildReport, type Report } from '../report/report.ts';
import { LIMITS, limitFinding } from '../source/budget.ts';
import { findingIn } from '../source/document.ts';
import { findingAt, type Resource } from '../source/resource.ts';
import { STDIN, STDIN_LABEL } from '../source/root.ts';
import { maskSecrets, secretsOf } from '../source/substitution/secrets.ts';
import type { ExpandedApp } from './expand.ts';
import type { GradedApp } from './grade.ts';

/** An app after its last stage. Its objects are here even if it failed, for `diff` and `explain`. */
export interface EmittedApp extends GradedApp {
  readonly objects: readonly KubeObject[];
  readonly yaml: string;
}

/** Only Argo CD can apply one, and only if kustomize does not build the output. */
function unnamed(resource: Resource): Finding[] {
  if (resource.object.metadata.name) return [];
  return [
    findingAt(resource, ['metadata', 'generateName'], {
      rule: 'output.no-name',
      message: `This ${resource.object.kind} has no name, which kustomize and Flux need.`,
      remedy:
        'Set metadata.name. To have Flux make it anew when it changes, annotate it kustomize.toolkit.fluxcd.io/force: enabled.',
    }),
  ];
}

/** An app can be checked without some of its variables, but what is made of it then must not be applied. */
export function refuseStandIns({ input, emitted, unseen }: ExpandedApp): GradedFinding[] {
  if (!lacksVariables(input.variables)) return [];
  const sources = [...emitted, ...unseen.map(({ resource }) => resource)].map(({ manifest }) => manifest);
  return gradeByDefault(
    [...new Set(sources)].flatMap((manifest) =>
      pathsOfUnknown(manifest.value, holdsStandIn).map((path) =>
        findingIn(manifest, path, {
          rule: 'input.variable',
          message: 'This needs a variable that is encrypted or not in Git, so it can be checked but not rendered.',
          remedy: 'Pass the variable with --var or --var-file.',
        }),
      ),
    ),
  );
}

function emptyOutput({ input, emitted }: ExpandedApp): Finding {
  const isPiped = input.paths.length === 1 && input.paths[0] === STDIN;
  const [subject, suspect] = isPiped
    ? ['Standard input', 'the command before the pipe']
    : [input.paths.join(', '), 'the path'];
  const what =
    emitted.length === 0
      ? 'no objects'
      : "only objects that a host leaves out, such as local-config or a chart's tests";
  return {
    rule: 'output.empty',
    message: `${subject} renders ${what}, so a sync would prune all that the app has.`,
    remedy: `Check ${suspect}. To empty the app on purpose, use --allow-empty, Argo CD's allow-empty parameter or a Render's allowEmpty.`,
    source: { file: isPiped ? STDIN_LABEL : input.tree.display(input.paths[0] ?? '.') },
  };
}

/** The stream of one app. */
export function emit(graded: GradedApp, objects: readonly KubeObject[]): EmittedApp {
  const { app, findings } = graded;
  const yaml = toYamlStream(objects, LIMITS.outputBytes);
  const last: Finding[] = [];
  if (yaml === undefined) last.push(limitFinding('The output is larger than 96 MiB.', emptyOutput(app).source));
  if (app.input.toFolder || app.host?.name === 'flux') last.push(...app.emitted.flatMap(unnamed));
  const failed = findings.some(({ severity }) => severity === 'error');
  const isEmpty = possibleHosts(app.host).some((host) => objects.every((object) => host.ignores(object)));
  const isUnseen = app.unseen.some(({ cause }) => cause === 'variables');
  if (isEmpty && !isUnseen && !failed && !app.input.allowEmpty && !app.input.unguarded && app.judged)
    last.push(emptyOutput(app));
  return { ...graded, findings: [...findings, ...gradeByDefault(last)], objects, yaml: yaml ?? '' };
}

type Owner = Pick<GradedFinding, 'app' | 'cluster'>;

/** Names the app and the cluster only as far as all who have the finding agree on them. */
function attributed(finding: GradedFinding, { app, cluster }: Owner, earlier: Owner = { app, cluster }): GradedFinding {
  if (app === '' || earlier.app !== app) return finding;
  return { ...finding, app, ...(cluster && earlier.cluster === cluster && { cluster }) };
}

/** A fault in something that many apps share, such as their policy, is reported once and names no app. */
function mergedFindings(apps: readonly EmittedApp[]): GradedFinding[] {
  const namesakes = groupBy(apps, ({ app }) => app.name);
  const merged = new Map<string, GradedFinding>();
  for (const { app, findings } of apps) {
    const cluster = (namesakes.get(app.name)?.length ?? 0) > 1 ? (app.cluster ?? app.input.server) : undefined;
    for (const finding of findings) {
      const key = JSON.stringify(finding);
      const earlier = merged.get(key);
      if (earlier && app.name === '') continue;
      merged.set(key, apps.length > 1 ? attributed(finding, { app: app.name, cluster }, earlier) : finding);
    }
  }
  return [...merged.values()];
}

/** The report of all the apps, with the `findings` that belong to none of them. */
export function emitReport(
  apps: readonly EmittedApp[],
  { policy, usage, findings, sources }: Pick<Report, 'policy' | 'usage' | 'findings' | 'sources'>,
): Report {
  const report = buildReport({
    policy,
    findings: [...mergedFindings(apps), ...findings],
    notChecked: apps.flatMap(({ app, notChecked }) =>
      notChecked.map((it) => (apps.length > 1 ? { ...it, app: app.name } : it)),
    ),
    personas: apps.flatMap(({ personas }) => personas),
    usage,
    sources,
  });
  if (!apps.some(({ app }) => app.input.variables?.secret?.length || app.secrets?.length)) return report;
  return maskSecrets(
    report,
    apps.flatMap(({ app }) => [...secretsOf(app.input.variables), ...(app.secrets ?? [])]),
  );
}
