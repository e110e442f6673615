import type { AppInput } from '../../app/input.ts';
import type { ObjectChange } from '../../fleet/diff/comparison.ts';
import { compareObjects } from '../../fleet/diff/objects.ts';
import { identityOf, type KubeObject } from '../../kube/object.ts';
import { evaluate, type RunInput, readApp } from '../../pipeline.ts';
import { ruleRecord } from '../../report/catalogue/index.ts';
import type { GradedFinding } from '../../report/finding.ts';
import { gradeByDefault } from '../../report/grade.ts';
import type { Report } from '../../report/report.ts';
import { variableMask } from '../../source/substitution/secrets.ts';

export interface Comparison {
  /** Either build failed, so nothing could be compared. */
  readonly faults: readonly GradedFinding[];
  readonly changes: readonly ObjectChange[];
  /** What the host applies today. */
  readonly objects: readonly KubeObject[];
  /** Of the app behind presync. */
  readonly report: Report;
}

const stopsBuild = ({ rule }: GradedFinding): boolean =>
  Boolean(ruleRecord(rule).fixed) || rule === 'fleet.not-followed';

/** The host gives an object the namespace that presync writes out, and the server drops that of a cluster-scoped one. */
function placed(object: KubeObject, destination: string, rendered: ReadonlySet<string>): KubeObject {
  const within = (namespace: string | undefined): KubeObject => ({
    ...object,
    metadata: { ...object.metadata, namespace },
  });
  const usual = within(object.metadata.namespace || destination);
  return [usual, within(undefined)].find((it) => rendered.has(identityOf(it))) ?? object;
}

/**
 * One app as its host builds it, with no short source expanded, against the same behind presync. An Application has an
 * input for each source. presync's own annotations are left out: they are on no pod template, and restart nothing.
 */
export async function compareBuilds(
  before: readonly AppInput[],
  after: readonly AppInput[],
  run: Omit<RunInput, 'apps'>,
): Promise<Comparison> {
  const [native, guarded] = [before.filter((it) => it.unguarded), before.filter((it) => !it.unguarded)];
  const readings = await Promise.all(native.map((app) => readApp(app, run)));
  const kept = guarded.length > 0 ? (await evaluate({ ...run, apps: guarded })).apps : [];
  const { report, apps } = await evaluate({ ...run, apps: after });
  const [stayed = [], rendered = []] = [kept, apps].map((all) =>
    all.flatMap(({ app }) => app.emitted.map((it) => it.verbatim ?? it.object)),
  );

  const [{ name = '', namespace = 'default' } = {}] = before;
  const identities = new Set(rendered.map(identityOf));
  const written = readings.flatMap(({ documents }) =>
    documents.map(({ value }) => placed(value, namespace, identities)),
  );
  const objects = [...written, ...stayed];
  const earlier = gradeByDefault([...native, ...readings].flatMap(({ findings = [] }) => findings)).filter(stopsBuild);
  const faults = earlier.length > 0 ? earlier : report.findings.filter(stopsBuild);
  const changes =
    faults.length > 0
      ? []
      : compareObjects(objects, rendered, {
          app: name,
          mask: variableMask(before),
          immutable: new Map(),
        });
  return { faults, changes, objects, report };
}
