import { createRequire } from 'node:module';
import type * as Yaml from 'yaml';
import { mayHoldSecrets } from '../excerpt.ts';
import type { Unparsable } from './events.ts';

export interface YamlFault {
  readonly offset: number;
  readonly message: string;
  readonly remedy: string;
}

const LONGEST_DIAGNOSED = 200_000;

/** `yaml` reads a fifth as fast as `js-yaml` but says better what is wrong, so it is asked only about failures. */
function diagnose(text: string, hidesText: boolean): Unparsable | undefined {
  if (text.length > LONGEST_DIAGNOSED) return undefined;
  const { parseDocument }: typeof Yaml = createRequire(import.meta.url)('yaml');
  const [error] = parseDocument(text, { schema: 'failsafe', uniqueKeys: false, prettyErrors: false }).errors;
  // Its messages can quote the input.
  return (
    error && { reason: hidesText ? error.code.toLowerCase().replaceAll('_', ' ') : error.message, offset: error.pos[0] }
  );
}

function remedyFor(reason: string, text: string): string {
  if (/^(?:<{7}|>{7}) /m.test(text)) return 'Resolve the merge conflict in this file.';
  if (/[{[,] ?(?:[\w.-]+: )?[\w./:-]*\$\{/.test(text))
    return 'Quote a ${...} that stands inside { } or [ ], or write that part in block style.';
  if (/^```/m.test(text)) return 'Remove the ``` lines that came with it from Markdown.';
  if (/[:-]\u00a0|^ *\u00a0/m.test(text)) return 'Replace the no-break spaces (U+00A0) near here with ordinary ones.';
  if (/\btabs?\b/i.test(reason)) return 'Indent with spaces, not tabs.';
  if (/^ *\{\{/m.test(text)) return 'This looks like a Helm template: helm template ... | plugin render -';
  return 'Correct the indentation, brackets or quotes here, and quote a value that holds ": ". If the file is not a manifest, name it in .presyncignore.';
}

export function syntaxFault(text: string, failure: Unparsable): YamlFault {
  const hidesText = mayHoldSecrets(text);
  const unquoted = { ...failure, reason: hidesText ? failure.reason.replace(/[:"].*/s, '') : failure.reason };
  const { reason, offset } = diagnose(text, hidesText) ?? unquoted;
  return { offset, message: `The file is not valid YAML: ${reason.slice(0, 200)}.`, remedy: remedyFor(reason, text) };
}
