import { stringify } from 'yaml';
import type { KubeObject } from '../kube/object.ts';
import { printable } from '../report/formats/text.ts';

/** An object, and the lines that go above it. */
export interface Commented {
  readonly object: KubeObject;
  readonly comments: readonly string[];
}

/** For files that people go on to edit: keys keep their order, unlike in a render. */
export function toReadableYaml(documents: readonly Commented[]): string {
  const options = { compat: 'yaml-1.1', lineWidth: 0, aliasDuplicateObjects: false } as const;
  return documents
    .map(({ object, comments }) =>
      ['---', ...comments.map((it) => `# ${printable(it)}`), stringify(object, options)].join('\n'),
    )
    .join('');
}
