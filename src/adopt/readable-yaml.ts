import { stringify } from 'yaml';
import type { KubeObject } from '../kube/object.ts';
import { printable } from '../report/formats/text.ts';

/** Text that kubectl, which reads YAML 1.1, would take for something else is quoted. */
export const READABLE = { compat: 'yaml-1.1', lineWidth: 0, aliasDuplicateObjects: false } as const;

/** An object, and the lines that go above it. */
export interface Commented {
  readonly object: KubeObject;
  readonly comments: readonly string[];
}

/** For files that people go on to edit: keys keep their order, unlike in a render. */
export function toReadableYaml(documents: readonly Commented[]): string {
  return documents
    .map(({ object, comments }) =>
      ['---', ...comments.map((it) => `# ${printable(it)}`), stringify(object, READABLE)].join('\n'),
    )
    .join('');
}
