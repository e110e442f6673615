import { stringAt } from '../../kube/json.ts';
import type { Finding } from '../../report/finding.ts';
import { joinReadings, type Reading } from '../document.ts';
import { readText } from '../file.ts';
import type { BuildContext } from '../tool.ts';
import { parseYaml } from '../yaml/parse.ts';

/** Argo CD leaves out a file of a directory that has this anywhere. */
export const SKIP_MARKER = '+argocd:skip-file-rendering';

function stillEmitted(text: string, file: string): Finding {
  return {
    rule: 'input.skip-marker',
    message: `${file} is marked ${SKIP_MARKER}, but presync reads it, and emits its objects.`,
    remedy:
      "Remove the marker to keep them. To have them pruned, name the file in .presyncignore, or give Argo CD's plugin the directory parameter.",
    source: { file, line: text.slice(0, text.indexOf(SKIP_MARKER)).split('\n').length },
  };
}

const OBJECT_KEYS = ['apiVersion:', 'kind:', 'metadata:'];

/** Argo CD passes over a YAML file that neither starts with an object nor looks like one. */
function isPassedOver(path: string, text: string, { documents }: Reading): boolean {
  const first = documents.find(({ value }) => value !== null);
  return !path.endsWith('.json') && !stringAt(first?.value, 'kind') && !OBJECT_KEYS.every((key) => text.includes(key));
}

/** An app's plain YAML and JSON. */
export function readManifestFiles(paths: readonly string[], { tree, budget, unguarded }: BuildContext): Reading {
  const read = (path: string): Reading => {
    const [text, file] = [readText(tree, path, budget), tree.display(path)];
    if (typeof text !== 'string') return { documents: [], findings: [text] };
    const { documents, findings } = parseYaml(text, { file, home: { tree, path }, budget, lastKeyWins: unguarded });
    if (unguarded && !budget.exhausted && isPassedOver(path, text, { documents, findings })) return joinReadings([]);
    return { documents, findings: text.includes(SKIP_MARKER) ? [...findings, stillEmitted(text, file)] : findings };
  };
  return joinReadings(paths.flatMap((path) => (budget.exhausted ? [] : [read(path)])));
}
