import { holdsStandIn } from '../kube/unknown.ts';
import type { Problem } from '../report/finding.ts';
import { notFollowed } from './definition.ts';

const PLACEHOLDER = /\$\{|\{\{|<[\w -]+>/;

/** Why a definition does not say where its files are, if these fields of it hold a variable. */
export function unfilledIn(...fields: (string | undefined)[]): Problem | undefined {
  const text = fields.join(' ');
  if (holdsStandIn(text)) {
    const why = 'where its files are depends on a variable that is not at hand';
    return notFollowed(why, 'Pass the variable with --var or --var-file.', 'variables');
  }
  if (!PLACEHOLDER.test(text)) return undefined;
  const remedy = 'Pass the definition as it is applied, with --apps. If it is a template, name it in .presyncignore.';
  return notFollowed('its definition holds a placeholder', remedy, 'definition');
}
