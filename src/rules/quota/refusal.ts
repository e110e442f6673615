import { POD } from '../../kube/kinds.ts';
import { isKind } from '../../kube/object.ts';
import { podOf } from '../../kube/workload.ts';
import type { RuleId } from '../../report/catalogue/index.ts';
import type { Finding } from '../../report/finding.ts';
import { listed } from '../../report/wording.ts';
import { fieldToEdit, findingAt, type Resource } from '../../source/resource.ts';
import { inconsistencies } from './consistency.ts';
import type { Refusal } from './limit-range.ts';
import { sizePod } from './pod.ts';

export function sentence(text: string): string {
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}

export function refused(resource: Resource, rule: RuleId, refusal: Refusal): Finding {
  const { message, path, otherwise, remedy, measure } = refusal;
  const isInjected = !path.includes('resources');
  const fields = new Set([path, otherwise ?? path].map((it) => fieldToEdit(resource, it)));
  const resize = isInjected
    ? 'Turn the injection off for this pod, or ask the platform team to resize the injected container.'
    : `Set ${listed([...fields], 'or')} to an allowed value.`;
  return findingAt(resource, path, { rule, message: sentence(message), remedy: remedy ?? resize, measure });
}

/** A Pod is validated after it has got its defaults, and a template before. */
export function awaitsDefaults(resource: Resource, { defaultable }: Refusal): boolean {
  return defaultable === true && isKind(resource.object, POD);
}

/** Requests and limits that contradict each other, which the API server refuses under any LimitRange and under none. */
export function contradictionFindings(resource: Resource): Finding[] {
  const template = podOf(resource.object);
  if (!template) return [];
  return inconsistencies(sizePod(template))
    .filter((refusal) => !awaitsDefaults(resource, refusal))
    .map((refusal) => refused(resource, 'output.schema', refusal));
}
