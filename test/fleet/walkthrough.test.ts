import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runPage, withShell } from '../support/page.ts';
import { projectRoot } from '../support/repo.ts';

function example() {
  const scratch = withShell();
  cpSync(join(projectRoot, 'examples/fleet'), scratch.root, { recursive: true });
  return scratch;
}

test('docs/pull-requests.md runs as written, and prints what it shows', () => {
  expect(runPage('docs/pull-requests.md', example())).toBeGreaterThan(20);
});
