import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { STARTER } from '../../src/cli/starter.ts';
import { deployment } from '../support/objects.ts';
import { runPage, withShell } from '../support/page.ts';
import { checkApp, projectRoot } from '../support/repo.ts';

test('docs/getting-started.md runs as written, and prints what it shows', () => {
  expect(runPage('docs/getting-started.md', withShell())).toBeGreaterThan(8);
});

test('docs/adoption.md runs as written, and prints what it shows', () => {
  const scratch = withShell();
  cpSync(join(projectRoot, 'examples/running'), scratch.root, { recursive: true });
  scratch.shell(
    'git init -q; git remote add origin https://git.example.com/running.git; git add .; git commit -qm base',
  );
  expect(runPage('docs/adoption.md', scratch)).toBeGreaterThan(10);
});

test("init's policy names every rule that it switches on, with its severity", async () => {
  const policy = Object.values(STARTER['.presync']).join('---\n');
  const greedy = { resources: { limits: { cpu: '9', memory: '9Gi' } } };
  const { findings } = await checkApp([deployment('bare'), deployment('greedy', { container: greedy })], policy);
  expect(new Set(findings.map(({ rule }) => rule)).size).toBeGreaterThan(9);
  for (const { rule, severity } of findings) expect(policy).toContain(`${rule} (${severity})`);
});
