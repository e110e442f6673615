import { describe, expect, it } from 'vitest';
import { admissionPolicy, namespace, resourceRule } from '../support/admission.ts';
import { crdWith, map, widget } from '../support/crd.ts';
import { application, config, configMap, deployment, object } from '../support/objects.ts';
import { checkApp, repo } from '../support/repo.ts';

const PINNED = "object.spec.template.spec.containers.all(c, !c.image.endsWith(':latest'))";
const web = deployment('web', { replicas: 3 });
const never = (options) => admissionPolicy('rule', 'false', options);

async function verdict(report) {
  const { errors, unchecked } = await report;
  if (errors.length > 0) return errors.join() === 'custom.rule' ? 'denied' : errors.join();
  return unchecked.includes('custom.rule') ? 'not checked' : 'passed';
}

/** Under platform policy. */
function governed(objects, policy, state) {
  const files = {
    'app/all.yaml': objects,
    '../policy/all.yaml': policy,
    ...(state && { '../policy/state/all.yaml': state }),
  };
  return repo(files).check({ policy: '../policy' });
}

describe('a ValidatingAdmissionPolicy', () => {
  it('points at the field at fault, and at its own line', async () => {
    const policy = admissionPolicy('pinned', { expression: PINNED, message: 'Pin the image.' });
    expect((await checkApp(web, policy)).findings).toEqual([]);
    const containers = [
      { name: 'a', image: 'a:1' },
      { name: 'b', image: 'b:latest' },
      { name: 'c', image: 'c:1' },
    ];
    expect((await checkApp(deployment('web', { pod: { containers } }), policy)).findings).toMatchObject([
      {
        rule: 'custom.pinned',
        severity: 'error',
        message: 'Pin the image.',
        field: 'spec.template.spec.containers[1].image',
        related: { file: '.presync/policy.yaml' },
      },
    ]);
    const generated = await checkApp(application({ image: 'example.com/a:latest' }), policy);
    expect(generated.finding('custom.pinned').remedy).toContain('Change spec.image');
  });

  it.each([
    [['Audit', 'Deny'], 'error'],
    [['Warn'], 'warning'],
    [['Audit'], 'info'],
  ])('bound with %j is a(n) %s', async (validationActions, severity) => {
    expect((await checkApp(web, never({ binding: { validationActions } }))).findings).toMatchObject([{ severity }]);
  });

  it('can be waived like any rule', async () => {
    const waiver = config({
      waivers: [{ rule: 'custom.rule', name: 'web', owner: 'a', reason: 'b', expires: '2999-01-01' }],
    });
    expect(await checkApp(web, [...never(), waiver])).toMatchObject({ ok: true, infos: ['custom.rule'] });
  });

  it('annotates the output only with a warning that state cannot change', async () => {
    const binding = { validationActions: ['Warn'] };
    expect((await checkApp(web, never({ binding }))).yaml).toContain('presync.dev/warnings: custom.rule');
    const match = { resourceRules: [resourceRule('deployments', { operations: ['CREATE'] })] };
    const report = await checkApp(web, never({ binding, match }));
    expect(report.warnings).toEqual(['custom.rule']);
    expect(report.yaml).not.toContain('presync.dev/warnings');
  });

  it('computes its message from variables, and falls back to the plain one', async () => {
    const variables = [
      { name: 'count', expression: 'object.spec.replicas' },
      { name: 'unused', expression: 'object.missing' },
    ];
    const messageWith = async (messageExpression) => {
      const validation = { expression: 'variables.count < 3', message: 'plain', messageExpression };
      return (await checkApp(web, admissionPolicy('rule', validation, { variables }))).finding('custom.rule').message;
    };
    expect(await messageWith("string(variables.count) + ' is too many'")).toBe('3 is too many');
    for (const broken of ['variables.unused', "' '", "'a\\nb'"]) expect(await messageWith(broken)).toBe('plain');
  });

  it('sees the defaults of the server and of a CRD', async () => {
    const builtIn = admissionPolicy(
      'rule',
      "object.spec.replicas == 1 && object.spec.template.spec.containers[0].resources.limits.cpu == '500m'",
    );
    expect(
      await verdict(checkApp(deployment('web', { container: { resources: { limits: { cpu: 0.5 } } } }), builtIn)),
    ).toBe('passed');
    const custom = admissionPolicy('rule', 'object.spec.size == 2', {
      match: { resourceRules: [resourceRule('widgets')] },
    });
    expect(
      await verdict(checkApp(widget({}), [...custom, crdWith(map({ size: { type: 'integer', default: 2 } }))])),
    ).toBe('passed');
  });

  it.each([
    ['an error', admissionPolicy('rule', 'object.missing == 1'), 'denied'],
    ['an ignored error', admissionPolicy('rule', 'object.missing == 1', { failurePolicy: 'Ignore' }), 'not checked'],
    ['an unknown function', admissionPolicy('rule', 'nothing(object)'), 'denied'],
    ['a syntax error', admissionPolicy('rule', '1 +'), 'denied'],
    ['a result that is not a boolean', admissionPolicy('rule', 'object.kind'), 'denied'],
    [
      'a variable that uses itself',
      admissionPolicy('rule', 'variables.a', { variables: [{ name: 'a', expression: 'variables.a' }] }),
      'denied',
    ],
    ['the user', admissionPolicy('rule', "request.userInfo.username == 'a'"), 'not checked'],
    ['no binding', never().slice(0, 1), 'not checked'],
    ['no policy', never().slice(1), 'not checked'],
    ['pods that do not exist yet', never({ match: { resourceRules: [resourceRule('pods')] } }), 'not checked'],
  ])('never passes with %s', async (_, policy, expected) => {
    expect(await verdict(checkApp(web, policy))).toBe(expected);
  });

  it("keeps a Secret's values out of the report, and does not judge ciphertext", async () => {
    const match = { resourceRules: [resourceRule('secrets')] };
    const validations = [
      { expression: "object.data.a == ''", messageExpression: 'object.data.a' },
      'object.data[object.data.a] == 1',
    ];
    const policy = admissionPolicy('rule', validations, { match });
    const report = await checkApp(object('v1', 'Secret', 'a', { data: { a: 'aHVudGVy' } }), policy);
    expect(report.findings).toHaveLength(2);
    expect(JSON.stringify(report.findings)).not.toContain('aHVudGVy');
    const encrypted = object('v1', 'Secret', 'a', { stringData: { a: 'ENC[x]' }, sops: { mac: 'ENC[x]' } });
    expect(await verdict(checkApp(encrypted, policy))).toBe('not checked');
    expect(await verdict(checkApp(encrypted, admissionPolicy('rule', '!has(object.data.a)', { match })))).toBe(
      'denied',
    );
  });

  it('is not loosened by a namesake in the repository', async () => {
    const files = {
      'app/all.yaml': web,
      '../policy/all.yaml': never(),
      '.presync/all.yaml': admissionPolicy('rule', 'true', { binding: { validationActions: ['Audit'] } }),
    };
    expect(await verdict(repo(files).check({ policy: '../policy' }))).toBe('denied');
  });

  it('in an app is only emitted', async () => {
    expect(await checkApp([web, ...never()])).toMatchObject({ ok: true, objects: { length: 3 } });
  });
});

