import { mkdirSync, readdirSync, readFileSync, renameSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { packTarball } from '../../src/emit/tarball.ts';
import { artifactApp } from '../../src/flux/artifact-server.ts';
import { openStorage } from '../../src/flux/storage.ts';
import { stampOf } from '../../src/service/folder-watch.ts';
import { digestOf, scratchFolder, serve } from './support.ts';

const KEY = 'shop/orders';

async function setUp() {
  const folder = join(scratchFolder(), '.data');
  return { folder, storage: await openStorage(folder) };
}

test('a tarball depends on names and text alone', () => {
  const files = Object.entries({ 'b.yaml': 'é'.repeat(256), 'a.yaml': '' });
  expect(packTarball(new Map(files))).toEqual(packTarball(new Map(files.toReversed())));
  // Of the tar inside, since zlib's output may differ between releases of Node.
  expect(digestOf(gunzipSync(packTarball(new Map(files))))).toMatchInlineSnapshot(
    `"sha256:19823c16a20e99c8ecce0d7be8d334f395c6b94846e96333e432a2f333c8c6fb"`,
  );
});

describe('storage', () => {
  test('notices a damaged file, and mends it', async () => {
    const { folder, storage } = await setUp();
    const { digest, path, size } = await storage.put(KEY, Buffer.from('one'));
    expect([digest, size, await storage.holds(KEY, digest)]).toEqual([digestOf('one'), 3, true]);
    expect(await storage.holds('shop/other', digest)).toBe(false);
    writeFileSync(join(folder, path), 'on');
    expect(await storage.holds(KEY, digest)).toBe(false);
    await storage.put(KEY, Buffer.from('one'));
    expect(readFileSync(join(folder, path), 'utf8')).toBe('one');
  });

  test('keeps the current file, the one before, and those replaced within a minute', async () => {
    const { folder, storage } = await setUp();
    const ages = { a: 5000, b: 4000, c: 3000, d: 30, e: 20 };
    for (const [text, seconds] of Object.entries(ages)) {
      const { path } = await storage.put(KEY, Buffer.from(text));
      utimesSync(join(folder, path), new Date(), new Date(Date.now() - seconds * 1000));
    }
    const kept = () => Promise.all(Object.keys(ages).map((text) => storage.holds(KEY, digestOf(text))));
    await storage.prune(KEY, digestOf('a'));
    expect(await kept()).toEqual([true, false, true, true, true]);
    await storage.prune(KEY, digestOf('e'));
    expect(await kept()).toEqual([false, false, true, true, true]);
  });

  test('outlives a restart, which clears half-written files', async () => {
    const { folder, storage } = await setUp();
    await storage.put(KEY, Buffer.from('one'));
    await storage.put('shop/gone', Buffer.from('one'));
    await storage.remove('shop/gone');
    writeFileSync(join(folder, 'incoming', 'half'), 'o');
    expect(await (await openStorage(folder)).keys()).toEqual([KEY]);
    expect(readdirSync(join(folder, 'incoming'))).toEqual([]);
  });
});

test('the server gives the exact bytes of an artifact, and nothing else', async () => {
  const { folder, storage } = await setUp();
  const tarball = packTarball(new Map([['a.yaml', 'a: 1\n']]));
  const { path } = await storage.put(KEY, tarball);
  writeFileSync(join(folder, 'incoming', 'half'), 'o');
  const url = await serve(artifactApp(storage));

  const response = await fetch(`${url}/${path}`);
  expect(Buffer.from(await response.arrayBuffer())).toEqual(tarball);
  expect(response.headers.get('content-encoding')).toBeNull();
  expect((await fetch(`${url}/${path}`, { method: 'DELETE' })).status).toBe(405);
  const others = ['', `externalartifact/${KEY}/`, 'incoming/half', `${path}/`, path.replace('orders', 'other'), '%zz'];
  for (const other of [...others, `externalartifact/${KEY}/..%2f..%2f..%2fincoming%2fhalf`]) {
    const refused = await fetch(`${url}/${other}`);
    expect([other, refused.status, await refused.text()]).toEqual([other, 404, 'Not Found']);
  }
});

test("a folder's stamp follows a ConfigMap volume's swap of links", async () => {
  const folder = scratchFolder();
  const prepare = (version, text) => {
    mkdirSync(join(folder, version));
    writeFileSync(join(folder, version, 'config.yaml'), text);
    symlinkSync(version, join(folder, '..next'));
  };
  const swap = () => renameSync(join(folder, '..next'), join(folder, '..data'));
  prepare('..1', 'a: 1');
  swap();
  symlinkSync('..data/config.yaml', join(folder, 'config.yaml'));
  const before = stampOf([folder]).digest;
  prepare('..2', 'a: 2');
  expect(stampOf([folder]).digest).toBe(before);
  swap();
  expect(stampOf([folder]).digest).not.toBe(before);
});
