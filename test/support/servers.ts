import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');
export const basic = (user, password) => `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;

/** An HTTP server on loopback that lasts as long as the test. `routes` maps a path to a body or a handler. */
export async function serve(routes = {}, tls = undefined) {
  const requests = [];
  const server = (tls ? createTlsServer : createServer)(tls ?? {}, (request, response) => {
    requests.push({ path: request.url, authorization: request.headers.authorization });
    const route = routes[request.url.split('?')[0]] ?? routes['*'];
    if (typeof route === 'function') route(request, response);
    else response.writeHead(route === undefined ? 404 : 200).end(route);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = () => server.close().closeAllConnections();
  onTestFinished(stop);
  return { url: `http${tls ? 's' : ''}://127.0.0.1:${server.address().port}`, routes, requests, stop };
}

export const answer = (status, headers) => (_, response) => response.writeHead(status, headers).end();

/** The routes of a chart repository at `folder`. `archives` maps a version of the chart `web` to its bytes. */
export function chartRoutes(archives, folder = '') {
  const releases = Object.entries(archives);
  const web = releases.map(([version, bytes]) => ({ version, urls: [`web-${version}.tgz`], digest: sha256(bytes) }));
  return {
    [`${folder}/index.yaml`]: JSON.stringify({ apiVersion: 'v1', entries: { web } }),
    ...Object.fromEntries(releases.map(([version, bytes]) => [`${folder}/web-${version}.tgz`, bytes])),
  };
}

/** The same routes, for those who send this `authorization`. */
export function behindLogin(routes, authorization) {
  const guard = (route) => (request, response) => {
    if (request.headers.authorization !== authorization)
      answer(401, { 'www-authenticate': 'Basic realm="test"' })(request, response);
    else if (typeof route === 'function') route(request, response);
    else response.end(route);
  };
  return Object.fromEntries(Object.entries(routes).map(([path, route]) => [path, guard(route)]));
}

/** Git's own server program, for the repositories in `folder`. */
export function gitRoutes(folder) {
  async function backend(request, response) {
    const [path, query = ''] = request.url.split('?');
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: folder,
      GIT_HTTP_EXPORT_ALL: '1',
      GIT_PROTOCOL: request.headers['git-protocol'],
      REQUEST_METHOD: request.method,
      PATH_INFO: path,
      QUERY_STRING: query,
      CONTENT_TYPE: request.headers['content-type'],
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
    };
    const child = spawn('git', ['http-backend'], { env, stdio: ['pipe', 'pipe', 'ignore'] });
    request.pipe(child.stdin.on('error', () => {}));
    const output = await buffer(child.stdout);
    const end = output.indexOf('\r\n\r\n');
    const lines = output.subarray(0, end).toString().split('\r\n');
    const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
    response.writeHead(Number.parseInt(Status, 10), headers).end(output.subarray(end + 4));
  }
  return { '*': backend };
}
