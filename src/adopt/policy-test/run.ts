import { ADMISSION_POLICY } from '../../api/admission.ts';
import { toJson } from '../../emit/serialise.ts';
import { nameOf } from '../../kube/object.ts';
import { evaluate, type RunInput } from '../../pipeline.ts';
import type { PolicyObject } from '../../policy/object.ts';
import type { GradedFinding, SourceLocation } from '../../report/finding.ts';
import { gradeByDefault } from '../../report/grade.ts';
import { ruleIdOf } from '../../rules/custom/bindings.ts';
import type { Reading } from '../../source/document.ts';
import { memoryTree } from '../../source/tree.ts';
import type { EmittedApp } from '../../stages/emit.ts';
import { readSavedState, type SavedState } from '../../state/saved.ts';
import type { Outcome, TestCase } from './test-case.ts';

export interface TestResult extends Outcome {
  readonly name: string;
  readonly source: SourceLocation;
  readonly ok: boolean;
}

/** What `policy test` prints. */
export interface TestReport {
  readonly version: 1;
  readonly ok: boolean;
  readonly tests: readonly TestResult[];
  /** What is wrong with the files of the tests. */
  readonly findings: readonly GradedFinding[];
  /** The custom rules that no test makes fire. */
  readonly untested: readonly string[];
}

const INLINE_STATE = 'spec.state';

function stateOf({ app, state, source }: TestCase): SavedState[] {
  const { paths = [], objects = [] } = state ?? {};
  const text = Buffer.from(objects.map((object) => `---\n${toJson(object)}`).join(''));
  const inline = memoryTree(new Map([[INLINE_STATE, text]]), source.file);
  return [
    ...paths.flatMap((path) => readSavedState(app.tree, path)),
    ...(objects.length > 0 ? readSavedState(inline, INLINE_STATE) : []),
  ];
}

function untestedRules(apps: readonly EmittedApp[], platform: readonly PolicyObject[]): string[] {
  const fired = new Set(apps.flatMap(({ findings }) => findings.map(({ rule }) => rule)));
  const policies = [
    ...platform.filter(({ type }) => type === ADMISSION_POLICY),
    ...apps.flatMap(({ app }) => app.policy.objects(ADMISSION_POLICY)),
  ];
  const rules = new Set(policies.map(({ manifest }) => ruleIdOf(nameOf(manifest.value))));
  return [...rules].filter((rule) => !fired.has(rule)).sort();
}

/** Each test is a run of its own, so none counts against another's quota. */
export async function runTests(found: Reading<TestCase>, run: Pick<RunInput, 'policy' | 'now'>): Promise<TestReport> {
  const apps: EmittedApp[] = [];
  const tests: TestResult[] = [];
  for (const test of found.documents) {
    const input = { ...run, apps: [test.app], now: test.now ?? run.now, state: { saved: stateOf(test) } };
    for (const app of (await evaluate(input)).apps) {
      const outcome = test.judge(app);
      apps.push(app);
      tests.push({ name: test.name, source: test.source, ok: outcome.mismatches.length === 0, ...outcome });
    }
  }
  const findings = gradeByDefault(found.findings);
  const ok = tests.every((test) => test.ok) && findings.every(({ severity }) => severity !== 'error');
  return { version: 1, ok, tests, findings, untested: untestedRules(apps, run.policy?.objects ?? []) };
}
