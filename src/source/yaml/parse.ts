import type { Finding } from '../../report/finding.ts';
import { type Budget, LIMITS, LimitExceeded, limitFinding } from '../budget.ts';
import type { Document, Reading } from '../document.ts';
import { mayHoldSecrets, withoutExcerpt } from '../excerpt.ts';
import { Converter } from './convert.ts';
import { Cursor } from './cursor.ts';
import { readEvents } from './events.ts';
import { syntaxFault, type YamlFault } from './fault.ts';
import { countInput } from './large-input.ts';
import { Section } from './section.ts';

export interface YamlFile {
  /** The file's name in findings. */
  readonly file: string;
  readonly home?: Document['home'];
  readonly budget: Budget;
  /** Helm and the hosts take the last of a repeated key, and public charts rely on it. */
  readonly lastKeyWins?: boolean;
}

const MOST_FAULTS = 20;
const SEPARATOR = /\n(?=---(?:[ \t\n]|$))/g;

function countLines(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

/** Cut before parsing, as kubectl does, so that one broken document does not hide the next. */
function* sectionsOf(text: string): Generator<[text: string, firstLine: number]> {
  let [start, line] = [0, 1];
  for (const { index } of text.matchAll(SEPARATOR)) {
    const section = text.slice(start, index + 1);
    yield [section, line];
    [start, line] = [index + 1, line + countLines(section)];
  }
  yield [text.slice(start), line];
}

/** Counting is quick, and parsing up to the limit is not. */
function hasTooManySections(text: string): boolean {
  return text.length > LIMITS.objects && text.split(SEPARATOR, LIMITS.objects + 1).length > LIMITS.objects;
}

function syntaxFindings(section: Section, faults: readonly YamlFault[]): Finding[] {
  return faults
    .slice(0, MOST_FAULTS)
    .map(({ offset, ...words }) => ({ rule: 'input.syntax', ...words, source: section.at(offset) }));
}

function readSection(text: string, firstLine: number, { file, home, budget, lastKeyWins }: YamlFile): Reading {
  budget.spend('steps', 20);
  const parsed = readEvents(text, budget);
  if ('reason' in parsed) {
    return { documents: [], findings: syntaxFindings(new Section(text, file, firstLine), [syntaxFault(text, parsed)]) };
  }
  budget.spend('values', parsed.events.length);
  const section = new Section(text, file, firstLine, parsed.text);
  const cursor = new Cursor(parsed);
  const documents: Document[] = [];
  for (let root = cursor.nextDocument(), count = 0; root; root = cursor.nextDocument()) {
    const index = count++;
    const converter = new Converter(cursor, budget, lastKeyWins);
    const value = converter.convert(root);
    if (converter.faults.length > 0) return { documents, findings: syntaxFindings(section, converter.faults) };
    if (value === null) continue;
    budget.spend('documents');
    documents.push(locatable({ value, home }, section, index));
  }
  return { documents, findings: [] };
}

/** Apart from the parse, so that the closure does not keep its events alive. */
function locatable(document: Omit<Document, 'locate'>, section: Section, index: number): Document {
  return { locate: (path) => section.locate(index, path), ...document };
}

/** Reads YAML or JSON as kubectl does. A faulty document is reported and left out, and the others are still read. */
export function parseYaml(text: string, yamlFile: YamlFile): Reading {
  countInput(text);
  if (hasTooManySections(text)) {
    return {
      documents: [],
      findings: [limitFinding('The file has more than 200,000 objects.', { file: yamlFile.file })],
    };
  }
  const documents: (readonly Document[])[] = [];
  const findings: Finding[] = [];
  for (const [section, line] of sectionsOf(text)) {
    try {
      const reading = readSection(section, line, yamlFile);
      documents.push(reading.documents);
      findings.push(...reading.findings);
    } catch (error) {
      if (!(error instanceof LimitExceeded)) throw error;
      findings.push(limitFinding(error.message, { file: yamlFile.file, line }));
    }
    if (findings.length >= MOST_FAULTS || yamlFile.budget.exhausted) break;
  }
  if (findings.length === 0 || !mayHoldSecrets(text)) return { documents: documents.flat(), findings };
  // A stray `---` can cut a Secret's values off from the line that says what they are.
  const bare = findings.map((finding) => ({ ...finding, source: finding.source && withoutExcerpt(finding.source) }));
  return { documents: documents.flat(), findings: bare };
}
