import type { RemoteRef } from '../remote.ts';

/** What a URL may name: a file, or the folder `path` of a repository. */
export interface RemoteTarget {
  readonly ref: RemoteRef;
  readonly path: string;
}

const WITH_SCHEME = /^((?:https?|ssh):\/\/[^/]+\/)(.+)$/is;
const LIKE_SCP = /^([a-z][a-z\d-]*@[^/:]+[/:])(.+)$/is;
const ON_GITHUB = /^github\.com[/:]/i;
/** The ways to mark where the repository's name ends, in kustomize's order. */
const MARKED = [/^(.*?_git\/[^/]*)\/?(.*)$/s, /^(.+?)\/\/(.*)$/s, /^(.+?\.git)(?:\/(.*))?$/s];
const UNMARKED = /^([^/]+\/[^/]+)\/?(.*)$/s;
const MANIFEST = /\.(?:ya?ml|json)$/i;

/** What kustomize would take for a URL or a Git repository. */
export function isRemote(text: string): boolean {
  return /^(?:[a-z][a-z\d+.-]*:\/\/|https?:|git::|github\.com[/:]|[a-z][a-z\d-]*@)/i.test(text);
}

/**
 * What a URL may name, the likeliest first. Kustomize downloads it, and clones if that gives no objects. Here its
 * form decides the order, since a source may be at hand without a server to ask.
 */
export function remoteTargets(text: string, mayBeFolder: boolean): RemoteTarget[] {
  const file: RemoteTarget[] = /^https?:\/\//i.test(text) ? [{ ref: { type: 'file', url: text }, path: '.' }] : [];
  const [address = '', ...query] = text.replace(/^git::/i, '').split('?');
  const url = address.replace(ON_GITHUB, 'https://github.com/');
  const [, host, rest = ''] = WITH_SCHEME.exec(url) ?? LIKE_SCP.exec(url) ?? [];
  const marked = MARKED.map((pattern) => pattern.exec(rest)).find(Boolean);
  const [, repository, path] = marked ?? UNMARKED.exec(rest) ?? [];
  if (!mayBeFolder || !repository || (MANIFEST.test(rest) && file.length > 0)) return file;
  const parameters = new URLSearchParams(query.join('?'));
  const revision = parameters.get('ref') || parameters.get('version') || undefined;
  return [{ ref: { type: 'git', url: host + repository, revision }, path: path || '.' }, ...(marked ? [] : file)];
}
