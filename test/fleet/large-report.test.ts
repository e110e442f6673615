import { expect, test } from 'vitest';
import { REPORT_FORMATS } from '../../src/report/formats/index.ts';
import { buildReport } from '../../src/report/report.ts';
import { configMap } from '../support/objects.ts';
import { repo } from '../support/repo.ts';

const GAPS = {
  3: { status: 'partial', cause: 'remote-chart', reason: 'The chart is not at hand.' },
  7: { status: 'not-followed', cause: 'generator', reason: 'Its generator needs a service.' },
};
const letters = (index) => String(index).replace(/\d/g, (digit) => 'abcdefghij'[digit]);

/** Every app has three findings and a quota. In the second rule, no two findings are alike. */
function fleetOf(size) {
  const apps = Array.from({ length: size }, (_, index) => ({
    ...{ name: `app-${index}`, namespace: `team-${index % 50}`, paths: [], ok: false, host: 'argocd', guarded: false },
    ...{ objects: 4, workloads: 1, status: 'checked', ...GAPS[index % 10] },
  }));
  const findings = apps.flatMap(({ name, namespace }, index) => {
    const object = { apiVersion: 'apps/v1', kind: 'Deployment', namespace, name };
    const place = { app: name, object, source: { file: `apps/${name}/all.yaml`, line: 7 }, remedy: 'Mend it.' };
    return [
      {
        ...place,
        rule: 'persona.replicas-below-min',
        severity: 'error',
        message: `${name} has ${index % 3} replicas.`,
      },
      { ...place, rule: 'wiring.port', severity: 'warning', message: `No port is named ${letters(index)}.` },
      { ...place, rule: 'fleet.bypass', severity: 'info', message: `${name} does not use the plugin.` },
    ];
  });
  const usage = apps.map(({ name }, index) => ({
    ...{ quota: 'compute', kind: 'Quota', scope: 'app', app: name, resource: 'requests.cpu', used: '0', limit: '1' },
    ...{ requested: `${index * 2}m`, total: `${index * 2}m`, peak: '2', exceeded: index === 1, complete: true },
  }));
  const notChecked = apps.flatMap(({ name }) =>
    ['quota.exceeded', 'cluster.registry'].map((rule) => ({
      rule,
      app: name,
      reason: `The chart of ${name} is not at hand.`,
    })),
  );
  return { ...buildReport({ policy: { source: 'none', digest: '' }, findings, usage, notChecked }), apps };
}

test.each(['text', 'markdown'])('500 apps in %s', async (format) => {
  const report = fleetOf(500);
  const text = REPORT_FORMATS[format]({ ...report, usage: report.usage.slice(0, 30) }, {});
  await expect(text).toMatchFileSnapshot(`fixtures/large-report.${format}`);
});

test('text is no longer for ten times the apps', () => {
  const [few, many] = [200, 2000].map((size) => REPORT_FORMATS.text(fleetOf(size), {}).split('\n').length);
  expect(many).toBe(few);
});

test('--show unfolds a rule, or all', () => {
  const count = (show, pattern) => REPORT_FORMATS.text(fleetOf(100), { show }).match(pattern)?.length;
  expect([count('wiring.*', /No port is named/g), count('wiring.*', /has \d replicas/g)]).toEqual([100, 1]);
  expect([/has \d replicas/g, /Quota\/compute/g, /Its generator/g, /--show/g].map((it) => count('all', it))).toEqual([
    100,
    100,
    10,
    undefined,
  ]);
});

test('Markdown that is cut keeps the summary, and the quotas that are exceeded or fullest', () => {
  const text = REPORT_FORMATS.markdown(fleetOf(500), { show: 'all' });
  expect(text.length).toBeLessThan(65_536);
  for (const kept of ['500 apps: 400 checked', '| wiring.port |', 'app app-1 ', 'app app-499 ', 'did not fit'])
    expect(text).toContain(kept);
});

test("users' text adds no line, cell or markup to a summary", () => {
  const hostile = JSON.stringify(fleetOf(20)).replace(/(app|team)-(?=\d)/g, '$1|<b>\\n# \\u001b');
  const lines = (format, report) => REPORT_FORMATS[format](report, {}).split('\n');
  const [text, markdown] = ['text', 'markdown'].map((format) => lines(format, JSON.parse(hostile)));
  expect([...text, ...markdown].filter((line) => /^# |\p{Cc}/u.test(line))).toEqual([]);
  expect(markdown.join(' ').replace(/```.*?```|`.*?`/g, '')).not.toMatch(/<b>|(?:app|team)\|/);
});

test('--show takes no misspelt rule', () => {
  const { plugin } = repo({ 'app/a.yaml': configMap('a') });
  expect(['quota.*', 'qouta.*'].map((rule) => plugin(['check', 'app', '--show', rule]).status)).toEqual([0, 2]);
});

test('a finding names its cluster where namesakes in other clusters lack it', async () => {
  const [named, unnamed] = [{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' } }, 'kind: ConfigMap\n'];
  const { check } = repo({ 'good/a.yaml': named, 'bad/a.yaml': unnamed });
  const inClusters = async (...paths) => {
    const report = await check({
      apps: paths.map((path, index) => ({ name: 'web', cluster: `c${index}`, paths: [path] })),
    });
    return report.findings.map(({ app, cluster }) => [app, cluster]);
  };
  expect(await inClusters('good', 'bad')).toEqual([['web', 'c1']]);
  expect(await inClusters('bad', 'bad')).toEqual([['web', undefined]]);
});
