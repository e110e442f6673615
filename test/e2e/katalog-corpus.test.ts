import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { pluralOf } from '../../src/kube/kinds.ts';
import { startCluster } from '../support/cluster.ts';
import { corpus } from '../support/corpus.ts';
import { crdWith } from '../support/crd.ts';
import { object } from '../support/objects.ts';
import { repo } from '../support/repo.ts';

const folder = join(corpus ?? '', 'katalog');
const examples = corpus ? readdirSync(folder).filter((name) => !name.endsWith('.md')) : [];

/** Files that are alternatives to the example's resource. */
const ASIDE = /(?:cr-invalid|cr-free)\.yaml$/;

const supplying = (kind, name, namespace, fields) => (scratch) =>
  scratch.write({
    'app/supplied.yaml': object(kind === 'Job' ? 'batch/v1' : 'v1', kind, name, { metadata: { namespace }, ...fields }),
  });
const secret = (name, namespace) => supplying('Secret', name, namespace, { stringData: { password: 'example' } });
const pod = { restartPolicy: 'Never', containers: [{ name: 'main', image: 'example.com/main:1' }] };

function knownProfile(scratch) {
  const file = scratch.path('app/cr.yaml');
  writeFileSync(file, readFileSync(file, 'utf8').replace('resourceProfile: standard', 'resourceProfile: steady'));
}

function missingCrd(scratch) {
  const crd = crdWith(
    { 'x-kubernetes-preserve-unknown-fields': true },
    { kind: 'MultiRegionApp', version: { name: 'v1alpha1' } },
  );
  scratch.write({ 'app/crd.yaml': { ...crd, spec: { ...crd.spec, group: 'advanced.orkestra.io' } } });
}

/** Why an example does not render as it is: the rule, what its message says, and what a user would do about it. */
const GENERATED = ['katalog.runtime-only', 'generated once'];
const COPIED = ['katalog.runtime-only', 'a live object to copy'];
const NO_SUCH_PROFILE = ['katalog.profile-unknown', 'no resources profile named "standard"', knownProfile];
const FAILURES = {
  'foreach-multi-region': [['katalog.import', 'there is no file app/crd.yaml', missingCrd]],
  'namespace-provisioner-02-profiles': [[...COPIED, secret('registry-credentials', 'team-beta')]],
  'namespace-provisioner-04-motif-profiles': [[...COPIED, secret('registry-credentials', 'team-delta')]],
  'or-conditions': [
    [
      'katalog.runtime-only',
      'live data (.status)',
      supplying('Job', 'my-flex-app-cleanup', 'default', { spec: { template: { spec: pod } } }),
    ],
  ],
  'registry-mongodb': [NO_SUCH_PROFILE, [...GENERATED, secret('my-mongodb-creds', 'default')]],
  'registry-mysql': [NO_SUCH_PROFILE],
  'registry-postgres': [[...GENERATED, secret('my-postgres-creds', 'default')]],
};

function copyOf(name) {
  const scratch = repo();
  cpSync(join(folder, name), scratch.path('app'), { recursive: true, filter: (path) => !ASIDE.test(path) });
  return scratch;
}

describe.skipIf(!corpus)('the public examples of Orkestra', () => {
  let cluster;
  beforeAll(async () => {
    cluster = await startCluster();
  });
  afterAll(() => cluster?.stop());

  test('include those that are known to fail', () => {
    expect(examples).toEqual(expect.arrayContaining(Object.keys(FAILURES)));
  });

  test.each(examples)(
    '%s renders objects that the API server accepts, once any stated fault is mended',
    async (name) => {
      const scratch = copyOf(name);
      const faults = FAILURES[name] ?? [];
      const asWritten = await scratch.check({ namespace: 'default' });
      expect(asWritten.errors).toEqual(faults.map(([rule]) => rule));
      for (const [rule, reason, mend] of faults) {
        expect(asWritten.finding(rule).message).toContain(reason);
        mend(scratch);
      }

      const { errors, objects, yaml } = await scratch.check({ namespace: 'default' });
      expect(errors).toEqual([]);
      for (const { kind, metadata } of objects) if (kind === 'Namespace') await cluster.createNamespace(metadata.name);
      const applied = cluster.kubectl(
        ['apply', '--server-side', '--dry-run=server', '--validate=strict', '-f', '-'],
        yaml,
      );
      expect(applied.trim().split('\n')).toHaveLength(objects.length);

      const simulation = scratch.path('app/simulate.yaml');
      if (!existsSync(simulation)) return;
      const created = parse(readFileSync(simulation, 'utf8')).spec.expect.ops.map((op) => `${op.resource}/${op.name}`);
      expect(objects.map(({ kind, metadata }) => `${pluralOf(kind)}/${metadata.name}`)).toEqual(
        expect.arrayContaining(created),
      );
    },
  );

  test('the resource that is meant to be denied is', async () => {
    const scratch = copyOf('validation-mutation');
    cpSync(join(folder, 'validation-mutation/cr-invalid.yaml'), scratch.path('app/cr-valid.yaml'));
    expect((await scratch.check()).finding('katalog.denied').field).toBe('spec.image');
  });
});
