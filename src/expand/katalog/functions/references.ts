import { characters, type FunctionTable, fixed, type Parameter } from '../../../template/signature.ts';
import { trimEnds } from '../../../template/strings.ts';
import { slugify } from './strings.ts';

// Domains, Git repositories and images.

interface ImageReference {
  /** Empty for Docker Hub. */
  readonly registry: string;
  readonly repository: string;
  readonly tag?: string;
  readonly digest?: string;
}

const SHORT_COMMIT = 7;

const trimmed: Parameter<string> = (value, spend) => characters(value, spend).trim();

const domain: Parameter<string> = (value, spend) =>
  typeof value === 'string' ? trimmed(value, spend).replace(/^https?:\/\/|\/$/g, '') : '';

/** The host, if there is one, and then each step of the path. */
const repository: Parameter<string[]> = (value, spend) =>
  trimmed(value, spend)
    .replace(/^[\w.-]+@([^:/]+):/, '$1/')
    .replace(/^[a-z]+:\/\/(?:[^/@]+@)?|(?:\.git)?\/?$/g, '')
    .split('/');

function cutAt(text: string, index: number): [before: string, after?: string] {
  return index < 0 ? [text] : [text.slice(0, index), text.slice(index + 1)];
}

export function parseImage(reference: string): ImageReference {
  const [tagged, digest] = cutAt(reference, reference.indexOf('@'));
  const [name, tag] = cutAt(tagged, tagged.indexOf(':', tagged.lastIndexOf('/') + 1));
  const [first, rest] = cutAt(name, name.indexOf('/'));
  const hasRegistry = rest !== undefined && /[.:]|^localhost$/.test(first);
  return { registry: hasRegistry ? first : '', repository: hasRegistry ? rest : name, tag, digest };
}

function imageName(registry: string, path: string): string {
  return registry ? `${registry}/${path}` : path;
}

function untagged(reference: string): string {
  const image = parseImage(reference);
  return imageName(image.registry, image.repository);
}

function gitFunctions(): FunctionTable {
  return {
    repoSlug: fixed([repository], (steps) => slugify(steps.at(-1) ?? '')),
    repoName: fixed([repository], (steps) => steps.at(-1)),
    repoOrg: fixed([repository], (steps) => steps.at(-2) ?? ''),
    repoHost: fixed([repository], (steps) => steps[0]),
    repoSSHToHTTPS: fixed([trimmed], (url) => url.replace(/^git@([^:]*):(.*?)(?:\.git)?$/, 'https://$1/$2')),
    repoHTTPSToSSH: fixed([repository], ([host, ...path]) =>
      path.length > 0 ? `git@${host}:${path.join('/')}.git` : host,
    ),
    gitShortCommit: fixed([trimmed], (commit) => commit.slice(0, SHORT_COMMIT)),
    gitIsCommit: fixed([trimmed], (commit) => /^[\da-f]{7,}$/i.test(commit)),
    gitDefaultBranch: fixed([trimmed], (branch) => branch || 'main'),
    gitRefShort: fixed([trimmed], (ref) => ref.replace(/^refs\/(?:heads\/|tags\/|pull\/([^/]*).*)/, '$1')),
  };
}

function imageFunctions(): FunctionTable {
  return {
    dockerRegistry: fixed([trimmed], (image) => parseImage(image).registry),
    dockerRepo: fixed([trimmed], (image) => parseImage(image).repository),
    dockerName: fixed([trimmed], (image) => parseImage(image).repository.split('/').at(-1)),
    dockerTag: fixed([trimmed], (image) => (image.includes('@') ? '' : (parseImage(image).tag ?? 'latest'))),
    dockerNoTag: fixed([trimmed], untagged),
    dockerWithTag: fixed([trimmed, characters], (image, tag) => (tag ? `${untagged(image)}:${tag}` : image)),
    dockerWithDigest: fixed([characters, trimmed], (image, digest) =>
      digest ? `${image.split('@', 1)[0]}@${digest}` : image,
    ),
    dockerCommitTag: fixed([trimmed, trimmed, trimmed], (registry, path, commit) => {
      const name = imageName(registry.replace(/\/$/, ''), trimEnds(path, '/'));
      return `${name}:${commit.slice(0, SHORT_COMMIT) || 'unknown'}`;
    }),
    dockerHasDigest: fixed([trimmed], (digest) => digest.startsWith('sha256:')),
  };
}

export function referenceFunctions(): FunctionTable {
  const saysTrue = fixed([trimmed], (flag) => String(flag.toLowerCase() === 'true'));
  return {
    domainHost: fixed([domain], (host) => host),
    domainBare: fixed([domain], (host) => host.replace(/^www\./, '')),
    ...gitFunctions(),
    ...imageFunctions(),
    gitChanged: saysTrue,
    dockerBuildSucceeded: saysTrue,
  };
}
