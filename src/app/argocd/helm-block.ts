import { helmBlock } from '../../api/argo-source.ts';
import { valueAt } from '../../kube/json.ts';
import type { Finding, SourceLocation } from '../../report/finding.ts';
import { type Document, sourceOf, subDocument } from '../../source/document.ts';
import { parseEmbedded } from '../../source/embedded.ts';
import type { HelmOptions, InlineValues, ValuesFile } from '../../source/helm/options.ts';
import { parseBlock } from '../../source/parse-block.ts';
import type { FileTree } from '../../source/tree.ts';

/** The `ref` that a path such as `$values/prod.yaml` starts with. */
export function refIn(path: string): string | undefined {
  return /^\$([^/]+)\//.exec(path)?.[1];
}

/** `valuesObject` takes the place of `values`. */
function inlineValues(
  block: Document,
  text: string | undefined,
): { inline: InlineValues; findings: readonly Finding[] } {
  const inline = { document: subDocument(block, ['valuesObject']), field: 'helm.valuesObject' };
  if (valueAt(block.value, 'valuesObject') !== undefined || !text) return { inline, findings: [] };
  const { documents, findings } = parseEmbedded(text, block, ['values']);
  return { inline: documents[0] ? { document: documents[0] } : inline, findings };
}

/** What an Application's `helm` block says. `lent` has the files of its other sources, by `ref`. */
export function helmOptionsOf(
  block: Document,
  lent: ReadonlyMap<string, FileTree>,
  expand: (text: string) => string,
): HelmOptions | Finding[] {
  const parsed = parseBlock(helmBlock(), block);
  if (Array.isArray(parsed)) return parsed;
  const { valueFiles, ignoreMissingValueFiles: optional, kubeVersion, apiVersions } = parsed;
  const fileAt = (path: string, named: SourceLocation): ValuesFile => {
    const tree = lent.get(refIn(path) ?? '');
    return { file: expand(tree ? path.slice(path.indexOf('/')) : path), tree, named };
  };
  const files = valueFiles.map((path, at) => ({ ...fileAt(path, sourceOf(block, ['valueFiles', at])), optional }));
  const { inline, findings } = inlineValues(block, parsed.values);
  if (findings.length > 0) return [...findings];
  return {
    values: [...files, ...(inline.document.value === null ? [] : [inline])],
    parameters: [
      ...parsed.parameters.map(({ name, value, forceString: isString }, at) => ({
        ...{ name, value: expand(value), isString },
        written: sourceOf(block, ['parameters', at, 'value']),
      })),
      ...parsed.fileParameters.map(({ name, path }, at) => ({
        name,
        value: fileAt(path, sourceOf(block, ['fileParameters', at, 'path'])),
      })),
    ],
    releaseName: parsed.releaseName || undefined,
    namespace: parsed.namespace || undefined,
    destination: { kubeVersion: kubeVersion || undefined, apiVersions: apiVersions?.length ? apiVersions : undefined },
    skipCrds: parsed.skipCrds,
    skipTests: parsed.skipTests,
    skipSchemaValidation: parsed.skipSchemaValidation,
    // A team that has a values file keeps its settings there.
    overrides: files.some(({ tree }) => tree) ? undefined : inline,
  };
}
