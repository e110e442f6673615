import type { Path } from '../kube/json.ts';
import type { SourceLocation } from '../report/finding.ts';
import { Budget } from './budget.ts';
import type { Document, Reading } from './document.ts';
import { parseYaml } from './yaml/parse.ts';

/** YAML that a field of `holder` has as text, placed at its lines there. Only a block has lines of its own. */
export function parseEmbedded(text: string, holder: Document, field: Path, budget = new Budget()): Reading {
  const outer = ({ line }: SourceLocation): SourceLocation => {
    const { source, key } = holder.locate(field);
    const isBlock = key?.line === source.line && key?.column === source.column;
    return { file: source.file, line: source.line && source.line + (isBlock ? (line ?? 0) : 0) };
  };
  const { documents, findings } = parseYaml(text, { file: '', budget, lastKeyWins: true });
  return {
    documents: documents.map((inner) => ({
      value: inner.value,
      locate(path) {
        const { source, scalar } = inner.locate(path);
        return { source: outer(source), scalar };
      },
    })),
    findings: findings.map(({ message, remedy, ...finding }) => ({
      ...finding,
      message: message.replace(/^The file/, "This field's text"),
      remedy: remedy.replace(/ If the file is not a manifest.*/, ''),
      source: outer(finding.source ?? { file: '' }),
    })),
  };
}
