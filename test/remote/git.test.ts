import { readdirSync, symlinkSync } from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { RemoteSources } from '../../src/remote/index.ts';
import { repo } from '../support/repo.ts';
import { answer, gitRoutes, serve } from '../support/servers.ts';

afterEach(() => vi.unstubAllEnvs());

/** A served repository whose file `a` holds its tag, or `tip`. Each `get` is a run of its own. */
async function served() {
  const origin = repo();
  vi.stubEnv('GIT_CONFIG_GLOBAL', origin.path('../gitconfig'));
  origin.git('init', '-q', '-b', 'main');
  const commit = (text) => {
    origin.write({ a: text });
    origin.git('add', '.');
    origin.git('commit', '-qm', text);
    return origin.git('rev-parse', 'HEAD').trim();
  };
  const first = commit('v1.0.0');
  origin.git('tag', '-am', 'annotated', 'v1.0.0');
  commit('tip');
  const server = await serve(gitRoutes(origin.path('..')));
  async function get(ref, { downloads = 'asked', ...access } = {}) {
    const sources = new RemoteSources({ cache: origin.path('../cache'), downloads: downloads || undefined });
    const found = await sources.get({ type: 'git', url: `${server.url}/repo`, ...ref }, access);
    return { ...found, text: found.tree?.read('a').toString(), sources: sources.resolved };
  }
  return { ...server, origin, first, commit, get };
}

test('a tag, a range and a commit give the same files, which are fetched once', async () => {
  const { get, first, requests, url, origin } = await served();
  const tag = await get({ revision: 'v1.0.0' });
  expect(tag.sources).toEqual([{ type: 'git', url: `${url}/repo`, version: 'v1.0.0', digest: `sha1:${first}` }]);
  const before = requests.length;
  expect([(await get({ revision: first })).text, (await get({ revision: 'v1.0.0' })).text]).toEqual([
    'v1.0.0',
    'v1.0.0',
  ]);
  expect([requests.length, tag.unpinned]).toEqual([before, undefined]);
  expect(await get({ version: '1.x' })).toMatchObject({ text: 'v1.0.0', unpinned: { rule: 'input.unpinned' } });
  expect((await get({ revision: first.slice(0, 8) })).text).toBe('v1.0.0');
  expect(readdirSync(origin.path('../cache/v1/content'))).toEqual([`git-${first}`]);
});

test('a branch is fetched anew, and its links stay inside it', async () => {
  const { get, commit, origin } = await served();
  expect((await get({})).text).toBe('tip');
  symlinkSync(origin.path('a'), origin.path('link'));
  commit('later');
  expect((await get({}, { downloads: false })).text).toBe('tip');
  const { text, unpinned, tree } = await get({});
  expect([text, unpinned.remedy, tree.entry('link').type]).toEqual(['later', 'Name a tag or a commit.', 'outside']);
});

test('what the server lacks is named', async () => {
  const { get, url } = await served();
  expect((await get({ revision: 'mian' })).remedy).toBe('Write main.');
  expect((await get({ revision: 'f'.repeat(40) })).message).toContain('it has no such commit');
  expect((await get({ url: `${url}/other` })).message).toContain('the server has no such repository');
});

test('under policy git follows no redirect', async () => {
  const { get, url, requests } = await served();
  const moved = await serve({ '*': answer(301, { location: `${url}/repo/info/refs?service=git-upload-pack` }) });
  const ref = { url: `${moved.url}/repo`, revision: 'v1.0.0' };
  expect((await get(ref, { allowed: [moved.url] })).message).toContain('the server redirects it');
  expect(requests).toEqual([]);
  expect((await get(ref)).text).toBe('v1.0.0');
  expect((await get(ref, { allowed: [moved.url] })).message).toContain('the server redirects it');
});
