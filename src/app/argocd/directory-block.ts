import { posix } from 'node:path';
import { type DirectoryBlock, directoryBlock } from '../../api/argo-source.ts';
import type { Finding } from '../../report/finding.ts';
import { type Document, sourceOf } from '../../source/document.ts';
import { parseBlock } from '../../source/parse-block.ts';
import type { ToolOptions } from '../../source/tool.ts';

type Variable = NonNullable<DirectoryBlock['jsonnet']>['tlas'][number];

/** What a `directory` block says, in an Application or as the plugin's parameter. `folder` is searched for imports. */
export function directoryOptionsFrom(
  block: Document,
  folder: string | undefined,
  expand: (text: string) => string,
): Pick<ToolOptions, 'directory' | 'jsonnet'> | Finding[] {
  const parsed = parseBlock(directoryBlock(), block);
  if (Array.isArray(parsed)) return parsed;
  const { jsonnet: { extVars = [], tlas = [], libs = [] } = {}, ...directory } = parsed;
  const values = (variables: readonly Variable[], isCode: boolean): Record<string, string> =>
    Object.fromEntries(
      variables.filter(({ code = false }) => code === isCode).map((it) => [it.name, expand(it.value)]),
    );
  // Only the imports of files are held to the root.
  if ([...extVars, ...tlas].some(({ code, value }) => code && /\bimport/.test(expand(value)))) {
    const message = 'A jsonnet variable has code with an import, which presync does not run.';
    return [
      { rule: 'input.unsupported', message, remedy: 'Import it in a file.', source: sourceOf(block, ['jsonnet']) },
    ];
  }
  const jsonnet = {
    libraries: [...(folder === undefined ? [] : [folder]), ...libs.map((it) => posix.join('.', it))],
    externalVariables: values(extVars, false),
    topLevelArguments: values(tlas, false),
    externalCode: values(extVars, true),
    topLevelCode: values(tlas, true),
  };
  return { directory, jsonnet };
}
