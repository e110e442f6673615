import { chmodSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { configMap } from '../support/objects.ts';
import { repo } from '../support/repo.ts';

const APPS = {
  helm: { 'app/Chart.yaml': '{apiVersion: v2, name: a, version: 1.0.0}' },
  jsonnet: { 'app/main.jsonnet': '{}' },
  kustomize: { 'app/kustomization.yaml': { resources: ['a.yaml'], replacements: [] }, 'app/a.yaml': configMap('a') },
};

/** With a stand-in that tells a version as the real program words it, and builds one object. */
function checkWith(program, version, files = APPS[program]) {
  const script = `#!/bin/sh\ncase $1 in *version) echo '${version}';; *) echo '${JSON.stringify(configMap('a'))}';; esac\n`;
  const r = repo({ ...files, [`../bin/${program}`]: script });
  chmodSync(r.path(`../bin/${program}`), 0o755);
  vi.stubEnv('PATH', r.path('../bin'));
  onTestFinished(() => void vi.unstubAllEnvs());
  return r.check();
}

test.each([
  ['helm', 'v3.19.0+g3d8990f', 'helm v3.19.0'],
  ['kustomize', 'v5.6.0', 'kustomize v5.6.0'],
  ['kustomize', '{Version:kustomize/v4.5.7 GitCommit:56d82a8}', 'kustomize v4.5.7'],
  ['jsonnet', 'Jsonnet commandline interpreter v0.20.0', 'jsonnet v0.20.0'],
  ['jsonnet', 'Jsonnet commandline interpreter (Go implementation) v0.18.0', 'jsonnet v0.18.0'],
])('%s %s gets a warning that stays out of the output', async (program, version, named) => {
  const { ok, finding, yaml } = await checkWith(program, version);
  expect([ok, finding('input.tool-version').message]).toEqual([true, expect.stringContaining(named)]);
  expect(yaml).not.toContain('tool-version');
});

test.each([
  ['helm', 'v4.2.1+gd591a19'],
  ['kustomize', 'v5.8.1'],
  ['kustomize', 'v5.10.0'],
  ['kustomize', '(devel)'],
  ['kustomize', 'v5.6.0', { ...APPS.kustomize, 'app/kustomization.yaml': { resources: ['a.yaml'] } }],
  ['jsonnet', 'Jsonnet commandline interpreter (Go implementation) v0.22.0'],
])('%s %s gets none where it makes no difference', async (program, version, files) => {
  expect(await checkWith(program, version, files)).toMatchObject({ ok: true, warnings: [] });
});
