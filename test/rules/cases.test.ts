import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { plugin } from '../support/repo.ts';

const folder = join(import.meta.dirname, 'cases');
const cases = readdirSync(folder);
const COMMAND = 'check app -n shop';
const NOW = '2027-01-01T00:00:00Z';

/** A folder is named for its rule, with `--variant` after it if the rule has several. */
const ruleOf = (name) => name.replace(/--.*/, '');

test.each(cases)('%s', async (name) => {
  const cwd = join(folder, name);
  const command = existsSync(join(cwd, 'command')) ? readFileSync(join(cwd, 'command'), 'utf8').trim() : COMMAND;
  const { stdout, stderr } = plugin([...command.split(/\s+/), '--root', '.', '--now', NOW], { cwd });
  expect(stdout + stderr).toMatch(new RegExp(`(?:error|warning|info)  ${ruleOf(name)}\\b`));
  await expect(stdout + stderr).toMatchFileSnapshot(join(cwd, 'expected-report.txt'));
});