describe('a policy that needs state', () => {
  const limits = (max) => object('v1', 'ConfigMap', 'limits', { data: { max } });
  const withParams = (paramRef) =>
    admissionPolicy('rule', 'object.spec.replicas <= int(params.data.max)', {
      paramKind: { apiVersion: 'v1', kind: 'ConfigMap' },
      binding: { paramRef: { name: 'limits', ...paramRef } },
    });

  it("takes parameters from state, and a platform's never from the app", async () => {
    expect(await verdict(governed(web, withParams(), limits('3')))).toBe('passed');
    expect(await verdict(governed([web, limits('9')], withParams(), limits('2')))).toBe('denied');
    expect(await verdict(governed([web, limits('9')], withParams()))).toBe('not checked');
    expect(await verdict(checkApp([web, limits('2')], withParams()))).toBe('denied');
  });

  it('tells absent parameters from those whose values a snapshot left out', async () => {
    expect(await verdict(governed(web, withParams(), configMap('other')))).toBe('denied');
    expect(await verdict(governed(web, withParams({ parameterNotFoundAction: 'Allow' }), configMap('other')))).toBe(
      'passed',
    );
    expect(await verdict(governed(web, withParams(), object('v1', 'ConfigMap', 'limits')))).toBe('not checked');
  });

  it('cannot be escaped by relabelling the namespace', async () => {
    const policy = never({ match: { namespaceSelector: { matchLabels: { tier: 'prod' } } } });
    const [prod, dev] = [namespace('shop', { tier: 'prod' }), namespace('shop', { tier: 'dev' })];
    expect(await verdict(governed(web, policy, dev))).toBe('passed');
    expect(await verdict(governed([web, dev], policy, prod))).toBe('denied');
    expect(await verdict(governed([web, prod], policy))).toBe('denied');
    expect(await verdict(governed([web, dev], policy))).toBe('not checked');
    expect(await verdict(checkApp([web, dev], policy))).toBe('passed');
  });

  it('selects a namespace by name without it', async () => {
    const named = (name) =>
      never({ match: { namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': name } } } });
    expect(await verdict(governed(web, named('shop')))).toBe('denied');
    expect(await verdict(governed(web, named('other')))).toBe('passed');
  });

  it('tells an update from a creation', async () => {
    const growing = admissionPolicy('rule', 'oldObject == null || object.spec.replicas >= oldObject.spec.replicas');
    expect(await verdict(governed(web, growing, deployment('web', { replicas: 4 })))).toBe('denied');
    expect(await verdict(governed(web, growing, deployment('web')))).toBe('passed');
    expect(await verdict(governed(web, growing, deployment('other')))).toBe('passed');
    expect(await verdict(governed(web, growing))).toBe('not checked');
    const withArgs = deployment('web', { replicas: 3, container: { args: ['left out of snapshots'] } });
    expect(await verdict(governed(withArgs, growing, deployment('web', { replicas: 4 })))).toBe('not checked');

    const on = (operation) =>
      never({ match: { resourceRules: [resourceRule('deployments', { operations: [operation] })] } });
    expect(await verdict(governed(web, on('CREATE'), web))).toBe('passed');
    expect(await verdict(governed(web, on('UPDATE'), web))).toBe('denied');
    expect(await verdict(governed(web, on('UPDATE')))).toBe('not checked');
  });
});

describe('policy check', () => {
  it('finds broken expressions and loose ends before any object meets them', () => {
    const [unbound] = admissionPolicy('unbound', ['true', 'nothing()', 'variables.a']);
    const [, dangling] = admissionPolicy('dangling', 'true');
    const { plugin } = repo({
      'bad/all.yaml': [unbound, dangling],
      'good/all.yaml': admissionPolicy('pinned', PINNED),
    });
    expect(plugin(['policy', 'check', 'good']).status).toBe(0);
    const { status, stdout, stderr } = plugin(['policy', 'check', 'bad']);
    expect(status).not.toBe(0);
    for (const text of ['nothing()', 'variables.a is not defined', 'not enforced', 'named dangling'])
      expect(stdout + stderr).toContain(text);
  });
});
