import { createRequire } from 'node:module';
import type * as Yaml from 'yaml';
import { mayHoldSecrets, namesSecret } from '../excerpt.ts';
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
  if (!error) return undefined;
  // Its messages can quote the input: a few characters of it, or after a colon the rest of the line.
  const reason = hidesText ? error.code.toLowerCase().replaceAll('_', ' ') : error.message.replace(/\b: .*/s, '');
  return { reason, offset: error.pos[0] };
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

/** Both parsers take such a key for the rest of the value above it, and blame that line. */
function overIndentedKey(text: string, offset: number): YamlFault | undefined {
  const start = text.lastIndexOf('\n', offset) + 1;
  const [above = '', line = ''] = text.slice(start).split('\n', 2);
  const [, before] = /^([ -]*)[\w./-]+: +[^\s|>[{&!#'"](?!.*: )/.exec(above) ?? [];
  const [, indent] = /^( *)[\w./-]+:(?: |$)/.exec(line) ?? [];
  if (before === undefined || indent === undefined || indent.length <= before.length) return undefined;
  return {
    offset: start + above.length + 1 + indent.length,
    message:
      'The file is not valid YAML: this key is indented further than the one above it, which already has a value.',
    remedy: `Indent it by ${before.length} spaces to put it beside that key, or remove that key's value.`,
  };
}

export function syntaxFault(text: string, failure: Unparsable): YamlFault {
  const hidesText = mayHoldSecrets(text) || namesSecret(text);
  const unquoted = { ...failure, reason: failure.reason.replace(/[:"].*/s, '') };
  const { reason, offset } = diagnose(text, hidesText) ?? unquoted;
  const message = `The file is not valid YAML: ${reason.slice(0, 200)}.`;
  return overIndentedKey(text, offset) ?? { offset, message, remedy: remedyFor(reason, text) };
}
