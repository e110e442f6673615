// The scripts of the GitHub Action and the GitLab template, in a shallow clone as each service makes it.

import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { fluxKustomization } from '../fleet/support.ts';
import { edit, withShell } from '../support/page.ts';
import { projectRoot } from '../support/repo.ts';

const documentsOf = (path) => parseAllDocuments(readFileSync(join(projectRoot, path), 'utf8')).map((it) => it.toJS());

/** The example with an old error and a change that adds none. `clone` has only the last commit. */
function pullRequest() {
  const scratch = withShell();
  cpSync(join(projectRoot, 'examples/fleet'), scratch.root, { recursive: true });
  edit(scratch, '--- apps/payments/ledger/deployment.yaml\n-  replicas: 2\n+  replicas: 1');
  scratch.shell('git init -q; git add .; git commit -qm base');
  edit(
    scratch,
    '--- apps/shop/orders/app.yaml\n-  image: registry.example.com/orders:1.4.2\n+  image: registry.example.com/orders:2',
  );
  scratch.shell('git commit -qam change; git clone -q --depth=1 "file://$PWD" ../clone');
  const run = (script, env) => scratch.shell(`set -o pipefail; cd ../clone\n${script}`, env, 'bash');
  const read = (path) => readFileSync(scratch.path(`../${path}`), 'utf8');
  return { ...scratch, run, read, ARGS: '--fleet --repo https://git.example.com/fleet.git=.' };
}

test.each([
  ['any', 1],
  ['new', 0],
])('the action with fail-on %s annotates, summarises and exits with %d', (FAIL_ON, status) => {
  const { run, read, path, ARGS } = pullRequest();
  const [{ runs }] = documentsOf('action.yml');
  const files = { RUNNER_TEMP: path('..'), GITHUB_STEP_SUMMARY: path('../summary'), GITHUB_OUTPUT: path('../output') };
  const result = run(runs.steps.find(({ id }) => id === 'check').run, {
    ...files,
    ARGS,
    FAIL_ON,
    POLICY: 'policy',
    BASE: '',
  });
  expect(result, result.stderr).toMatchObject({
    status,
    stdout: expect.stringContaining('::error file=apps/payments/ledger/deployment.yaml,line=7,'),
  });
  expect(read('summary')).toContain('orders:2');
  expect([read('output'), read('presync/report.html').slice(0, 15)]).toEqual(['compared=true\n', '<!doctype html>']);
});

test('the GitLab job fails a merge request only as told, and the default branch for any error', () => {
  const { run, read, git, ARGS } = pullRequest();
  const [script] = documentsOf('ci/gitlab.yml')[1].presync.script;
  const env = { ARGS, PRESYNC_POLICY: 'policy', FAIL_ON: 'new' };
  const merged = run(script, { ...env, CI_MERGE_REQUEST_DIFF_BASE_SHA: git('rev-parse', 'HEAD^').trim() });
  expect(merged, merged.stderr).toMatchObject({ status: 0, stdout: expect.stringContaining('orders:2') });
  expect(read('clone/.presync-report/junit.xml')).toContain('<failure type="persona.replicas-below-min"');
  expect(run(script, env).status).toBe(1);
});

test('the hook checks the apps that read a changed file', () => {
  const app = (name) => ({
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: { name },
    spec: {
      source: { repoURL: 'https://git.example.com/shop.git', path: `apps/${name}` },
      destination: { namespace: name },
    },
  });
  const settings = (name) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } });
  const { shell } = withShell({
    ...Object.fromEntries(['blue', 'green', 'plain', 'broken'].map((name) => [`definitions/${name}.yaml`, app(name)])),
    'base/kustomization.yaml': 'resources: [settings.yaml]\n',
    'base/settings.yaml': settings('base'),
    'apps/blue/kustomization.yaml': 'resources: [../../base]\n',
    'apps/green/kustomization.yaml': 'resources: [../../base]\nnamePrefix: green-\n',
    'apps/plain/a.yaml': settings('a'),
    'apps/plain/b.yaml': settings('b'),
    'apps/broken/a.yaml': { ...settings('a'), dtaa: {} },
    'definitions/flux.yaml': fluxKustomization('flux', { targetNamespace: 'shop' }),
    'apps/flux/a.yaml': settings('flux'),
    'README.md': '',
  });
  shell('git init -q; git remote add origin https://git.example.com/shop.git; git add .; git commit -qm base');
  const [[{ entry }]] = documentsOf('.pre-commit-hooks.yaml');
  const checked = (files) => {
    const { status, stdout } = shell(`${entry} --format json ${files}`);
    return [
      status,
      ...JSON.parse(stdout)
        .apps.map(({ name }) => name)
        .sort(),
    ];
  };
  expect(checked('README.md')).toEqual([0]);
  expect(checked('base/settings.yaml')).toEqual([0, 'blue', 'green']);
  expect(checked('apps/flux/a.yaml')).toEqual([0, 'flux']);
  expect(checked('definitions/broken.yaml')).toEqual([1, 'broken']);
  expect(checked('.presync/config.yaml')).toEqual([1, 'blue', 'broken', 'flux', 'green', 'plain']);
  shell('git rm -q apps/plain/b.yaml');
  expect(checked('')).toEqual([0, 'plain']);
});
