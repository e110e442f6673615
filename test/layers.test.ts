import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { expect, test } from 'vitest';
import { projectRoot } from './support/repo.ts';

const source = join(projectRoot, 'src');
const LAYERS = [
  ['kube'],
  ['api'],
  ['report'],
  ['source'],
  ['template', 'cel', 'host', 'remote'],
  ['policy', 'state'],
  ['expand', 'rules', 'emit'],
  ['app'],
  ['stages', 'pipeline.ts', 'index.ts'],
  ['service'],
  ['argocd', 'flux', 'fleet', 'adopt', 'cli'],
];

const topOf = (file) => relative(source, file).split(sep)[0];
const layerOf = (top) => LAYERS.findIndex((layer) => layer.includes(top));

function mayImport(from, to) {
  if (from === to) return true;
  if (from === 'emit') return to === 'kube';
  if (from === 'expand' || from === 'rules') return layerOf(to) < layerOf(from);
  return layerOf(to) <= layerOf(from);
}

test('a folder imports only from the layers above it', () => {
  const files = readdirSync(source, { recursive: true }).filter((file) => file.endsWith('.ts'));
  const imports = files.flatMap((name) => {
    const file = join(source, name);
    const targets = [...readFileSync(file, 'utf8').matchAll(/(?:from |import\()'(\.[^']+)'/g)];
    return targets.map(([, target]) => ({ name, from: topOf(file), to: topOf(join(dirname(file), target)) }));
  });
  expect(imports.length).toBeGreaterThan(files.length);
  expect(imports.filter(({ from, to }) => layerOf(from) < 0 || !mayImport(from, to))).toEqual([]);
});
