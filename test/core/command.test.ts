import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { CATALOGUE } from '../../src/report/catalogue/index.ts';
import { formatText } from '../../src/report/formats/text.ts';
import { application, config, configMap, persona, platformConfig } from '../support/objects.ts';
import { checkApp, cli, plugin, repo } from '../support/repo.ts';

const FAILING = {
  '.presync/policy.yaml': [platformConfig(), persona({ scaling: { minReplicas: 3 } })],
  'app/app.yaml':
    'apiVersion: gap.io/v1\nkind: Application\nmetadata: {name: orders, namespace: shop}\nspec:\n  image: a\n  port: 80\n  autoscaling:\n    minReplicas: 2\n',
};

describe('render and check', () => {
  test('a failure prints nothing on stdout, and the line and remedy on stderr', () => {
    expect(repo(FAILING).plugin(['render', 'app'])).toMatchObject({
      status: 1,
      stdout: '',
      stderr: `app/app.yaml
  8:18  error  persona.replicas-below-min  HorizontalPodAutoscaler shop/orders
      Deployment orders can scale down to 2 replicas, but persona orders requires at least 3.
      8 |     minReplicas: 2
        |                  ^
      See: .presync/policy.yaml:37:22
      Fix: Set spec.autoscaling.minReplicas to 3 or more.

Failed: 1 error, 0 warnings, 4 rules not checked.
`,
    });
  });

  test('the JSON report has the promised fields, and no text from the files', () => {
    const { status, stdout } = repo(FAILING).plugin(['check', 'app', '--format', 'json']);
    const report = JSON.parse(stdout);
    expect(status).toBe(1);
    expect(report).toMatchObject({
      version: 1,
      ok: false,
      policy: { source: 'repo' },
      notChecked: ['output.schema', 'output.unknown-kind', 'reference.missing', 'output.immutable'].map((rule) => ({
        rule,
      })),
      personas: [{ phase: 'Degraded', health: 'NotObserved' }],
    });
    expect(report.findings[0]).toMatchObject({
      severity: 'error',
      field: 'spec.minReplicas',
      object: { apiVersion: 'autoscaling/v2', namespace: 'shop' },
    });
    expect(report.findings[0].source).toEqual({ file: 'app/app.yaml', line: 8, column: 18 });
  });

  test('stdin and paths are one app, and JSON output is one List', () => {
    const { stdout } = repo({ 'a.yaml': configMap('a') }).plugin(['render', 'a.yaml', '-', '-o', 'json'], {
      input: JSON.stringify(configMap('b')),
    });
    expect(JSON.parse(stdout)).toEqual({ apiVersion: 'v1', kind: 'List', items: [configMap('a'), configMap('b')] });
  });

  test('a render loads no package from node_modules, unless it needs one', () => {
    const files = repo({
      'loaded.cjs': "process.on('exit', () => console.error(Object.keys(require.cache).join()));",
      'broken.yaml': 'a: [',
    });
    const env = { NODE_OPTIONS: `--require "${files.path('loaded.cjs')}"` };
    const rendered = plugin(['render', 'examples/shop/apps/orders'], { env });
    expect([rendered.status, rendered.stderr]).toEqual([0, expect.not.stringContaining('node_modules')]);
    expect(files.plugin(['render', 'broken.yaml'], { env }).stderr).toMatch(/node_modules.yaml/);
  });

  test('an empty pipe fails, and blames the command before it', () => {
    expect(repo().plugin(['render', '-'])).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringMatching(/^<stdin>\n.*output\.empty.*before the pipe/s),
    });
  });

  test('stdin faces the repo policy of the working directory', () => {
    const files = repo({ 'team/.presync/p.yaml': persona({ scaling: { minReplicas: 3 } }) });
    files.git('init', '-q');
    expect(files.plugin(['check', '-'], { cwd: 'team', input: JSON.stringify(application()) }).status).toBe(1);
  });

  test('the root is the work tree, wherever the command is run', () => {
    const files = repo({ 'team/.presync/c.yaml': config({}), 'team/app/a.yaml': 'a: [' });
    const fileOf = (...args) =>
      JSON.parse(files.plugin(['check', '--format', 'json', ...args], { cwd: 'team/app' }).stdout).findings[0].source
        .file;
    expect(fileOf()).toBe('app/a.yaml');
    files.git('init', '-q');
    expect([fileOf(), fileOf('--root', '.')]).toEqual(['team/app/a.yaml', 'a.yaml']);
  });

  test('an option wins over its variable, and an empty PRESYNC_POLICY is a missing policy', () => {
    const files = repo({ 'app/a.yaml': configMap('a'), '../policy/c.yaml': config({}) });
    expect(files.plugin(['render', 'app', '--policy', '../policy'], { env: { PRESYNC_POLICY: 'gone' } }).status).toBe(
      0,
    );
    expect(files.plugin(['render', 'app'], { env: { PRESYNC_POLICY: '' } })).toMatchObject({ status: 2, stdout: '' });
  });

  test.each([
    [[]],
    [['rendre']],
    [['render', '--nope']],
    [['render', 'absent']],
    [['render', '-n', 'Shop']],
    [['check', '--now', '2027-02-30']],
    [['argocd']],
  ])('%j is bad usage', (args) => {
    const { status, stdout, stderr } = repo().plugin(args);
    expect([status, stdout]).toEqual([2, '']);
    expect(stderr).toMatch(/^(?:error|plugin|Usage): /);
  });

  test("colour is opt-in, and a repository's text cannot drive the terminal", async () => {
    const report = await checkApp('a: "\u001b[2J" ]');
    expect(formatText(report)).not.toContain('\u001b');
    expect(formatText(report, { colour: true })).toContain('\u001b[31merror');
  });
});

