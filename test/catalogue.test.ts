import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ruleDocs } from '../scripts/rule-docs.ts';
import { CATALOGUE } from '../src/report/catalogue/index.ts';
import { projectRoot } from './support/repo.ts';

test('rule ids are unique, and each has a reason and a remedy', () => {
  expect(new Set(CATALOGUE.map(({ id }) => id)).size).toBe(CATALOGUE.length);
  expect(CATALOGUE.filter(({ reason, remedy }) => !reason.endsWith('.') || !remedy.endsWith('.'))).toEqual([]);
});

test('docs/rules.md is what `npm run docs` writes', () => {
  expect(readFileSync(join(projectRoot, 'docs/rules.md'), 'utf8')).toBe(ruleDocs());
});
