import { posix } from 'node:path';
import { listAt, stringAt } from '../../kube/json.ts';
import type { Problem } from '../../report/finding.ts';
import { quoteValue } from '../../report/wording.ts';
import { type Document, textAt } from '../document.ts';
import type { RemoteFiles, Remotes } from '../remote.ts';
import type { FileTree } from '../tree.ts';

interface Dependent {
  readonly tree: FileTree;
  readonly path: string;
  /** `Chart.lock`. */
  readonly lock?: Document;
}

const VENDOR = 'run "helm dependency build" and commit charts/';

/** As `helm dependency build` does, this takes the lock's version for a range. */
function versionOf(dependency: Document, lock: Document | undefined): string | undefined {
  const wanted = textAt(dependency, ['version']) || undefined;
  const locked = listAt(lock?.value, 'dependencies').find((it) =>
    ['name', 'repository'].every((key) => stringAt(it, key) === stringAt(dependency.value, key)),
  );
  return /^v?\d+\.\d+\.\d+\S*$/.test(wanted ?? '') ? wanted : (stringAt(locked, 'version') ?? wanted);
}

function local(repository: string, { tree, path }: Dependent): RemoteFiles | Problem {
  const target = repository.slice('file://'.length);
  const entry = tree.entry(posix.isAbsolute(target) ? target : posix.join(path, target));
  if (entry.type === 'folder') return { tree, path: entry.real };
  const isOutside = entry.type === 'outside';
  return {
    rule: isOutside ? 'input.outside-root' : 'input.invalid',
    message: `${quoteValue(repository)} ${isOutside ? 'leads outside the root' : 'is not a folder'}.`,
    remedy: "Name a chart of this repository, by a path that starts at this chart's folder.",
  };
}

/** A dependency that `charts/` does not hold. */
export async function findDependency(
  dependency: Document,
  chart: Dependent,
  remotes: Remotes,
): Promise<RemoteFiles | Problem> {
  const [name = '', url = ''] = ['name', 'repository'].map((key) => stringAt(dependency.value, key));
  if (url.startsWith('file://')) return local(url, chart);
  if (/^(?:https?|oci):\/\//.test(url)) {
    return remotes.get({ type: 'chart', url, name, version: versionOf(dependency, chart.lock) });
  }
  const why = url === '' ? 'names no repository' : 'its repository is no http://, https://, oci:// or file:// URL';
  return {
    rule: url === '' ? 'input.invalid' : 'input.unsupported',
    message: `The dependency ${quoteValue(name)} is not in charts/, and ${why}.`,
    remedy: `Give its repository's URL, or ${VENDOR}.`,
  };
}
