import { posix } from 'node:path';
import { scalarText, valueAt } from '../kube/json.ts';
import type { Problem } from '../report/finding.ts';
import { listed } from '../report/wording.ts';
import { labelledFolder } from '../source/git/checkout.ts';
import { repositoryKey, withoutCredentials } from '../source/git/url.ts';
import type { ChartRef, RemoteFiles, RemoteOptions, RemoteRef } from '../source/remote.ts';
import type { FileTree } from '../source/tree.ts';
import { readYaml } from './read-yaml.ts';
import { chooseVersion, isVersion } from './versions.ts';

export interface CheckedOut extends RemoteFiles {
  readonly version?: string;
}

function versionIn(tree: FileTree, folder: string): string | undefined {
  const path = posix.join(folder, 'Chart.yaml');
  return tree.entry(path).type === 'file' ? scalarText(valueAt(readYaml(tree.read(path)), 'version')) : undefined;
}

/** The path of each version of a chart in a folder. */
function chartsIn(tree: FileTree, name: string): Map<string, string> {
  const charts = new Map<string, string>();
  for (const file of tree.list('.')) {
    const version = file.startsWith(`${name}-`) && file.endsWith('.tgz') ? file.slice(name.length + 1, -4) : '';
    if (isVersion(version) && tree.entry(file).type === 'file') charts.set(version, file);
  }
  const unpacked = versionIn(tree, name);
  if (unpacked !== undefined) charts.set(unpacked, name);
  return charts;
}

function chartIn(tree: FileTree, ref: ChartRef): CheckedOut | Problem {
  const charts = chartsIn(tree, ref.name);
  const version = chooseVersion([...charts.keys()], ref.version);
  const path = version === undefined ? undefined : charts.get(version);
  if (path !== undefined) return { tree, path, version };
  const others = charts.size > 0 ? ` It has ${listed([...charts.keys()])}.` : '';
  return {
    rule: 'input.unsupported',
    message: `${tree.display('.')}, which --repo gives for ${withoutCredentials(ref.url)}, has no chart ${[ref.name, ref.version].join(' ').trim()}.${others}`,
    remedy: `Put that version there, as ${ref.name}/ or ${ref.name}-VERSION.tgz, or pass --fetch.`,
  };
}

/** What `--repo` gives for a source, if it names its URL. For a file, it names a URL above it. */
export function fromCheckouts(
  ref: RemoteRef,
  checkouts: RemoteOptions['checkouts'] = [],
): CheckedOut | Problem | undefined {
  const wanted = repositoryKey(ref.url);
  for (const [url, folder] of checkouts.toReversed()) {
    const key = repositoryKey(url);
    if (ref.type === 'file' && wanted.startsWith(`${key}/`)) {
      const tree = labelledFolder(folder);
      const depth = wanted.slice(key.length).split('/').length - 1;
      const path = ref.url
        .replace(/[?#].*/s, '')
        .split('/')
        .slice(-depth)
        .join('/');
      if (tree.entry(path).type === 'file') return { tree, path };
    } else if (key === wanted && ref.type !== 'file') {
      const tree = labelledFolder(folder);
      return ref.type === 'chart' ? chartIn(tree, ref) : { tree, path: '.' };
    }
  }
  return undefined;
}
