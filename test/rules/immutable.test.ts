import { describe, expect, test } from 'vitest';
import { ARGO_CD } from '../../src/host/argocd.ts';
import { FLUX } from '../../src/host/flux.ts';
import { toSnapshot } from '../../src/state/snapshot.ts';
import { deployment, object } from '../support/objects.ts';
import { checkApp, repo } from '../support/repo.ts';
import { edited, job, STORAGE_CLASSES, UPDATES } from '../support/updates.ts';

const RULE = 'output.immutable';
const CONTAINER = 'spec.template.spec.containers.0';
const newImage = edited(job(), { [`${CONTAINER}.image`]: 'example.com/main:2.0' });
const annotated = (manifest, annotations) => edited(manifest, { 'metadata.annotations': annotations });
const stored = (manifest, edits) => edited(manifest, { 'metadata.uid': '1', ...edits });
const snapshotOf = (...objects) => toSnapshot('prod', { objects: objects.map((it) => stored(it)), listed: [] });

async function update(before, after, options = {}) {
  const report = await repo({ 'app/a.yaml': after, 'state.yaml': before }).check({ state: 'state.yaml', ...options });
  const findings = report.findings.filter(({ rule }) => rule === RULE);
  return {
    report,
    findings,
    severities: findings.map(({ severity }) => severity),
    isChecked: !report.notChecked.some(({ rule }) => rule === RULE),
  };
}

test('an update is refused at the field that the API server refuses', async () => {
  const files = Object.fromEntries(UPDATES.map(({ after }, index) => [`case-${index}/a.yaml`, after]));
  const state = [...new Set(UPDATES.map(({ before }) => before)), ...STORAGE_CLASSES];
  const apps = UPDATES.map((_, index) => ({ paths: [`case-${index}`] }));
  const report = await repo({ ...files, 'state.yaml': state }).check({ apps, state: 'state.yaml' });
  for (const [index, { label, fields }] of UPDATES.entries()) {
    const found = report.apps[index].findings.filter(({ rule, severity }) => rule === RULE && severity === 'error');
    expect
      .soft(
        found.map(({ field }) => field),
        label,
      )
      .toEqual(fields);
  }
});

describe('the host', () => {
  const argo = (options) => ({ 'argocd.argoproj.io/sync-options': options });
  test.each([
    ['has no options', {}, { host: ARGO_CD, syncOptions: {} }, ['error']],
    ['hides its options', {}, { host: ARGO_CD }, ['warning']],
    ['only replaces, which is an update', argo('Replace=true'), {}, ['error']],
    ['is forced to replace', argo('Force=true,Replace=true'), {}, ['info']],
    ['reads no annotation of the other', argo('Force=true,Replace=true'), { host: FLUX, syncOptions: {} }, ['error']],
    ['is forced by an annotation', { 'kustomize.toolkit.fluxcd.io/force': 'Enabled' }, { host: FLUX }, ['info']],
    ['is forced by its Kustomization', {}, { host: FLUX, syncOptions: { force: true } }, ['info']],
    ['only creates it', { 'kustomize.toolkit.fluxcd.io/ssa': 'IfNotPresent' }, {}, []],
    ['runs it as a hook', { 'helm.sh/hook': 'pre-upgrade' }, { host: ARGO_CD }, []],
    ['knows no hooks', { 'helm.sh/hook': 'pre-upgrade' }, { host: FLUX, syncOptions: {} }, ['error']],
  ])('%s', async (_, annotations, options, severities) => {
    expect((await update(job(), annotated(newImage, annotations), options)).severities).toEqual(severities);
  });

  test('merges a partial object, of which only what it holds can be refused', async () => {
    const partial = (spec) =>
      annotated(object('apps/v1', 'StatefulSet', 'web', { spec }), argo('ServerSideApply=true'));
    const live = { ...deployment('web', { serviceName: 'web' }), kind: 'StatefulSet' };
    expect((await update(live, partial({ replicas: 3 }))).report.findings).toEqual([]);
    expect((await update(live, partial({ serviceName: 'other' }))).report.errors).toEqual([RULE]);
  });
});

