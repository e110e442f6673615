import type { PolicyKind } from '../api/kind.ts';
import { compareText, type JsonObject } from '../kube/json.ts';
import type { KubeObject } from '../kube/object.ts';
import { append } from '../rules/collections.ts';

interface Naming {
  readonly name: string;
  readonly namespace?: string;
  /** Empty where it holds for all. */
  readonly cluster: string;
}

/** An object that a command writes for a policy folder. */
export function policyObject(type: PolicyKind, { name, namespace, cluster }: Naming, spec: JsonObject): KubeObject {
  const annotations = cluster ? { 'presync.dev/for-clusters': cluster } : undefined;
  const metadata = { name: cluster ? `${name}-${cluster}` : name, namespace, annotations };
  return { apiVersion: `${type.group}/${type.versions[0]}`, kind: type.kind, metadata, spec };
}

/** In the order of the keys, so that generated files diff well. */
export function groupedBy<Item>(items: readonly Item[], keyOf: (item: Item) => string): [string, Item[]][] {
  const groups = new Map<string, Item[]>();
  for (const item of items) append(groups, keyOf(item), item);
  return [...groups].sort(([a], [b]) => compareText(a, b));
}
