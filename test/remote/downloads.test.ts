import { readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { remotesOf } from '../../src/pipeline.ts';
import { loadPlatformPolicy } from '../../src/policy/platform.ts';
import { addressOf, isUnder, parseAddress } from '../../src/remote/address.ts';
import { chooseVersion } from '../../src/remote/versions.ts';
import { ToolError } from '../../src/report/errors.ts';
import { repo } from '../support/repo.ts';
import { answer, basic, behindLogin, chartRoutes, serve, sha256 } from '../support/servers.ts';

afterEach(() => vi.unstubAllEnvs());

const archives = (...versions) => Object.fromEntries(versions.map((it) => [it, gzipSync(it)]));
const chart = (url, version = '1.0.0') => ({ type: 'chart', url, name: 'web', version });
const versionOf = (found) => (found.tree ? gunzipSync(found.tree.read(found.path)).toString() : found);
const config = (name, remotes, projects) => ({
  apiVersion: 'presync.dev/v1',
  kind: 'Config',
  metadata: { name, annotations: projects && { 'presync.dev/for-projects': projects } },
  spec: { remotes },
});

/** A machine with an empty cache and no credentials. Each `get` is a run of its own. */
function machine(files) {
  const scratch = repo(files);
  for (const name of ['HELM_REPOSITORY_CONFIG', 'HELM_REGISTRY_CONFIG', 'DOCKER_CONFIG'])
    vi.stubEnv(name, scratch.path(name));
  const get = (ref, { policy, project = 'a', deadline, ...options } = {}) => {
    if (policy) scratch.write({ 'policy/config.yaml': policy });
    const remotes = { cache: scratch.path('cache'), downloads: 'asked', ...options };
    const run = { remotes, deadline, policy: loadPlatformPolicy(policy && scratch.path('policy')) };
    return remotesOf({ name: 'web', project }, run).get(ref);
  };
  return { ...scratch, get, cached: (folder) => readdirSync(scratch.path(`cache/v1/${folder}`)) };
}

test.each([
  ['', '2.0.0'],
  ['1.x', '1.10.0'],
  ['~1.2', '1.2.3'],
  ['>=1.0, <1.10', '1.2.3'],
  ['1.x, != 1.10.0', '1.2.3'],
  ['>=2.0.0-0', '2.1.0-rc.1'],
  ['0.9.0', 'v0.9.0'],
  ['3.x || 0.x', 'v0.9.0'],
  ['3.x', undefined],
  ['main', undefined],
])('the range %j chooses %s', (range, expected) => {
  expect(chooseVersion(['1.2.3', '2.1.0-rc.1', '1.10.0', 'latest', '2.0.0', 'v0.9.0'], range)).toBe(expected);
});

test.each([
  ['https://example.com/a', 'https://EXAMPLE.com:443/a/b', true],
  ['https://example.com/a/', 'https://example.com/a.git', true],
  ['ssh://example.com/a', 'git@example.com:a/b.git', true],
  ['https://example.com/a', 'https://example.com/ab', false],
  ['https://example.com/a', 'http://example.com/a', false],
  ['https://example.com/a', 'https://example.com:444/a', false],
  ['https://example.com', 'https://example.com.example.org', false],
  ['https://example.com', 'https://example.com@example.org', false],
  ['https://example.com/a', 'https://example.com/a/../b', false],
  ['https://example.com/a', 'https://example.com/a/..%2fb', false],
  ['oci://example.com/a', 'oci://example.com/a/%2e%2e/b', false],
])('%s covers %s: %s', (folder, url, expected) => {
  expect(isUnder(parseAddress(folder), parseAddress(url))).toBe(expected);
});

test.each(['file:///srv/git', '/srv/git', '../other', 'ssh://-v/a', 'ftp://example.com/a'])(
  'git is not given %s',
  (url) => {
    expect(addressOf({ type: 'git', url })).toBeUndefined();
  },
);

describe('--repo', () => {
  const url = 'https://charts.example.com';

  test('gives the chart whose version fits, and says which others it has', async () => {
    const { get, path } = machine({
      'm/web/Chart.yaml': 'version: 1.10\n',
      'm/web-2.0.0.tgz': '',
      'm/web-ui-3.0.0.tgz': '',
    });
    const options = { checkouts: [[`${url}/`, path('m')]], downloads: undefined };
    expect(await get(chart(url, '1.x'), options)).toMatchObject({ path: 'web', unpinned: { rule: 'input.unpinned' } });
    expect((await get(chart(url, '2.0.0'), options)).path).toBe('web-2.0.0.tgz');
    expect((await get(chart(url, '3.0.0'), options)).message).toMatch(
      /has no chart web 3\.0\.0\. It has 2\.0\.0 and 1\.10\.$/,
    );
  });

  test('gives a file from under its URL', async () => {
    const { get, path } = machine({ 'm/v1.0.0/All.yaml': '' });
    const options = { checkouts: [[`${url}/files`, path('m')]], downloads: undefined };
    expect((await get({ type: 'file', url: `${url}/files/v1.0.0/All.yaml` }, options)).path).toBe('v1.0.0/All.yaml');
  });
});

describe('a chart repository', () => {
  test('is asked only with leave, and once for an exact version', async () => {
    const [{ get }, { url, requests }] = [machine(), await serve(chartRoutes(archives('1.0.0')))];
    expect((await get(chart(url), { downloads: undefined })).remedy).toContain(
      `--fetch to download it, or --repo ${url}=DIR`,
    );
    expect(requests).toEqual([]);
    for (const downloads of ['asked', 'asked', undefined])
      expect(versionOf(await get(chart(url), { downloads }))).toBe('1.0.0');
    expect(requests.map(({ path }) => path)).toEqual(['/index.yaml', '/web-1.0.0.tgz']);
  });

  test('is asked anew about a range, whose last answer serves offline', async () => {
    const [{ get }, { url, routes }] = [machine(), await serve(chartRoutes(archives('1.0.0')))];
    expect((await get(chart(url, '1.x'))).unpinned.remedy).toBe('Name an exact version, such as 1.0.0.');
    Object.assign(routes, chartRoutes(archives('1.0.0', '1.1.0', '2.0.0')));
    expect(versionOf(await get(chart(url, '1.x'), { downloads: undefined }))).toBe('1.0.0');
    expect(versionOf(await get(chart(url, '1.x')))).toBe('1.1.0');
    expect((await get(chart(url, '1.1.0'), { downloads: undefined })).unpinned).toBeUndefined();
  });

  test.each([
    ['a missing version', {}, { version: '9.0.0' }, /no such version.*The newest is 1\.0\.0/],
    ['a misspelt name', {}, { name: 'wep' }, /no such chart.*Write web/],
    ['a web page for an index', { '/index.yaml': '<html>' }, {}, /not the index of a chart repository/],
    ['other bytes than the index names', { '/web-1.0.0.tgz': gzipSync('x') }, {}, /does not have the digest sha256:/],
    ['a login', { '/index.yaml': answer(401) }, {}, /answers 401.*helm repo add/],
    [
      'an archive past the limit',
      { '/web-1.0.0.tgz': (_, response) => response.write(Buffer.alloc(33 << 20)) },
      {},
      /larger than 32 MiB/,
    ],
  ])('refuses %s, and keeps nothing', async (_, routes, ref, expected) => {
    const [{ get, cached }, { url }] = [machine(), await serve({ ...chartRoutes(archives('1.0.0')), ...routes })];
    const { message, remedy } = await get({ ...chart(url), ...ref });
    expect(`${message} ${remedy}`).toMatch(expected);
    expect(['content', 'sources', 'tmp'].flatMap(cached)).toEqual([]);
  });

  test.each([
    ['fails', answer(503), /answers 503/],
    ['hangs up', (request) => request.socket.destroy(), /other side closed/],
    ['never ends', (_, response) => response.write('a'), /did not arrive within/, 300],
    ['redirects to itself', answer(302, { location: '/index.yaml' }), /redirects more than 10 times/],
  ])('that %s is a fault of the run', async (_, route, expected, milliseconds = 50_000) => {
    const [{ get }, { url }] = [machine(), await serve({ '*': route })];
    const error = await get(chart(url), { deadline: Date.now() + milliseconds }).catch((it) => it);
    expect(error).toBeInstanceOf(ToolError);
    expect(error.message).toMatch(expected);
  });

  test("gets the operator's password and not the URL's, and no other server gets either", async () => {
    const store = await serve(chartRoutes(archives('1.0.0')));
    const routes = { ...store.routes, '/web-1.0.0.tgz': answer(302, { location: `${store.url}/web-1.0.0.tgz` }) };
    const { url } = await serve(behindLogin(routes, basic('ci', 'hunter2')));
    const { get, write } = machine();
    const refused = await get(chart(url.replace('//', '//ci:hunter2@')));
    expect(refused.message).toContain('answers 401');
    expect(JSON.stringify(refused)).not.toContain('hunter2');
    write({ HELM_REPOSITORY_CONFIG: { repositories: [{ name: 'a', url, username: 'ci', password: 'hunter2' }] } });
    expect(versionOf(await get(chart(url)))).toBe('1.0.0');
    expect(store.requests).toEqual([{ path: '/web-1.0.0.tgz' }]);
  });
});

describe('the cache', () => {
  test('replaces an archive that was damaged', async () => {
    const [{ get }, { url }] = [machine(), await serve(chartRoutes(archives('1.0.0')))];
    const { tree, path } = await get(chart(url));
    writeFileSync(join(tree.directory, path), 'x');
    expect((await get(chart(url), { downloads: undefined })).message).toContain('is not at hand');
    expect(versionOf(await get(chart(url)))).toBe('1.0.0');
  });

  test('loses what has long been unused', async () => {
    const [{ get, cached }, { url }] = [machine(), await serve(chartRoutes(archives('1.0.0', '2.0.0')))];
    utimesSync((await get(chart(url))).tree.directory, 0, 0);
    await get(chart(url, '2.0.0'));
    expect(cached('content')).toEqual([`chart-${sha256(gzipSync('2.0.0'))}`]);
  });

  test('says so if it cannot be written to', async () => {
    const [{ get }, { url }] = [machine({ cache: '' }), await serve()];
    await expect(get(chart(url))).rejects.toThrow(/cannot be written to \(ENOTDIR\)\. Set PRESYNC_CACHE/);
  });
});

describe('Config.spec.remotes', () => {
  test("comes before the cache, is each project's own, and binds --fetch", async () => {
    const [{ get }, { url }] = [machine(), await serve(chartRoutes(archives('1.0.0'), '/a'))];
    const [ref, policy] = [chart(`${url}/a`), config('a', [`${url}/a`], 'a')];
    expect(versionOf(await get(ref, { downloads: 'policy', policy }))).toBe('1.0.0');
    for (const run of [
      { downloads: 'policy' },
      { downloads: 'policy', policy, project: 'b' },
      { policy, project: 'b' },
    ]) {
      expect((await get(ref, run)).message).toContain('is not among the remotes');
    }
  });

  test('must list where a redirect leads, also for what is cached', async () => {
    const store = await serve(chartRoutes(archives('1.0.0')));
    const { url } = await serve({
      ...store.routes,
      '/web-1.0.0.tgz': answer(302, { location: `${store.url}/web-1.0.0.tgz` }),
    });
    const { get } = machine();
    const under = (...remotes) => get(chart(url), { downloads: 'policy', policy: config('a', remotes) });
    expect((await under(url)).message).toContain(`leads to ${store.url}/web-1.0.0.tgz`);
    expect(store.requests).toEqual([]);
    expect(versionOf(await under(url, store.url))).toBe('1.0.0');
    expect((await under(url)).message).toContain('does not allow');
  });

  test.each(['charts.example.com', 'https://*.example.com', 'https://ci:pw@example.com'])(
    'may not hold %s',
    async (url) => {
      const { errors } = await repo({ 'app/a.yaml': '', '.presync/c.yaml': config('a', [url]) }).check();
      expect(errors).toContain('input.invalid');
    },
  );
});

// Debian's registry, in the e2e tests, has no token service and no pages.
test('a registry with a token service and pages of tags', async () => {
  const archive = gzipSync('1.1.0+a');
  const layer = {
    mediaType: 'application/vnd.cncf.helm.chart.content.v1.tar+gzip',
    digest: `sha256:${sha256(archive)}`,
  };
  const manifest = JSON.stringify({ layers: [layer] });
  const bodies = {
    'tags/list': '{"tags": ["1.0.0"]}',
    'tags/list?last=1.0.0': '{"tags": ["1.1.0_a", "latest"]}',
    'manifests/1.1.0_a': manifest,
    [`blobs/${layer.digest}`]: archive,
  };
  const { url, requests } = await serve({
    ...behindLogin({ '/token': '{"token": "t"}' }, basic('ci', 'pw')),
    '*'(request, response) {
      const path = request.url.replace('/v2/charts/web/', '');
      if (request.headers.authorization !== 'Bearer t')
        response.writeHead(401, { 'www-authenticate': `Bearer realm="${url}/token",service="s"` });
      else
        response.writeHead(
          bodies[path] ? 200 : 404,
          path === 'tags/list' ? { link: `<${request.url}?last=1.0.0>; rel="next"` } : {},
        );
      response.end(bodies[path]);
    },
  });
  const { host } = new URL(url);
  const { get } = machine({
    'DOCKER_CONFIG/config.json': JSON.stringify({ auths: { [host]: { auth: btoa('ci:pw') } } }),
  });
  const found = await get(chart(`${host}/charts`, '1.x'));
  expect([versionOf(found), found.digest]).toEqual(['1.1.0+a', `sha256:${sha256(manifest)}`]);
  expect(requests.map(({ path }) => path)).toContain('/token?service=s&scope=repository%3Acharts%2Fweb%3Apull');
});
