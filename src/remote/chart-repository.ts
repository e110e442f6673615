import { type Json, listAt, objectAt, stringAt } from '../kube/json.ts';
import { closestWord } from '../report/wording.ts';
import type { ChartRef } from '../source/remote.ts';
import { shownUrl } from './address.ts';
import { digestOf } from './cache.ts';
import { repositoryLogin } from './credentials.ts';
import { DOWNLOAD_LIMITS, type Download, type Located, requireVersion, Unavailable, wrongDigest } from './download.ts';
import { bodyOf, nextAddress, send } from './http.ts';
import { readYaml } from './read-yaml.ts';
import { isExact } from './versions.ts';

const LOGIN_COMMAND = 'helm repo add NAME URL --username USER';

async function readIndex(folder: URL, download: Download): Promise<{ from: URL; charts: Json }> {
  const url = new URL(`index.yaml${folder.search}`, folder);
  const response = await send({ url, login: repositoryLogin(folder), maxBytes: DOWNLOAD_LIMITS.indexBytes }, download);
  const charts = objectAt(readYaml(bodyOf(response, LOGIN_COMMAND)), 'entries');
  if (charts) return { from: response.url, charts };
  const remedy = "Use the URL of the folder that holds the repository's index.yaml.";
  throw new Unavailable(`${shownUrl(url)} is not the index of a chart repository`, remedy);
}

function noSuchChart(name: string, charts: Json): Unavailable {
  const meant = closestWord(name, Object.keys(objectAt(charts) ?? {}));
  return new Unavailable('the repository has no such chart', meant ? `Write ${meant}.` : 'Correct its name or URL.');
}

/** A chart in a repository that is served over HTTP. */
export async function locateChart(ref: ChartRef, address: URL, download: Download): Promise<Located> {
  const folder = new URL(address);
  folder.pathname = folder.pathname.replace(/\/*$/, '/');
  const { from, charts } = await download.once(folder.href, () => readIndex(folder, download));
  download.admit(from);
  const releases = listAt(charts, ref.name).filter((it) => stringAt(it, 'urls', 0));
  if (releases.length === 0) throw noSuchChart(ref.name, charts);
  const versions = releases.map((it) => stringAt(it, 'version') ?? '');
  const version = requireVersion(versions, ref.version);
  const release = releases[versions.indexOf(version)];
  const stated = stringAt(release, 'digest')?.toLowerCase();
  const digest = ref.digest ?? (stated ? stated.replace(/^(?:sha256:)?/, 'sha256:') : undefined);
  return {
    version,
    digest,
    pinned: isExact(ref.version) || ref.digest !== undefined,
    exact: { ...ref, version },
    async store() {
      const url = nextAddress(stringAt(release, 'urls', 0) ?? '', folder);
      download.admit(url);
      const request = { url, login: repositoryLogin(folder), loginFor: folder, maxBytes: DOWNLOAD_LIMITS.fileBytes };
      const bytes = bodyOf(await send(request, download), LOGIN_COMMAND);
      if (digest && digestOf(bytes) !== digest) throw wrongDigest(digest);
      // Without a digest, a proxy's sign-in page would stay in the cache as this version.
      if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) throw new Error(`${shownUrl(url)} is not a chart's archive`);
      return download.cache.addFile('chart', bytes);
    },
  };
}
