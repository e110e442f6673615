import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { connect } from '../../src/state/connection.ts';
import { kubeconfig, serve, writeKubeconfig } from './server.ts';

/** `files` lie beside the kubeconfig. */
async function connectAs(user, files = {}, cluster = undefined) {
  const { url, requests } = await serve(() => [200, {}]);
  const clusters = cluster && { clusters: [{ name: 'test', cluster: { server: url, ...cluster } }] };
  const KUBECONFIG = writeKubeconfig(kubeconfig(url, { users: [{ name: 'test', user }], ...clusters }));
  const beside = (name) => join(dirname(KUBECONFIG), name);
  for (const [name, text] of Object.entries(files)) writeFileSync(beside(name), text, { mode: 0o755 });
  const connection = await connect({ env: { KUBECONFIG } });
  const headers = () => connection.request({ path: '/api' }).then(() => requests.at(-1).headers);
  return { url, beside, headers };
}

const exec = { apiVersion: 'client.authentication.k8s.io/v1', command: './login', interactiveMode: 'Never' };
const login = (status) =>
  `#!/bin/sh\necho "$KUBERNETES_EXEC_INFO" >> "$0.log"\necho '${JSON.stringify({ kind: 'ExecCredential', status })}'\n`;

test('tokenFile is relative to the kubeconfig, and is read again', async () => {
  const { headers, beside } = await connectAs({ tokenFile: 'token', token: 'stale' }, { token: 'one\n' });
  expect((await headers()).authorization).toBe('Bearer one');
  writeFileSync(beside('token'), 'two');
  expect((await headers()).authorization).toBe('Bearer two');
});

test('plain HTTP, as from kubectl proxy, is taken and gets no credentials', async () => {
  const { headers } = await connectAs({ token: 'secret' }, {}, {});
  expect((await headers()).authorization).toBeUndefined();
});

test('all of an impersonation is sent', async () => {
  const user = { as: 'ada', 'as-uid': '7', 'as-groups': ['a', 'b'], 'as-user-extra': { 'x.io/team': ['shop'] } };
  expect(await (await connectAs(user)).headers()).toMatchObject({
    'impersonate-user': 'ada',
    'impersonate-uid': '7',
    'impersonate-group': 'a, b',
    'impersonate-extra-x.io%2fteam': 'shop',
  });
});

test.each([
  [undefined, 1],
  ['2020-01-01T00:00:00Z', 2],
])(
  'a plugin beside the kubeconfig is told of the cluster; with the expiry %s it runs %i times',
  async (expirationTimestamp, runs) => {
    const files = { login: login({ token: 'made', expirationTimestamp }) };
    const { url, headers, beside } = await connectAs({ exec: { ...exec, provideClusterInfo: true } }, files);
    expect((await Promise.all([headers(), headers()])).map((it) => it.authorization)).toEqual([
      'Bearer made',
      'Bearer made',
    ]);
    await headers();
    const infos = readFileSync(beside('login.log'), 'utf8').trim().split('\n');
    expect(infos).toHaveLength(runs);
    expect(JSON.parse(infos[0])).toMatchObject({
      apiVersion: exec.apiVersion,
      spec: { interactive: false, cluster: { server: url } },
    });
  },
);

test.each([
  [{ installHint: 'Get it from us.' }, {}, 'is not installed. Get it from us.'],
  [{}, { login: '#!/bin/sh\nexit 3' }, 'failed: exit code 3'],
  [{}, { login: '#!/bin/sh\necho hunter2' }, /printed no ExecCredential with a token or a certificate$/],
  [{ interactiveMode: 'Always' }, {}, 'needs a terminal'],
])('a plugin that fails is explained (%#)', async (more, files, message) => {
  await expect((await connectAs({ exec: { ...exec, ...more } }, files)).headers()).rejects.toThrow(message);
});
