import { expect, test } from 'vitest';
import { appFromCommandLine } from '../src/app/command-line.ts';
import { run } from '../src/pipeline.ts';
import { goldenCases } from './support/golden.ts';

test.each(goldenCases)('$name renders to its golden stream', async ({ root, expected }) => {
  const { report, yaml } = await run({ apps: [appFromCommandLine({ root, paths: ['app'], namespace: 'shop' })] });
  expect(report.findings.filter(({ severity }) => severity === 'error')).toEqual([]);
  await expect(yaml).toMatchFileSnapshot(expected);
});
