import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { application, object } from '../support/objects.ts';
import { repo } from '../support/repo.ts';
import { fill, forms, malformed, templates, unset, variables } from '../support/substitution.ts';

const envsubst = (lines) =>
  spawnSync('flux', ['envsubst', '--strict'], {
    input: `${lines.join('\n')}\n`,
    env: { ...variables, PATH: process.env.PATH },
    encoding: 'utf8',
  });

/** What kustomize-controller would apply for the folder `app`. */
function fluxBuild(r, substitute) {
  const spec = {
    interval: '1h',
    prune: true,
    sourceRef: { kind: 'GitRepository', name: 'repo' },
    postBuild: { substitute },
  };
  r.write({ 'sync.yaml': object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', 'app', { spec }) });
  const args = [
    'build',
    'kustomization',
    'app',
    '-n',
    'shop',
    '--path',
    'app',
    '--kustomization-file',
    'sync.yaml',
    '--dry-run',
    '--strict-substitute',
  ];
  const { status, stdout, stderr } = spawnSync('flux', args, { cwd: r.root, encoding: 'utf8' });
  expect(status, stderr).toBe(0);
  return stdout;
}

describe('substitution, beside the flux CLI', () => {
  it('fills an object as a Kustomization does', async () => {
    const data = Object.fromEntries(forms.map(([template], index) => [`form-${index}-\${n}`, `= ${template} =`]));
    const r = repo({ 'app/all.yaml': object('v1', 'ConfigMap', 'forms', { data }) });
    const ours = await r.check({ variables: { values: variables } });
    expect(ours.object('ConfigMap').data).toEqual(parseAllDocuments(fluxBuild(r, variables))[0].toJS().data);
  });

  it('types a whole, unquoted placeholder as a Kustomization does', async () => {
    const values = { count: '3', flag: 'yes', mode: '010', ratio: '1.10', nothing: '', lines: 'a\nb\n' };
    const spec = Object.keys(values).map((name) => `  ${name}: \${${name}}\n`);
    const r = repo({
      'app/w.yaml': `apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w}\nspec:\n${spec.join('')}`,
    });
    const ours = await r.check({ variables: { values } });
    expect(ours.object('Widget').spec).toEqual(parseAllDocuments(fluxBuild(r, values))[0].toJS().spec);
  });

  it('gives what a Kustomization gives for an app that does not use presync', async () => {
    const values = { n: '010', list: '[a, 1]', map: '{a: b}', q: "a''b", quote: '"', note: 'a #b', e: '', pad: ' x ' };
    const around = [
      '@',
      '* @',
      'a@',
      '@: b',
      'x\n@\n',
      'x \n@',
      '\t@',
      '${quote}@${quote}',
      ' @',
      'é@',
      '😀@',
      "it's @",
    ];
    const templates = around
      .flatMap((text) => Object.keys(values).map((name) => text.replace('@', `\${${name}}`)))
      .filter((text) => !text.includes('${quote}') || /^\$\{quote\}\$\{n\}/.test(text));
    const metadata = { labels: { n: '${n}' }, annotations: { n: '${n}' } };
    const r = repo({ 'app/w.yaml': object('example.com/v1', 'Widget', 'w', { metadata, spec: { templates } }) });
    const ours = (await r.check({ variables: { values, byFlux: {} } })).object('Widget');
    const theirs = parseAllDocuments(fluxBuild(r, values))[0].toJS();
    expect(ours.spec).toEqual(theirs.spec);
    expect([ours.metadata.labels.n, ours.metadata.annotations.n]).toEqual(['8', 8]);
    expect([theirs.metadata.labels.n, theirs.metadata.annotations.n]).toEqual(['8', 8]);
  });

  it.each([...unset, ...malformed])('refuses %s as Flux does', (template) => {
    expect([envsubst([template]).status, fill(template).faults.length]).toEqual([1, 1]);
  });

  it('agrees on generated templates', () => {
    const all = [...new Set(fc.sample(templates, { seed: 4, numRuns: 30_000 }))];
    const accepted = all.filter((template) => fill(template).faults.length === 0);
    expect(accepted.length).toBeGreaterThan(5000);
    expect(envsubst(accepted).stdout.split('\n').slice(0, -1)).toEqual(accepted.map((template) => fill(template).text));

    const refused = all.filter((template) => fill(template).faults[0]?.kind === 'malformed').slice(0, 100);
    expect(refused.filter((template) => envsubst([template]).status === 0)).toEqual([]);
  });

  it('renders what flux build prints', () => {
    const r = repo({ 'app/app.yaml': application({ image: 'example.com/orders:${tag}' }) });
    const { stdout, stderr } = r.plugin(['render', '-', '-o', 'json'], { input: fluxBuild(r, { tag: '7' }) });
    expect(stdout, stderr).toContain('"example.com/orders:7"');
    expect(JSON.parse(stdout).items.map(({ kind }) => kind)).toContain('Deployment');
  });
});
