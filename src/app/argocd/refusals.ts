import { listAt, type Path, stringAt } from '../../kube/json.ts';
import type { Finding } from '../../report/finding.ts';
import { quoteValue } from '../../report/wording.ts';
import { type Document, sourceOf } from '../../source/document.ts';
import type { FileTree } from '../../source/tree.ts';
import type { ArgoSource } from './application.ts';

// What the repo-server refuses before any tool runs.

/** Where a `helm` block names a file, with the name. */
export function helmFilesOf({ value }: Document): { at: Path; file: string }[] {
  const paths = [
    ...listAt(value, 'helm', 'valueFiles').map((_, index) => ['helm', 'valueFiles', index]),
    ...listAt(value, 'helm', 'fileParameters').map((_, index) => ['helm', 'fileParameters', index, 'path']),
  ];
  return paths.map((at) => ({ at, file: stringAt(value, ...at) ?? '' }));
}

/** Under `sources`, a leading `$` always names a ref, and never a variable. */
export function unknownRefs(source: ArgoSource, all: readonly ArgoSource[]): Finding[] {
  if (!source.at.includes('sources')) return [];
  return helmFilesOf(source.document).flatMap(({ at, file }): Finding[] => {
    const [, name] = /^\$([^/]*)/.exec(file) ?? [];
    const lender = all.find(({ ref }) => ref === name);
    if (name === undefined || (lender && !stringAt(lender.document.value, 'chart'))) return [];
    const why = lender ? 'the source with that ref is a chart' : 'no source has that ref';
    return [
      {
        rule: 'input.invalid',
        message: `Argo CD refuses ${quoteValue(file)}, as it starts with $${name} and ${why}.`,
        remedy: `Correct the name, or set "ref: ${name}" on the Git source that holds the file.`,
        source: sourceOf(source.document, at),
      },
    ];
  });
}

export function pathIsFile({ path, named }: ArgoSource, tree: FileTree): Finding[] {
  if (tree.entry(path).type !== 'file') return [];
  return [
    {
      rule: 'input.invalid',
      message: `The app's path, ${path}, is a file, and Argo CD takes only a folder.`,
      remedy: 'Name its folder, and choose the file with directory.include.',
      source: named,
    },
  ];
}
