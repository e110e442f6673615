import { type KubeObject, refOf } from '../kube/object.ts';
import type { RuleId } from '../report/catalogue/index.ts';
import type { NotChecked } from '../report/finding.ts';
import { append } from './collections.ts';
import type { App } from './rule.ts';

/**
 * One entry for each namespace of these objects, because each namespace's policy says what it requires.
 * Outside the destination, the first object stands for its namespace.
 */
export function uncheckedByNamespace(
  app: App,
  rule: RuleId,
  objects: readonly KubeObject[],
  reasonFor: (objects: readonly KubeObject[], namespace: string) => string | undefined,
): NotChecked[] {
  const groups = new Map<string, KubeObject[]>();
  for (const object of objects) append(groups, object.metadata.namespace ?? app.namespace, object);
  return [...groups].flatMap(([namespace, group]) => {
    const [reason, first] = [reasonFor(group, namespace), group[0]];
    if (reason === undefined) return [];
    return { rule, reason, ...(first && namespace !== app.namespace && { object: refOf(first) }) };
  });
}
