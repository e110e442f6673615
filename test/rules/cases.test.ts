import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { main } from '../../src/cli/program.ts';
import { write } from '../../src/cli/terminal.ts';
import { CATALOGUE, findRule } from '../../src/report/catalogue/index.ts';
import { repo } from '../support/repo.ts';

vi.mock('../../src/cli/terminal.ts', async (original) => ({
  ...(await original()),
  write: vi.fn(),
  isTerminal: () => false,
  wantsColour: () => false,
}));

const folder = join(import.meta.dirname, 'cases');
const cases = readdirSync(folder);
const COMMAND = ['check', 'app', '-n', 'shop'];
const MEBIBYTE_OF_COMMENTS = '#\n'.repeat(2 ** 19);
const NOW = '2027-01-01T00:00:00Z';

/** A folder is named for its rule, with `--variant` after it if the rule has several. */
const ruleOf = (name) => name.replace(/--.*/, '');

/** What the command prints. It runs in this process, as starting one for each rule would take ten times as long. */
async function printedBy(args, cwd) {
  const [env, start, listeners] = [process.env, process.cwd(), process.listeners('uncaughtException')];
  onTestFinished(() => {
    process.chdir(start);
    Object.assign(process, { env, exitCode: undefined });
    for (const it of process.listeners('uncaughtException'))
      if (!listeners.includes(it)) process.off('uncaughtException', it);
  });
  process.env = { PATH: `${join(cwd, 'bin')}${delimiter}${env.PATH}`, PRESYNC_CACHE: join(cwd, '../cache') };
  process.chdir(cwd);
  write.mockClear();
  await main(args);
  return write.mock.calls.map(([, text]) => text).join('');
}

test.each(cases)('%s', async (name) => {
  const { root, path } = repo();
  cpSync(join(folder, name), root, { recursive: true });
  const wordsIn = (file) => (existsSync(path(file)) ? readFileSync(path(file), 'utf8').trim().split(/\s+/) : undefined);
  for (const file of wordsIn('padded') ?? []) appendFileSync(path(file), MEBIBYTE_OF_COMMENTS);
  const command = wordsIn('command') ?? COMMAND;
  const report = await printedBy([...command, ...(command[0] === 'policy' ? [] : ['--root', '.']), '--now', NOW], root);
  expect(report).toMatch(new RegExp(`(?:error|warning|info)  ${ruleOf(name)}(?![\\w-])`));
  await expect(report).toMatchFileSnapshot(join(folder, name, 'expected-report.txt'));
});

test('every rule has a case, in which it fires', () => {
  const covered = new Set(cases.map((name) => findRule(ruleOf(name))));
  expect(CATALOGUE.filter((record) => !covered.has(record)).map(({ id }) => id)).toEqual([]);
});
