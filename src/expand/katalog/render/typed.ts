import { decodeJson } from '../../../template/json.ts';
import { functionOf, solePipeline } from '../../../template/syntax.ts';
import { numberOf, type Value } from '../../../template/values.ts';
import { isTemplate, type Part } from '../part.ts';
import { placing, type TemplateScope } from './scope.ts';

const ENCODERS: readonly unknown[] = ['toJSON', 'toJson', 'asString'];

/** Only where nothing is lost: `1.10` and `007` stay text. */
function scalarSpeltBy(text: string): Value {
  if (text === 'true' || text === 'false') return text === 'true';
  const number = numberOf(text);
  return number !== undefined && Number.isFinite(Number(number)) && String(number) === text ? number : text;
}

/**
 * A template's result where no schema gives its type. Text becomes a list or a map only if the template itself
 * writes JSON, so a resource's own text can never add structure. A final `toString` keeps text as text.
 */
export function typedValue(scope: TemplateScope, part: Part): Value {
  const value = scope.value(part);
  if (typeof value !== 'string') return value;
  if (!isTemplate(part.value))
    return placing(part, () => (/^[[{]/.test(value) && decodeJson(value)) || scalarSpeltBy(value));
  const template = scope.templateOf(part.value);
  const last = solePipeline(template)?.commands.at(-1);
  if (last && functionOf(last.head) === 'toString') return value;
  const [first] = template.nodes;
  const writesJson =
    (first?.kind === 'text' && /^\s*[[{]/.test(first.text)) ||
    template.commands.some(({ head }) => ENCODERS.includes(functionOf(head)));
  return (writesJson && /^[[{]/.test(value) && placing(part, () => decodeJson(value))) || scalarSpeltBy(value);
}
