import { once } from 'node:events';
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest, type RequestOptions } from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { isObject, type Json, type JsonObject, stringAt } from '../kube/json.ts';
import { systemCodeOf } from '../report/errors.ts';
import { ClusterError, causeOf } from './cluster-error.ts';
import { type ClusterAccess, loadKubeConfig } from './kubeconfig.ts';

export interface ApiRequest {
  /** Default `GET`. */
  readonly method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** From the server's root, such as `/api/v1/pods`; see `resourcePath`. */
  readonly path: string;
  /** An `undefined` parameter is left out. */
  readonly query?: Readonly<Record<string, string | undefined>>;
  /** Sent as JSON. */
  readonly body?: Json;
  /** Default `application/json`, as is `accept`. */
  readonly contentType?: string;
  readonly accept?: string;
  /** Ends the request, or the stream that `open` returned. */
  readonly signal?: AbortSignal;
}

/** Both calls reject with a `ClusterError` unless the server answers 2xx in time. */
export interface Connection {
  readonly server: string;
  /** The name of the kubeconfig's context. */
  readonly context: string;
  /** The namespace of the kubeconfig's context, or of the pod. */
  readonly namespace: string | undefined;
  /** The time-out covers the whole answer. */
  request(request: ApiRequest): Promise<JsonObject>;
  /** For watches: the time-out ends with the headers, and the caller reads the body and handles its errors. */
  open(request: ApiRequest): Promise<IncomingMessage>;
}

export interface ConnectOptions {
  /** Where `KUBECONFIG` and `HOME` are read. */
  readonly env: NodeJS.ProcessEnv;
  /** For each request, retries included. Default 15 s. */
  readonly timeoutMs?: number;
  /** No request outlasts this moment, in milliseconds since the epoch. */
  readonly deadline?: number;
}

const DEFAULT_TIMEOUT_MS = 15_000;
const MOST_ATTEMPTS = 4;
const UNAUTHORIZED = 401;
const TOO_MANY_REQUESTS = 429;

function urlOf(server: string, { path, query = {} }: ApiRequest): URL {
  // Not `new URL(path, server)`: a proxy such as Rancher's puts a path in the server's URL.
  const url = new URL(server.replace(/\/+$/, '') + path);
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined) url.searchParams.set(name, value);
  }
  return url;
}

async function send(
  access: ClusterAccess,
  url: URL,
  request: ApiRequest,
  signal: AbortSignal,
): Promise<IncomingMessage> {
  const { config, identity } = access;
  const { method = 'GET', accept = 'application/json', contentType = 'application/json', body } = request;
  const payload = body === undefined ? undefined : Buffer.from(JSON.stringify(body));
  // Node gives a DELETE's body no length, so the server would take it for the start of the next request.
  const described = payload && { 'content-type': contentType, 'content-length': payload.length };
  const headers = { accept, 'user-agent': 'presync', ...described };
  const options: RequestOptions = { method, headers, signal };
  // For each request, because tokens rotate.
  await identity?.applyTo(options);
  const ofIdentity = { ...options.headers };
  await config.applyToHTTPSOptions(options);
  Object.assign(options.headers ?? {}, ofIdentity);
  // The client makes a new agent each time, which costs a TLS handshake. Node's own keeps connections, by credentials.
  if (!config.getCurrentCluster()?.proxyUrl) options.agent = undefined;
  const call = (url.protocol === 'http:' ? httpRequest : httpsRequest)(url, options);
  try {
    return await new Promise((resolve, reject) => {
      call.on('response', resolve).on('error', reject).end(payload);
    });
  } catch (error) {
    // The server closed a kept connection just as it was used again.
    const isStale = call.reusedSocket && systemCodeOf(error) === 'ECONNRESET';
    if (isStale && method === 'GET') return send(access, url, request, signal);
    throw error;
  }
}

function parseObject(body: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(body);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

async function refusal(url: URL, request: ApiRequest, response: IncomingMessage): Promise<ClusterError> {
  const body = parseObject(await text(response));
  const reason = stringAt(body, 'message') ?? response.statusMessage;
  // Callers take a 404 for "there is none", which only the API server can say; a proxy on the way cannot.
  const isFromServer = body?.kind === 'Status' || response.headers['audit-id'] !== undefined;
  const status = response.statusCode === 404 && !isFromServer ? undefined : response.statusCode;
  const call = `${request.method ?? 'GET'} ${request.path}`;
  return new ClusterError(`${url.origin} answered ${call} with ${response.statusCode}: ${reason}`, status);
}

async function succeed(
  access: ClusterAccess,
  url: URL,
  request: ApiRequest,
  signal: AbortSignal,
): Promise<IncomingMessage> {
  for (let attempt = 1; ; attempt++) {
    const response = await send(access, url, request, signal);
    const { statusCode = 0, headers } = response;
    if (statusCode >= 200 && statusCode < 300) return response;
    if (statusCode === UNAUTHORIZED) access.identity?.forget();
    const error = await refusal(url, request, response);
    if (statusCode !== TOO_MANY_REQUESTS || attempt === MOST_ATTEMPTS) throw error;
    await sleep(1000 * (Number(headers['retry-after']) || 1), undefined, { signal });
  }
}

async function withDeadline<T>(url: URL, ms: number, work: (expired: AbortSignal) => Promise<T>): Promise<T> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), ms);
  // A credential plugin that hangs heeds no signal, so the deadline also races the work.
  const expiry = once(deadline.signal, 'abort').then(() => Promise.reject(deadline.signal.reason));
  try {
    return await Promise.race([work(deadline.signal), expiry]);
  } catch (error) {
    if (error instanceof ClusterError) throw error;
    const cause = deadline.signal.aborted ? `no answer within ${ms / 1000} s` : causeOf(error);
    throw new ClusterError(`cannot reach the cluster at ${url.origin}: ${cause}`);
  } finally {
    clearTimeout(timer);
  }
}

/** Reads the configuration; nothing is sent before the first request. */
export async function connect(options: ConnectOptions): Promise<Connection> {
  const { env, timeoutMs = DEFAULT_TIMEOUT_MS, deadline = Infinity } = options;
  const access = await loadKubeConfig(env);
  const { config } = access;
  await access.identity?.logIn();
  const server = config.getCurrentCluster()?.server ?? '';

  function call<T>(request: ApiRequest, read: (response: IncomingMessage) => Promise<T>): Promise<T> {
    const url = urlOf(server, request);
    return withDeadline(url, Math.max(0, Math.min(timeoutMs, deadline - Date.now())), async (expired) => {
      const signal = request.signal ? AbortSignal.any([request.signal, expired]) : expired;
      return read(await succeed(access, url, request, signal));
    });
  }

  return {
    server,
    context: config.currentContext,
    namespace: config.getContextObject(config.currentContext)?.namespace,
    open: (request) => call(request, async (response) => response),
    request: (request) =>
      call(request, async (response) => {
        const body = parseObject(await text(response));
        if (body) return body;
        throw new ClusterError(`${server} is not a Kubernetes API server: its answer to ${request.path} is not JSON`);
      }),
  };
}
