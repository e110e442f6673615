import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { edit, runPage, withShell } from '../support/page.ts';
import { projectRoot } from '../support/repo.ts';

function example() {
  const scratch = withShell();
  cpSync(join(projectRoot, 'examples/fleet'), scratch.root, { recursive: true });
  return scratch;
}

test('docs/pull-requests.md runs as written, and prints what it shows', () => {
  expect(runPage('docs/pull-requests.md', example())).toBeGreaterThan(20);
});

test("the example's workflow fails a bad pull request, and still describes it", () => {
  const scratch = example();
  const { env, jobs } = parse(readFileSync(scratch.path('.github/workflows/presync.yaml'), 'utf8'));
  Object.assign(scratch.env, env, { RUNNER_TEMP: scratch.path('..'), GITHUB_STEP_SUMMARY: scratch.path('../summary') });
  scratch.shell('git init -q; git remote add origin https://git.example.com/fleet; git add .; git commit -qm base');
  edit(scratch, '--- apps/payments/ledger/deployment.yaml\n-  replicas: 2\n+  replicas: 1');
  scratch.shell('git commit -qam change');

  const steps = jobs.check.steps.filter(({ run }) => run?.startsWith('plugin ')).map(({ run }) => scratch.shell(run));
  expect(steps.map(({ status }) => status)).toEqual([1, 0]);
  expect(steps[0].stdout).toContain('::error file=apps/payments/ledger/deployment.yaml,line=7,');
  expect(readFileSync(scratch.path('../summary'), 'utf8')).toContain('+  replicas: 1');
});
