import { fail } from '../trouble.ts';
import { Opaque, type Value } from '../values.ts';
import type { Functions } from './functions.ts';

/** Go's reading of a URL, which is not the browser's: it changes no host, port or path. */
const PARTS = /^(?:(?<scheme>[a-z][a-z\d+.-]*):(?:\/\/(?<authority>[^/?]*))?)?(?<path>[^?]*)(?:\?(?<query>.*))?$/is;
const USER = /^[\w.:~!$&'()*+,;=%@-]*$/;
const HOST = /^(?:[\w.~!$&'()*+,;=:[\]<>"\u0080-\uffff-]|%(?:25|[89a-f][\da-f]))*$/i;
const HOST_AND_PORT = /^(?:\[(?<literal>.*)\]|(?!\[)(?<name>.*(?=:)|.*))(?::(?<port>\d*))?$/s;
const BAD_ESCAPE = /%(?![\da-f]{2})/i;
const ESCAPED_PATH = /^[\w.~!$&'()*+,;=:@/[\]%-]*$/;

type Url = Opaque<string>;

interface UrlParts {
  readonly scheme: string;
  readonly host: string;
  readonly path: string;
  readonly query: string;
  readonly user: string;
}

function split(text: string): UrlParts {
  const { scheme = '', authority = '', path = '', query = '' } = PARTS.exec(text)?.groups ?? {};
  const at = authority.lastIndexOf('@');
  return { scheme: scheme.toLowerCase(), user: authority.slice(0, at + 1), host: authority.slice(at + 1), path, query };
}

/** An absolute URL or an absolute path, as in an HTTP request. */
export function isUrl(text: string): boolean {
  const { scheme, user, host, path } = split(text);
  if (text === '' || /[^ -~\u0080-\uffff]/.test(text)) return false;
  if (path !== '' && !path.startsWith('/')) return scheme !== '' || text === '*';
  const hasPort = host.startsWith('[')
    ? /\](?::\d*)?$/.test(host)
    : /^\d*$/.test(host.slice(host.lastIndexOf(':') + 1)) || !host.includes(':');
  return (
    (scheme !== '' || path !== '') && USER.test(user) && HOST.test(host) && hasPort && !BAD_ESCAPE.test(user + path)
  );
}

function partsOf({ identity }: Url): UrlParts {
  const [text = ''] = identity.split('#');
  // Without a scheme, a request's path may start with two slashes. Go then reads a host there.
  return /^\/\/(?!\/)/.test(text) ? { ...split(`a:${text}`), scheme: '' } : split(text);
}

function decode(text: string): string {
  return text.replace(/(?:%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString());
}

function escapedPath({ path }: UrlParts): string {
  if (!path.startsWith('/')) return '';
  const escaped = (run: string): string => Buffer.from(run).toString('hex').toUpperCase().replace(/../g, '%$&');
  return ESCAPED_PATH.test(path) ? path : decode(path).replace(/[^\w.~$&+,/:;=@-]+/g, escaped);
}

function queryOf({ query }: UrlParts): Value {
  const values = new Map<string, string[]>();
  for (const pair of query.split('&').filter((it) => it !== '' && !it.includes(';') && !BAD_ESCAPE.test(it))) {
    const [key = '', ...rest] = pair.replaceAll('+', ' ').split('=').map(decode);
    const list = values.get(key) ?? [];
    list.push(rest.join('='));
    values.set(key, list);
  }
  return values;
}

export function urlFunctions(): Functions {
  const hostOf = (url: Url): Record<string, string | undefined> =>
    HOST_AND_PORT.exec(decode(partsOf(url).host))?.groups ?? {};
  const getters: Readonly<Record<string, (url: Url) => Value>> = {
    'getScheme(): string': (url) => partsOf(url).scheme,
    'getHost(): string': (url) => decode(partsOf(url).host),
    'getHostname(): string': (url) => hostOf(url).literal ?? hostOf(url).name ?? '',
    'getPort(): string': (url) => hostOf(url).port ?? '',
    'getEscapedPath(): string': (url) => escapedPath(partsOf(url)),
    'getQuery(): map<list<string>>': (url) => queryOf(partsOf(url)),
  };
  const methods = Object.entries(getters).map(
    ([signature, get]): Functions => ({
      [`URL.${signature}`](url: Url) {
        this.work(url.identity.length);
        return get(url);
      },
    }),
  );
  return Object.assign(
    {
      'isURL(string): bool': isUrl,
      'url(string): URL': (text: string) => (isUrl(text) ? new Opaque('URL', text) : fail('the text is not a URL')),
    },
    ...methods,
  );
}
