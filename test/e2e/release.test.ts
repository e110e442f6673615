import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { createSidecarMetrics } from '../../src/argocd/metrics.ts';
import { createMetrics } from '../../src/flux/metrics.ts';
import { projectRoot } from '../support/repo.ts';

const read = (path) => readFileSync(join(projectRoot, path), 'utf8');

test.each([
  ['actionlint', '.github/workflows/release.yaml'],
  ['shellcheck', 'src/argocd/plugin-generate.sh'],
  ['promtool', 'test', 'rules', 'test/e2e/fixtures/alerts-test.yaml'],
])('%s passes', (program, ...args) => {
  const { status, stdout, stderr, error } = spawnSync(program, args, { cwd: projectRoot, encoding: 'utf8' });
  expect(status, `${error ?? ''}${stdout}${stderr}`).toBe(0);
});

test('the alerts name only metrics that a host exports', () => {
  const exported = [createMetrics(), createSidecarMetrics()].flatMap(({ registry }) => registry.getMetricsAsArray());
  expect(exported.map(({ name }) => name)).toEqual(
    expect.arrayContaining(read('monitoring/alerts.yaml').match(/presync_\w+/g)),
  );
});

test.each(['argocd/repo-server.yaml', 'argocd/helm-values.yaml', 'flux/deployment.yaml'])(
  '%s names this version',
  (path) => {
    expect(read(path)).toContain(`image: presync:${manifest.version}\n`);
  },
);
