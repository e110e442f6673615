import { withoutCredentials } from '../source/git/url.ts';
import type { RemoteRef } from '../source/remote.ts';

const SCHEMES = {
  chart: ['https:', 'http:', 'oci:'],
  git: ['https:', 'http:', 'ssh:', 'git:'],
  file: ['https:', 'http:'],
} as const;
const DEFAULT_PORTS: Readonly<Record<string, string>> = { 'oci:': '443', 'ssh:': '22', 'git:': '9418' };
const SCP_FORM = /^((?:[\w.-]+@)?[\w.-]+):(?!\/\/)\/?(.*)$/s;
/** Nothing that ssh could take for an option. */
const HOST = /^(?:\w[\w.-]*|\[[\da-f:]+\])$/i;

/** `git@host:path` is `ssh://git@host/path`. */
export function parseAddress(text: string): URL | undefined {
  const url = URL.parse(text.trim().replace(SCP_FORM, 'ssh://$1/$2'));
  if (!url || !HOST.test(url.hostname)) return undefined;
  // Credentials are the operator's alone. The user of an SSH address is none.
  url.password = '';
  if (url.protocol !== 'ssh:' || !/^\w[\w.-]*$/.test(url.username)) url.username = '';
  url.hash = '';
  return url;
}

export function isScpForm(text: string): boolean {
  return SCP_FORM.test(text.trim());
}

/** Where a source is, if it is of a kind that can be downloaded. For a chart in a registry, its name is a part of that. */
export function addressOf(ref: RemoteRef): URL | undefined {
  // Argo CD writes a registry without a scheme.
  const text =
    ref.type === 'chart' && /^[\w-]+[.:][^@]*$/.test(ref.url) && !ref.url.includes('://')
      ? `oci://${ref.url}`
      : ref.url;
  const url = parseAddress(
    ref.type === 'chart' && text.startsWith('oci:') ? `${text.replace(/\/+$/, '')}/${ref.name}` : text,
  );
  return url && SCHEMES[ref.type].some((scheme) => scheme === url.protocol) ? url : undefined;
}

/** `URL.origin` is "null" for all but a few schemes. */
export function originOf({ protocol, hostname, port }: URL): string {
  return `${protocol}//${hostname.toLowerCase()}${port && port !== DEFAULT_PORTS[protocol] ? `:${port}` : ''}`;
}

function segmentsOf({ pathname }: URL): string[] {
  return pathname
    .replace(/\.git\/*$/, '')
    .split('/')
    .filter(Boolean);
}

/** Some servers decode `..%2f` or drop the rest of `..;x` before they look a path up. */
function mayClimb({ pathname }: URL): boolean {
  return /(?:[/\\]|%2f|%5c)(?:\.|%2e){2}(?:[/\\;%]|$)|%25(?:2[ef5]|5c)/i.test(pathname);
}

/** Whether `url` is `folder` or lies under it, by origin and whole path segments. */
export function isUnder(folder: URL, url: URL): boolean {
  const segments = segmentsOf(url);
  return (
    originOf(folder) === originOf(url) &&
    !mayClimb(url) &&
    segmentsOf(folder).every((segment, index) => segment === segments[index])
  );
}

export function isLoopback({ hostname }: URL): boolean {
  return /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostname);
}

/** Without credentials, and without a query, which can hold a token. */
export function shownUrl(url: string | URL): string {
  return withoutCredentials(String(url))
    .replace(/^(\w+:\/\/)[^/]*:[^/]*@/, '$1')
    .replace(/[?#].*/s, '');
}

/** `the chart web 1.2.0 of https://charts.example.com`. */
export function describeSource(ref: RemoteRef): string {
  const url = shownUrl(ref.url);
  if (ref.type === 'file') return `the file ${url}`;
  if (ref.type === 'chart') return `the chart ${[ref.name, ref.version || ref.digest].join(' ').trim()} of ${url}`;
  const revision = ref.version || ref.revision;
  return `the repository ${url}${revision ? ` at ${revision}` : ''}`;
}