describe('a field that only the stored object has', () => {
  const nodeSelector = { 'spec.template.spec.nodeSelector': { pool: 'batch' } };
  const applied = (manifest) => ({
    'metadata.annotations': { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(manifest) },
  });
  test.each([
    ['may be from a webhook', {}, ['warning']],
    ['was applied', applied(edited(job(), nodeSelector)), ['error']],
    ['was not applied', applied(job()), []],
  ])('%s', async (_, evidence, severities) => {
    expect((await update(stored(job(), { ...nodeSelector, ...evidence }), job())).severities).toEqual(severities);
  });
});

describe('a snapshot', () => {
  test('shows a new image', async () => {
    expect((await update(snapshotOf(job()), newImage)).severities).toEqual(['error']);
  });

  test('says nothing of what it left out', async () => {
    const changed = edited(job(), { [`${CONTAINER}.args`]: ['c'], [`${CONTAINER}.env.0.value`]: 'b' });
    expect(await update(snapshotOf(job()), changed)).toMatchObject({ findings: [], isChecked: false });
    const secret = object('v1', 'Secret', 'a', { type: 'example.com/a', immutable: true, data: { a: 'YQ==' } });
    expect(await update(snapshotOf(secret), secret)).toMatchObject({ findings: [], isChecked: false });
    const [sized] = STORAGE_CLASSES.map((it) => ({ ...it, parameters: { a: 'b' } }));
    expect((await update(snapshotOf(sized), sized)).findings).toEqual([]);
  });
});

test('a Job that deletes itself may be gone, and one that is being deleted will be', async () => {
  expect((await update(job({ ttlSecondsAfterFinished: 60 }), newImage)).severities).toEqual(['warning']);
  expect(
    (await update(stored(job(), { 'metadata.deletionTimestamp': '2027-01-01T00:00:00Z' }), newImage)).severities,
  ).toEqual([]);
});

test('no message holds the value of a variable, an argument or a Secret', async () => {
  const frozen = (a) => object('v1', 'Secret', 'a', { immutable: true, stringData: { a } });
  const using = (value) => edited(job(), { [`${CONTAINER}.env.0.value`]: value });
  const { findings } = await update([frozen('hunter1'), using('hunter1')], [frozen('hunter2'), using('hunter2')]);
  expect(findings).toHaveLength(2);
  expect(findings.map(({ message }) => message).join()).not.toMatch(/hunter|aHVudGVy/);
});

test('an encrypted value is not compared, and hides no other change', async () => {
  const frozen = (iv) => {
    const ciphertext = `ENC[AES256_GCM,data:AA==,iv:${iv},tag:AA==,type:str]`;
    return object('v1', 'Secret', 'a', { immutable: true, stringData: { a: ciphertext }, sops: { mac: ciphertext } });
  };
  const { findings, isChecked } = await update([frozen('AA=='), job()], [frozen('AQ=='), newImage]);
  expect([findings.map(({ field }) => field), isChecked]).toEqual([['spec.template'], false]);
});

test('it is not checked without state, and checked where the object is known to be new', async () => {
  expect((await checkApp(job())).notChecked).toContainEqual(expect.objectContaining({ rule: RULE }));
  expect(await update(deployment('other'), job())).toMatchObject({ findings: [], isChecked: true });
});

test('diff judges against the base, unless the cluster has the change already', () => {
  const { git, write, plugin } = repo({ 'app/a.yaml': job() });
  git('init', '-q');
  git('add', '.');
  git('commit', '-qm', 'Add a Job');
  write({ 'app/a.yaml': newImage, '../state.yaml': newImage });
  const diff = (...args) => plugin(['diff', 'app', '--base', 'HEAD', ...args]);
  expect(diff()).toMatchObject({ status: 1, stdout: expect.stringContaining('spec.template cannot change') });
  expect(diff('--state', '../state.yaml').status).toBe(0);
});
