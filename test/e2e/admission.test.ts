import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { admissionPolicy, clusterPersona, namespace, resourceRule } from '../support/admission.ts';
import { CEL_SPEC, FAILING_EXPRESSIONS, TRUE_EXPRESSIONS } from '../support/cel.ts';
import { eventually, startCluster } from '../support/cluster.ts';
import { crdWith, widget } from '../support/crd.ts';
import { configMap, deployment, object } from '../support/objects.ts';
import { checkApp, repo } from '../support/repo.ts';

let cluster: Awaited<ReturnType<typeof startCluster>>;

beforeAll(async () => {
  cluster = await startCluster();
});
afterAll(() => cluster?.stop());

function dryRun(manifest) {
  const { apiVersion, kind, metadata } = manifest;
  const base = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
  const scope = metadata.namespace ? `/namespaces/${metadata.namespace}` : '';
  return cluster.api('POST', `${base}${scope}/${kind.toLowerCase()}s?dryRun=All`, manifest);
}

const WARN = { validationActions: ['Warn'] };

/** The policy and the message of each objection. Bound with Warn, the server reports them all rather than the first. */
async function warningsOf(manifest) {
  const { status, headers, body } = await dryRun(manifest);
  expect(status, body.message).toBe(201);
  const objections = (headers.warning ?? '').matchAll(
    /ValidatingAdmissionPolicy '([^']+)' with binding '[^']+': ((?:[^"\\]|\\.)*)"/g,
  );
  return [...objections].map(([, policy, message]) => ({ policy, message }));
}

/** Policies take effect a moment after they are stored, so the last is one that always objects. */
async function enforce(policies, name) {
  const match = { resourceRules: [resourceRule('serviceaccounts', { resourceNames: [name] })] };
  cluster.apply([...policies, ...admissionPolicy(name, 'false', { match, binding: WARN })]);
  await eventually(async () =>
    (await warningsOf(object('v1', 'ServiceAccount', name))).some(({ policy }) => policy === name),
  );
}

describe('admission policies', () => {
  beforeAll(() => cluster.createNamespace('shop'));

  it('give expressions the meaning that the server gives them', async () => {
    cluster.apply(crdWith({ type: 'object', 'x-kubernetes-preserve-unknown-fields': true }));
    const manifest = widget(CEL_SPEC, { metadata: { name: 'one', namespace: 'shop' } });
    await eventually(async () => (await dryRun(manifest)).status === 201);
    // The server cuts a request's warnings short at 4 KiB.
    const names = ['a', 'b', 'c', 'd'];
    const options = (index) => ({
      match: { resourceRules: [resourceRule('widgets', { resourceNames: [names[index % names.length]] })] },
      binding: WARN,
    });
    const expressions = [...TRUE_EXPRESSIONS, ...FAILING_EXPRESSIONS];
    await enforce(
      expressions.flatMap((expression, index) => admissionPolicy(`e${index}`, expression, options(index))),
      'expressions',
    );
    const answers = names.map((name) => warningsOf({ ...manifest, metadata: { name, namespace: 'shop' } }));
    const warnings = (await Promise.all(answers)).flat();
    expect(warnings.map(({ policy }) => expressions[Number(policy.slice(1))]).sort()).toEqual(
      FAILING_EXPRESSIONS.toSorted(),
    );
    expect(warnings.filter(({ message }) => !message.includes('resulted in error'))).toEqual([]);
  });

  it('object to the same objects as the server, with the same messages', async () => {
    const containers = {
      name: 'containers',
      expression: 'object.spec.template.spec.containers + object.spec.template.spec.?initContainers.orValue([])',
    };
    const policy = (name, expression, { messageExpression, binding, ...options } = {}) =>
      admissionPolicy(
        name,
        { expression, message: `${name} failed`, messageExpression },
        { ...options, binding: { ...WARN, ...binding } },
      );
    const on = (resources, fields, match) => ({ resourceRules: [resourceRule(resources, fields)], ...match });
    const paramKind = { apiVersion: 'v1', kind: 'ConfigMap' };
    const policies = [
      policy('pinned', "variables.containers.all(c, c.image.matches(':[0-9.]+$'))", {
        variables: [containers],
        messageExpression:
          "'unpinned: ' + variables.containers.filter(c, !c.image.matches(':[0-9.]+$')).map(c, c.name).join(', ')",
      }),
      policy('pull', "variables.containers.all(c, c.imagePullPolicy == 'IfNotPresent')", { variables: [containers] }),
      policy(
        'cpu',
        "variables.containers.all(c, quantity(c.resources.?limits.cpu.orValue('0')).isLessThan(quantity('1')))",
        { variables: [containers] },
      ),
      policy('erring', 'object.spec.template.spec.containers.all(c, has(c.resources.limits.cpu))'),
      policy('ignored', 'object.spec.missing == 1', { failurePolicy: 'Ignore' }),
      policy('host', '!has(object.spec.template.spec.hostNetwork)'),
      policy('by-name', 'object.spec.replicas <= int(params.data.max)', {
        paramKind,
        binding: { paramRef: { name: 'limits', parameterNotFoundAction: 'Allow' } },
        messageExpression: "'%d is over %s'.format([object.spec.replicas, params.data.max])",
      }),
      policy('by-selector', 'object.spec.replicas < int(params.data.max)', {
        paramKind,
        binding: {
          paramRef: {
            namespace: 'prod',
            selector: { matchLabels: { limits: 'yes' } },
            parameterNotFoundAction: 'Deny',
          },
        },
        messageExpression: 'string(params.metadata.name)',
      }),
      policy('conditional', 'object.spec.replicas > 1', {
        matchConditions: [{ name: 'web', expression: "object.metadata.name.startsWith('web')" }],
      }),
      policy('in-prod', 'false', { match: on('*', {}, { namespaceSelector: { matchLabels: { tier: 'prod' } } }) }),
      policy('labelled', 'false', {
        match: on('*/*'),
        binding: { matchResources: { objectSelector: { matchExpressions: [{ key: 'team', operator: 'Exists' }] } } },
      }),
      policy('excluding', 'false', {
        match: on(
          '*',
          { apiGroups: [''], scope: 'Namespaced' },
          { excludeResourceRules: [resourceRule('*', { resourceNames: ['web'] })] },
        ),
      }),
      policy('cluster-wide', 'namespaceObject != null', { match: on('*', { scope: 'Cluster' }) }),
      policy('tiered', "'tier' in namespaceObject.metadata.labels", { match: on('services') }),
      policy('subresource', 'false', { match: on('deployments/scale') }),
      policy('old-version', 'false', { match: on('deployments', { apiVersions: ['v1beta1'] }) }),
      policy('request', 'oldObject != null', {
        match: on(['services', 'secrets']),
        messageExpression:
          "[request.operation, request.namespace, request.name, request.kind.kind, request.resource.resource].join(' ')",
      }),
      policy('service', "object.spec.type == 'ClusterIP' && object.spec.ports.all(p, p.targetPort == p.port)", {
        match: on('services'),
      }),
      policy('lazy', 'has(variables.containers) && variables.?containers.value().size() == 1', {
        variables: [containers],
      }),
      policy('lazily-erring', 'has(variables.missing)', {
        variables: [{ name: 'missing', expression: 'object.missing' }],
        failurePolicy: 'Ignore',
      }),
      policy('set-by-server', 'false', {
        match: on('*'),
        messageExpression:
          "'%s'.format([[has(object.metadata.uid), has(object.metadata.generation), has(object.status), has(object.?spec.clusterIP), has(object.?status.phase)]])",
      }),
      policy('secret', "object.type == 'Opaque' && object.data.size() == 1", { match: on('secrets') }),
    ].flat();
    const limits = (name, max) =>
      object('v1', 'ConfigMap', name, { metadata: { namespace: 'prod', labels: { limits: 'yes' } }, data: { max } });
    const state = [
      namespace('shop'),
      namespace('prod', { tier: 'prod' }),
      limits('limits', '2'),
      limits('ceiling', '4'),
      configMap('other'),
    ];
    const others = ['shop', 'prod'].flatMap((name) => [
      object('v1', 'Service', 'other', { metadata: { namespace: name }, spec: { ports: [{ port: 80 }] } }),
      object('v1', 'Secret', 'other', { metadata: { namespace: name } }),
    ]);
    cluster.apply([...state, ...others]);
    await enforce(policies, 'objects');

    const inNamespace = [
      deployment('web'),
      deployment('web-large', {
        replicas: 5,
        container: { resources: { limits: { cpu: 1 } } },
        metadata: { labels: { team: 'a' } },
      }),
      deployment('worker', {
        replicas: 3,
        container: { resources: { limits: { cpu: 0.5 } } },
        pod: { hostNetwork: false },
      }),
      deployment('agent', { pod: { hostNetwork: true, initContainers: [{ name: 'init', image: 'busybox' }] } }),
      object('v1', 'Service', 'web', { spec: { ports: [{ port: 80 }] } }),
      object('v1', 'Service', 'edge', { spec: { ports: [{ port: 80, targetPort: 'http' }] } }),
      object('v1', 'Secret', 'one', { stringData: { a: 'b' } }),
      object('v1', 'Secret', 'two', { stringData: { a: 'b' }, data: { c: 'YQ==' } }),
      configMap('web'),
    ];
    const manifests = [
      ...['shop', 'prod'].flatMap((name) =>
        inNamespace.map((it) => ({ ...it, metadata: { ...it.metadata, namespace: name } })),
      ),
      namespace('new'),
      namespace('new-prod', { tier: 'prod', team: 'a' }),
      { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', metadata: { name: 'reader' } },
    ];
    // A failure is worded differently, and no message is computed from a Secret.
    const comparable = (kind, name, message) => (name === 'erring' || kind === 'Secret' ? name : `${name}: ${message}`);
    const scratch = repo({ '../policy/all.yaml': policies, '../policy/state/all.yaml': [...state, ...others] });
    const objecting = [];
    for (const manifest of manifests) {
      scratch.write({ 'app/one.yaml': manifest });
      const { findings } = await scratch.check({ policy: '../policy' });
      const ours = findings.map(({ rule, message }) => comparable(manifest.kind, rule.replace('custom.', ''), message));
      const theirs = await warningsOf(manifest);
      expect
        .soft(ours.sort(), JSON.stringify(manifest.metadata))
        .toEqual(theirs.map(({ policy, message }) => comparable(manifest.kind, policy, message)).sort());
      objecting.push(...theirs.map(({ policy }) => policy));
    }
    console.info({ policies: policies.length / 2, objects: manifests.length, objections: objecting.length });
    expect(new Set(objecting).size).toBe(policies.length / 2 - 4);
  });

  it('deny when parameters are missing, even if bound only to warn', async () => {
    const policies = admissionPolicy('orphan', 'true', {
      match: { resourceRules: [resourceRule('configmaps', { resourceNames: ['orphan'] })] },
      paramKind: { apiVersion: 'v1', kind: 'ConfigMap' },
      binding: { ...WARN, paramRef: { name: 'missing', parameterNotFoundAction: 'Deny' } },
    });
    await enforce(policies, 'parameters');
    expect((await dryRun(configMap('orphan'))).body.message).toContain('denied request');
    const scratch = repo({
      'app/one.yaml': configMap('orphan'),
      '.presync/all.yaml': policies,
      '.presync/state/all.yaml': configMap('other'),
    });
    expect((await scratch.check()).errors).toEqual(['custom.orphan']);
  });
});

describe('Pod Security levels', () => {
  const host = { port: 80, host: 'example.com' };
  const shared = [
    ...[true, false].map((runAsNonRoot) => ({ runAsNonRoot })),
    ...[0, 1000].map((runAsUser) => ({ runAsUser })),
    ...[
      undefined,
      { type: 'Unconfined' },
      { type: 'RuntimeDefault' },
      { type: 'Localhost', localhostProfile: 'a' },
    ].map((seccompProfile) => ({ seccompProfile })),
    ...['Unconfined', 'RuntimeDefault'].map((type) => ({ appArmorProfile: { type } })),
    ...[{ type: 'container_engine_t', level: 's0' }, { type: 'spc_t' }, { user: 'a' }, { role: 'a' }].map(
      (seLinuxOptions) => ({ seLinuxOptions }),
    ),
    { runAsNonRoot: undefined },
    { windowsOptions: { hostProcess: false } },
  ];
  const sysctls = [
    'kernel.msgmax',
    'kernel.shm_rmid_forced',
    'net.core.somaxconn',
    ...[
      'ip_local_port_range',
      'ip_local_reserved_ports',
      'ip_unprivileged_port_start',
      'ping_group_range',
      'tcp_fin_timeout',
      'tcp_keepalive_intvl',
      'tcp_keepalive_probes',
      'tcp_keepalive_time',
      'tcp_rmem',
      'tcp_syncookies',
      'tcp_wmem',
      'tcp_sack',
    ].map((name) => `net.ipv4.${name}`),
  ];
  const capabilities =
    'AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID SYS_CHROOT NET_RAW NET_ADMIN chown'.split(
      ' ',
    );
  const volumes = [
    {},
    { emptyDir: {} },
    { hostPath: { path: '/' } },
    { nfs: { server: 'a', path: '/' } },
    { csi: { driver: 'a' } },
    { secret: { secretName: 'a' } },
    { projected: { sources: [] } },
    { persistentVolumeClaim: { claimName: 'a' } },
  ];
  const changes = [
    ...shared.flatMap((context) => [{ podContext: context }, { context }, { initContext: context }]),
    ...[true, undefined].map((allowPrivilegeEscalation) => ({ context: { allowPrivilegeEscalation } })),
    { initContext: { privileged: true, allowPrivilegeEscalation: true } },
    { context: { privileged: false, procMount: 'Default' } },
    { context: { procMount: 'Unmasked' }, pod: { hostUsers: false } },
    ...[undefined, { drop: ['all'] }, ...capabilities.map((name) => ({ drop: ['ALL'], add: [name] }))].map((it) => ({
      context: { capabilities: it },
    })),
    ...sysctls.map((name) => ({ podContext: { sysctls: [{ name, value: '1' }] } })),
    ...volumes.map((source) => ({ pod: { volumes: [{ name: 'a', ...source }] } })),
    ...['hostNetwork', 'hostPID', 'hostIPC'].flatMap((field) => [
      { pod: { [field]: true } },
      { pod: { [field]: false } },
    ]),
    ...[0, 80].map((hostPort) => ({ container: { ports: [{ containerPort: 80, hostPort }] } })),
    ...[
      { livenessProbe: { httpGet: host } },
      { startupProbe: { tcpSocket: host } },
      { readinessProbe: { httpGet: { port: 80, host: '' } } },
      { lifecycle: { preStop: { httpGet: host } } },
    ].map((container) => ({ container })),
    ...['unconfined', 'runtime/default', 'localhost/a'].map((profile) => ({
      annotations: { 'container.apparmor.security.beta.kubernetes.io/main': profile },
    })),
    ...[false, true].map((hostProcess) => {
      const context = { allowPrivilegeEscalation: undefined, capabilities: undefined };
      return {
        pod: { os: { name: 'windows' }, hostNetwork: hostProcess },
        podContext: { seccompProfile: undefined, windowsOptions: { hostProcess } },
        context,
        initContext: context,
      };
    }),
  ];

  /** A pod that meets `restricted`, and then the changes. */
  function podWith(applied, index, level) {
    const part = (key) => Object.assign({}, ...applied.map((change) => change[key]));
    const context = (key) => ({ allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] }, ...part(key) });
    return object('v1', 'Pod', `pod-${index}`, {
      metadata: { namespace: level, annotations: part('annotations') },
      spec: {
        securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' }, ...part('podContext') },
        initContainers: [{ name: 'init', image: 'a', securityContext: context('initContext') }],
        containers: [{ name: 'main', image: 'a', securityContext: context('context'), ...part('container') }],
        ...part('pod'),
      },
    });
  }

  it.each(['baseline', 'restricted'])('%s refuses the same pods as the server', async (level) => {
    await cluster.createNamespace(level, { 'pod-security.kubernetes.io/enforce': level });
    const mixtures = fc.sample(fc.array(fc.constantFrom(...changes), { minLength: 2, maxLength: 4 }), {
      seed: 1,
      numRuns: 400,
    });
    const pods = [...changes.map((change) => [change]), ...mixtures].map((applied, index) =>
      podWith(applied, index, level),
    );
    const security = { enforceNonRoot: false, disallowPrivileged: false, podSecurityStandard: level };
    const { findings } = await checkApp(pods, clusterPersona({ policies: { security } }));
    const refused = new Set(findings.filter(({ rule }) => rule === 'cluster.pod-security').map((it) => it.object.name));
    const counts = { accepted: 0, refused: 0, invalid: 0 };
    for (const pod of pods) {
      const { status, body } = await dryRun(pod);
      const verdict = { 201: 'accepted', 403: 'refused', 422: 'invalid' }[status];
      counts[verdict]++;
      if (verdict !== 'invalid')
        expect.soft(refused.has(pod.metadata.name), body.message ?? JSON.stringify(pod)).toBe(verdict === 'refused');
    }
    console.info(level, counts);
    expect(Math.min(counts.accepted, counts.refused)).toBeGreaterThan(100);
    expect(counts.invalid).toBeLessThan(40);
  });
});