describe('pipes', () => {
  const start = () => {
    const apps = Array.from({ length: 300 }, (_, index) => application({}, { name: `app-${index}` }));
    const files = repo({ '.presync/c.yaml': platformConfig(), 'app/all.yaml': apps });
    return { files, child: spawn(process.execPath, [cli, 'render', 'app'], { cwd: files.root, env: {} }) };
  };

  test('a slow reader gets the whole stream', async () => {
    const { files, child } = start();
    const exited = once(child, 'exit');
    const chunks = [];
    for await (const chunk of child.stdout) {
      chunks.push(chunk);
      await sleep(20);
    }
    expect(Buffer.concat(chunks).toString()).toBe((await files.check({ namespace: 'default' })).yaml);
    expect((await exited)[0]).toBe(0);
  });

  test('a reader that leaves early is exit 3, never a success', async () => {
    const { child } = start();
    child.stdout.once('data', () => child.stdout.destroy());
    const [stderr, [status]] = await Promise.all([child.stderr.toArray(), once(child, 'exit')]);
    expect([status, stderr.join('')]).toEqual([3, 'plugin: The output is incomplete: its reader closed the pipe.\n']);
  });
});

describe('rules and policy check', () => {
  test('rules lists the catalogue', () => {
    expect(JSON.parse(plugin(['rules', '--format', 'json']).stdout)).toEqual(CATALOGUE);
    expect(plugin(['rules']).stdout).toMatch(/^input\.syntax +error\* +A file/m);
  });

  test('a valid policy is summarised, with what will not work as meant', () => {
    const policy = [
      persona(),
      config({ rules: { 'input.syntax': 'ignore' }, waivers: [{ rule: 'persona.*', expires: '2020-01-01' }] }),
    ];
    const { status, stdout } = repo({ '.presync/p.yaml': policy }).plugin(['policy', 'check']);
    expect(status).toBe(0);
    for (const words of ['ApplicationPersona(1), Config(1)', 'input.syntax stays an error', 'ended at 2020-01-01'])
      expect(stdout).toContain(words);
  });

  test('an invalid policy is exit 2, with every finding', () => {
    const { status, stdout } = repo({ 'p/p.yaml': config({ mod: 'enforce', emitPersonas: 'no' }) }).plugin([
      'policy',
      'check',
      'p',
      '--format',
      'json',
    ]);
    expect([status, JSON.parse(stdout).findings.map(({ field }) => field)]).toEqual([
      2,
      ['spec.mod', 'spec.emitPersonas'],
    ]);
  });
});
