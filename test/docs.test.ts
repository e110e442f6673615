import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { appSettingsFrom } from '../src/app/argocd/parameters.ts';
import { documentWithoutLines } from '../src/source/document.ts';
import { projectRoot, repo } from './support/repo.ts';

const read = (path) => readFileSync(join(projectRoot, path), 'utf8');
const pages = [
  'README.md',
  'CONTRIBUTING.md',
  ...readdirSync(join(projectRoot, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

function anchorsOf(page) {
  return [...read(page).matchAll(/^#+ (.+)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

test('every link leads somewhere, and the README leads to every page', () => {
  const links = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([\w./-]*)(?:#([\w-]+))?\)/g)].map(([, path, anchor]) => ({
      page,
      target: path ? join(dirname(page), path) : page,
      anchor,
    })),
  );
  expect(
    links.filter(
      ({ target, anchor }) => !existsSync(join(projectRoot, target)) || (anchor && !anchorsOf(target).includes(anchor)),
    ),
  ).toEqual([]);
  const fromReadme = links.filter(({ page }) => page === 'README.md').map(({ target }) => target);
  expect(pages.slice(1).filter((page) => !fromReadme.includes(page))).toEqual([]);
});

test("the README's command renders, and fails as it shows", () => {
  const clone = repo();
  cpSync(join(projectRoot, 'examples/shop'), clone.path('examples/shop'), { recursive: true });
  clone.git('init', '-q');
  const args = /node dist\/plugin\.cjs (.+?) +#/.exec(read('README.md'))[1].split(' ');
  // The Application's eleven, and a ConfigMap.
  expect(clone.plugin(args).stdout.match(/^kind: /gm)).toHaveLength(12);

  const app = 'examples/shop/apps/orders/app.yaml';
  clone.write({ [app]: read(app).replace('minReplicas: 3', 'minReplicas: 2') });
  expect(clone.plugin(args).stderr).toContain(/```text\n(.*?)```/s.exec(read('README.md'))[1]);
});

test.each(['docs/policy.md', 'docs/personas.md', 'docs/argocd.md'])('the policy objects in %s are valid', (page) => {
  const blocks = [...read(page).matchAll(/```yaml\n(apiVersion: .*?)```/gs)].map(([, text]) => text);
  const { stdout } = repo({ '.presync/policy.yaml': blocks.join('---\n') }).plugin([
    'policy',
    'check',
    '--now',
    '2026-01-01',
  ]);
  expect(stdout).toContain('Passed: 0 errors, 0 warnings.');
});

test("the example ApplicationSet's parameters are ours", () => {
  const { plugin } = parse(read('argocd/examples/pull-requests.yaml')).spec.template.spec.source;
  expect(appSettingsFrom(documentWithoutLines(plugin.parameters, 'example'))).toMatchObject({
    findings: [],
    variables: { values: { pr: '{{ .number }}' } },
  });
});
