import { Agent, type Dispatcher, EnvHttpProxyAgent, request } from 'undici';
import { TOOL_VERSION } from '../report/report.ts';
import { isLoopback, parseAddress, shownUrl } from './address.ts';
import type { RepositoryLogin } from './credentials.ts';
import { type Download, tooLarge, Unavailable } from './download.ts';

export interface HttpRequest {
  readonly url: URL;
  readonly maxBytes: number;
  /** For the origin of `url`, unless `loginFor` names another. */
  readonly login?: RepositoryLogin;
  readonly loginFor?: URL;
  readonly accept?: string;
  /** Makes it a POST, which follows no redirect. */
  readonly form?: URLSearchParams;
  /** Addresses that a redirect may lead to without further leave. */
  readonly isOwn?: (url: URL) => boolean;
}

export interface HttpResponse {
  /** After redirects. */
  readonly url: URL;
  readonly status: number;
  readonly header: (name: string) => string | undefined;
  /** Empty unless the status is 200. */
  readonly body: Buffer;
}

const REDIRECTS = [301, 302, 303, 307, 308];
const MOST_REDIRECTS = 10;

async function readBody(response: Dispatcher.ResponseData, maxBytes: number, download: Download): Promise<Buffer> {
  if (Number(response.headers['content-length']) > maxBytes) throw tooLarge(maxBytes);
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response.body as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > maxBytes) throw tooLarge(maxBytes);
    chunks.push(chunk);
    download.onProgress(size);
  }
  return Buffer.concat(chunks);
}

async function sendOnce(url: URL, wanted: HttpRequest, download: Download): Promise<HttpResponse> {
  const { accept, form, loginFor = wanted.url } = wanted;
  const isHome = url.origin === loginFor.origin;
  const authorization = isHome || wanted.login?.everywhere ? wanted.login?.authorization : undefined;
  const tls = isHome ? wanted.login?.tls : undefined;
  // As in Helm, no proxy stands between us and this machine.
  const dispatcher = isLoopback(url)
    ? new Agent({ connect: tls })
    : new EnvHttpProxyAgent({ connect: tls, requestTls: tls });
  try {
    const response = await request(url, {
      dispatcher,
      signal: download.signal,
      method: form ? 'POST' : 'GET',
      body: form?.toString(),
      headers: {
        'user-agent': `presync/${TOOL_VERSION}`,
        'content-type': form && 'application/x-www-form-urlencoded',
        accept,
        authorization,
      },
    });
    // Closing the connection fails a body that was not read to its end.
    response.body.on('error', () => {});
    const { statusCode: status, headers } = response;
    const body = status === 200 ? await readBody(response, wanted.maxBytes, download) : Buffer.alloc(0);
    return { url, status, body, header: (name) => [headers[name]].flat()[0] };
  } finally {
    await dispatcher.destroy();
  }
}

/** An address that a server has named, which must be no less private than the one that it came from. */
export function nextAddress(named: string, from: URL): URL {
  const url = parseAddress(URL.parse(named, from.href)?.href ?? '');
  if (url && (url.protocol === 'https:' || (url.protocol === 'http:' && from.protocol === 'http:'))) return url;
  throw new Unavailable(
    `${shownUrl(from)} leads to ${shownUrl(named)}, which is not an HTTPS address`,
    'Use a server that keeps to HTTPS, or copy the files into the repository.',
  );
}

/** Follows the redirects that are allowed. */
export async function send(wanted: HttpRequest, download: Download): Promise<HttpResponse> {
  let url = wanted.url;
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const response = await sendOnce(url, wanted, download);
    const location = response.header('location');
    if (!REDIRECTS.includes(response.status) || location === undefined || wanted.form) return response;
    url = nextAddress(location, url);
    if (!wanted.isOwn?.(url)) download.admit(url);
  }
  throw new Error(`it redirects more than ${MOST_REDIRECTS} times`);
}

/** `loginCommand` is what gives the operator's credentials to Helm. A fault that may pass is no `Unavailable`. */
export function bodyOf({ url, status, body }: HttpResponse, loginCommand: string): Buffer {
  if (status === 200) return body;
  const answer = `${shownUrl(url)} answers ${status}`;
  if (status >= 500 || [407, 408, 429].includes(status)) throw new Error(answer);
  if (status !== 401 && status !== 403) throw new Unavailable(answer, 'Correct its URL, name or version.');
  throw new Unavailable(
    `${answer}, so it needs other credentials or does not exist`,
    `Check its URL and name. If it is private, run "${loginCommand}" where presync runs; credentials in the repository are not used.`,
  );
}
