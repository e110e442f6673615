import { type Json, listAt, stringAt } from '../kube/json.ts';
import { systemCodeOf } from '../report/errors.ts';
import type { ChartRef } from '../source/remote.ts';
import { isLoopback, isUnder } from './address.ts';
import { digestOf } from './cache.ts';
import { registryLogin } from './credentials.ts';
import { DOWNLOAD_LIMITS, type Download, type Located, requireVersion, Unavailable, wrongDigest } from './download.ts';
import { bodyOf, type HttpRequest, type HttpResponse, nextAddress, send } from './http.ts';
import { readYaml } from './read-yaml.ts';
import { isExact } from './versions.ts';

const MANIFEST_TYPES =
  'application/vnd.oci.image.manifest.v1+json, application/vnd.docker.distribution.manifest.v2+json';
const CHART_LAYERS = ['application/vnd.cncf.helm.chart.content.v1.tar+gzip', 'application/tar+gzip'];
const DIGEST = /^sha256:[\da-f]{64}$/;
const TAG = /^\w[\w.-]{0,127}$/;
const MOST_PAGES = 200;

/** One repository of a registry, as the OCI distribution specification has it. */
class Repository {
  readonly #address: URL;
  readonly #download: Download;
  #base: URL;
  #authorization: string | undefined;

  constructor(address: URL, download: Download) {
    this.#address = address;
    this.#download = download;
    const host = address.host === 'docker.io' ? 'registry-1.docker.io' : address.host;
    this.#base = new URL(`https://${host}/v2${address.pathname}/`);
  }

  bodyOf(response: HttpResponse): Buffer {
    return bodyOf(response, `helm registry login ${this.#address.host}`);
  }

  async #authorise(challenge: string): Promise<string | undefined> {
    const { authorization, refreshToken } = await registryLogin(this.#address.host, this.#download.signal);
    if (!/^bearer /i.test(challenge)) return authorization;
    const parameter = (name: string): string => new RegExp(`\\b${name}="([^"]*)"`).exec(challenge)?.[1] ?? '';
    const url = nextAddress(parameter('realm'), this.#base);
    if (url.origin !== this.#base.origin) this.#download.admit(url);
    const query = { service: parameter('service'), scope: `repository:${this.#address.pathname.slice(1)}:pull` };
    const grant = refreshToken && { grant_type: 'refresh_token', refresh_token: refreshToken, client_id: 'presync' };
    if (!grant) for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
    const asking = grant ? { form: new URLSearchParams({ ...query, ...grant }) } : { login: { authorization } };
    const response = await send({ url, maxBytes: DOWNLOAD_LIMITS.answerBytes, ...asking }, this.#download);
    const answer = readYaml(this.bodyOf(response));
    return `Bearer ${stringAt(answer, 'token') || stringAt(answer, 'access_token')}`;
  }

  async #send(path: string, options: Partial<HttpRequest>): Promise<HttpResponse> {
    const url = new URL(path, this.#base);
    const isOwn = (next: URL): boolean => isUnder(this.#base, next);
    const login = { authorization: this.#authorization };
    try {
      return await send({ url, login, isOwn, maxBytes: DOWNLOAD_LIMITS.answerBytes, ...options }, this.#download);
    } catch (error) {
      // As for Docker, a registry on this machine need not have TLS.
      const lacksTls = url.protocol === 'https:' && /^(?:ERR_SSL_|EPROTO)/.test(systemCodeOf(error) ?? '');
      if (!lacksTls || !isLoopback(url)) throw error;
      this.#base = new URL(this.#base.href.replace('https:', 'http:'));
      return this.#send(path, options);
    }
  }

  async get(path: string, options: Partial<HttpRequest> = {}): Promise<HttpResponse> {
    const response = await this.#send(path, options);
    if (response.status !== 401 || response.url.origin !== this.#base.origin) return response;
    this.#authorization = await this.#authorise(response.header('www-authenticate') ?? '');
    return this.#authorization ? this.#send(path, options) : response;
  }

  /** A tag has `_` where a version has `+`. */
  manifest(reference: string): Promise<HttpResponse> {
    return this.get(`manifests/${encodeURI(reference.replaceAll('+', '_'))}`, { accept: MANIFEST_TYPES });
  }

  async versions(): Promise<string[]> {
    const tags: Json[] = [];
    let query: string | undefined = '';
    for (let page = 0; query !== undefined; page++) {
      if (page === MOST_PAGES) throw new Unavailable('it has too many tags to choose from', 'Name an exact version.');
      const response = await this.get(`tags/list${query}`);
      for (const tag of listAt(readYaml(this.bodyOf(response)), 'tags')) tags.push(tag);
      query = /<[^?>]*(\?[^>]*)>;\s*rel="?next/.exec(response.header('link') ?? '')?.[1];
    }
    return tags.flatMap((tag) => (typeof tag === 'string' && TAG.test(tag) ? tag.replace(/(?<=\d)_/, '+') : []));
  }

  /** Its digest is checked, so it may come from anywhere on the registry's own server. */
  async blob(digest: string): Promise<Buffer> {
    const isOwn = (next: URL): boolean => next.origin === this.#base.origin;
    const bytes = this.bodyOf(await this.get(`blobs/${digest}`, { isOwn, maxBytes: DOWNLOAD_LIMITS.fileBytes }));
    if (digestOf(bytes) !== digest) throw wrongDigest(digest);
    return bytes;
  }
}

async function findManifest(repository: Repository, ref: ChartRef): Promise<[version: string | undefined, Buffer]> {
  if (ref.digest !== undefined) {
    if (!DIGEST.test(ref.digest)) throw new Unavailable('its digest is malformed', 'Write sha256: and 64 hex digits.');
    const bytes = repository.bodyOf(await repository.manifest(ref.digest));
    if (digestOf(bytes) !== ref.digest) throw wrongDigest(ref.digest);
    return [undefined, bytes];
  }
  if (ref.version && TAG.test(ref.version.replace('+', '_'))) {
    const response = await repository.manifest(ref.version);
    if (response.status !== 404) return [ref.version, repository.bodyOf(response)];
  }
  const version = requireVersion(await repository.versions(), ref.version);
  return [version, repository.bodyOf(await repository.manifest(version))];
}

/** A chart in an OCI registry. Its digest is its manifest's. */
export async function locateInRegistry(ref: ChartRef, address: URL, download: Download): Promise<Located> {
  const repository = new Repository(address, download);
  const [tag, bytes] = await findManifest(repository, ref);
  const [manifest, digest] = [readYaml(bytes), digestOf(bytes)];
  const layer = listAt(manifest, 'layers').find((it) => CHART_LAYERS.includes(stringAt(it, 'mediaType') ?? ''));
  const archive = stringAt(layer, 'digest') ?? '';
  if (!DIGEST.test(archive)) throw new Unavailable('it is not a Helm chart', 'Name an artifact that "helm push" made.');
  const version = tag ?? stringAt(manifest, 'annotations', 'org.opencontainers.image.version');
  return {
    version,
    digest,
    pinned: isExact(ref.version) || ref.digest !== undefined,
    exact: isExact(tag) ? { ...ref, version } : { ...ref, version: undefined, digest },
    store: async () => ({ ...(await download.cache.addFile('chart', await repository.blob(archive))), digest }),
  };
}
