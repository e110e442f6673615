import fc from 'fast-check';
import { expect, test } from 'vitest';
import { REPORT_FORMATS } from '../../src/report/formats/index.ts';
import { buildReport } from '../../src/report/report.ts';
import { deployment, persona } from '../support/objects.ts';
import { repo } from '../support/repo.ts';

const object = { apiVersion: 'apps/v1', kind: 'Deployment', namespace: 'shop', name: 'orders' };
const policy = { source: 'platform', digest: 'sha256:0' };
const app = (name, ok) => ({ name, namespace: 'shop', paths: [`apps/${name}`], ok, status: 'checked' });

function reportOf(findings, notChecked = []) {
  return {
    ...buildReport({ policy, findings, notChecked }),
    tool: '1.0.0',
    apps: [app('orders', false), app('cart', true)],
  };
}

const finding = (rule, severity, more) => ({ rule, severity, message: 'It is wrong.', remedy: 'Mend it.', ...more });
const source = { file: 'apps/orders/my app.yaml', line: 9, column: 18, excerpt: 'never shown' };
const sample = reportOf(
  [
    finding('persona.replicas-below-min', 'error', {
      app: 'orders',
      object,
      source,
      related: { file: '/policy/p.yaml', line: 3 },
    }),
    finding('policy.waiver-unused', 'warning', { source: { file: 'policy/config.yaml' } }),
    finding('custom.pinned', 'info', {
      app: 'cart',
      waiver: { owner: 'shop', reason: 'migration', expires: '2027-03-01' },
    }),
  ],
  [{ rule: 'reference.missing', reason: 'No state was given.', app: 'cart' }],
);

test.each(['sarif', 'junit', 'github', 'markdown'])('%s is written as before', async (format) => {
  const text = REPORT_FORMATS[format](sample, {});
  expect(text).not.toContain(source.excerpt);
  await expect(text).toMatchFileSnapshot(`fixtures/report.${format}`);
});

test('the format never changes the exit code', () => {
  const { plugin } = repo({
    '.presync/p.yaml': persona({ scaling: { minReplicas: 2 } }),
    'app/all.yaml': deployment('orders'),
  });
  for (const format of Object.keys(REPORT_FORMATS)) {
    const { status, stdout } = plugin(['check', 'app', '--format', format]);
    expect([format, status, stdout]).toEqual([format, 1, expect.stringContaining('persona.replicas-below-min')]);
  }
});

const awkward = fc
  .array(
    fc.constantFrom(...'<>&"\'`*_[]()|\\#@%:,\n\r\0\u001b\ud800\uffff a', '::error::', ']]>', '</details>', 'https://'),
  )
  .map((parts) => parts.join(''));

function forAnyText(format, holds) {
  const written = (text) =>
    REPORT_FORMATS[format](
      reportOf(
        [
          finding('input.invalid', 'error', {
            message: text,
            remedy: text,
            app: text,
            object: { ...object, name: text },
            source: { file: `f${text}` },
          }),
        ],
        [{ rule: 'reference.missing', reason: text }],
      ),
      {},
    );
  fc.assert(
    fc.property(awkward, (text) => void holds(written(text))),
    { seed: 6, numRuns: 300 },
  );
}

test("users' text starts no GitHub command, and adds no property", () => {
  forAnyText('github', (output) => {
    expect(output).toMatch(
      /^::error file=[^:,\n\r]*,title=input.invalid::[^\n\r]*\n::notice [^\n\r]*\nFailed[^\n]*\n$/,
    );
  });
});

test("users' text adds no element to JUnit, and no character that XML forbids", () => {
  forAnyText('junit', (output) => {
    const tags = /<\/?(?:testsuites?|testcase|failure|skipped)(?: \w+="[^<>"]*")*\/?>|<\?xml [^>]*>/g;
    expect(output.replace(tags, '')).not.toMatch(/[<>]/);
    expect(output.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Cs}\uffff]|&(?!amp;|lt;|gt;|quot;)/u);
    expect(output.match(/<testcase/g)).toHaveLength(3);
  });
});

test("users' text is no markup in Markdown", () => {
  forAnyText('markdown', (output) => {
    const [, item] = /^- \*\*error\*\*(.*)$/m.exec(output);
    const prose = item.replace(/\\.|(`+).*?(?<!`)\1(?!`)|<br>/g, '-');
    expect(prose).not.toMatch(/[<>`*_[\]|]|:\/\/|\s@\w/);
    expect(output.split('\n')).toHaveLength(12);
  });
});

test("users' text is no link in SARIF, and a file's name is a URI", () => {
  forAnyText('sarif', (output) => {
    const [{ message, locations }] = JSON.parse(output).runs[0].results;
    expect(message.text.replace(/\\./g, '-')).not.toContain('](');
    expect(locations[0].physicalLocation.artifactLocation.uri).toMatch(/^[\w%/.*'()!~-]+$/);
  });
});

test.each(['text', 'markdown'])("users' text is no command to a CI system in %s", (format) => {
  for (const text of ['::warning::x', '  ::error::x', 'a ##[error]x', '##vso[task.complete]', "##teamcity[a b='c']"]) {
    const report = reportOf([finding('input.invalid', 'error', { message: text, source: { file: text } })]);
    expect(REPORT_FORMATS[format](report, {})).not.toMatch(/^\s*::|##\w*\[/m);
  }
});

test('SARIF places every result, and has none for what is accepted', () => {
  const findings = [
    finding('policy.unchecked', 'error', { app: 'cart' }),
    finding('custom.a', 'info', { baseline: true }),
  ];
  const [{ results, invocations }] = JSON.parse(REPORT_FORMATS.sarif(reportOf(findings), {})).runs;
  expect(results).toMatchObject([{ locations: [{ physicalLocation: { artifactLocation: { uri: 'apps/cart' } } }] }]);
  expect(invocations[0].toolExecutionNotifications).toMatchObject([{ associatedRule: { id: 'custom.a' } }]);
});

test("under --root, GitHub's paths start at the top of the repository", () => {
  const { plugin, git } = repo({ 'deploy/app/a.yaml': 'a: [' });
  git('init');
  const check = (format) => plugin(['check', 'app', '--root', '.', '--format', format], { cwd: 'deploy' }).stdout;
  expect(check('github')).toContain('file=deploy/app/a.yaml,');
  expect(check('sarif')).toContain('"uri": "deploy/app/a.yaml"');
  expect(check('json')).toContain('"file": "app/a.yaml"');
});
