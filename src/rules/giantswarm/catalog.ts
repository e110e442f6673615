import { CATALOG, CATALOG_NAMESPACES } from '../../api/giantswarm.ts';
import { specText } from '../../api/giantswarm-app.ts';
import { type KubeObject, nameOf } from '../../kube/object.ts';
import type { Finding } from '../../report/finding.ts';
import { closestWord, listed, quoteValue } from '../../report/wording.ts';
import { findingAt } from '../../source/resource.ts';
import { type AppCheck, type AppUnderCheck, perhapsUnread, unknown } from './check.ts';

const RULE = 'giantswarm.catalog-missing';

/** Where the App's Catalog is looked for, in order. Its own namespace is not among them. */
export function catalogNamespacesOf(object: KubeObject): readonly string[] {
  if (!specText(object, 'catalog')) return [];
  const given = specText(object, 'catalogNamespace');
  return given ? [given] : CATALOG_NAMESPACES;
}

function remedyFor({ object, state }: AppUnderCheck): string {
  const name = specText(object, 'catalog');
  const known = state.after.list(CATALOG).objects;
  const elsewhere = known.find((catalog) => nameOf(catalog) === name)?.metadata.namespace;
  if (elsewhere) return `Set spec.catalogNamespace to ${elsewhere}, which has a Catalog of that name.`;
  const meant = closestWord(name, known.map(nameOf));
  return `Correct spec.catalog${meant ? ` (did you mean ${meant}?)` : ''}, set spec.catalogNamespace, or add the Catalog.`;
}

function missing(subject: AppUnderCheck, namespaces: readonly string[]): Finding {
  const name = quoteValue(specText(subject.object, 'catalog'));
  const message = `There is no Catalog ${name} in namespace ${listed(namespaces, 'or')}.`;
  return findingAt(subject.resource, ['spec', 'catalog'], { rule: RULE, message, remedy: remedyFor(subject) });
}

export const catalogCheck: AppCheck = {
  reads: (object) => catalogNamespacesOf(object).map((namespace) => ({ ...CATALOG, namespace })),
  check(subject) {
    const name = specText(subject.object, 'catalog');
    const namespaces = catalogNamespacesOf(subject.object);
    const whereIt = (status: string): string | undefined =>
      namespaces.find((namespace) => subject.state.after.get(CATALOG, namespace, name).status === status);
    if (!name || whereIt('found')) return [];
    const namespace = whereIt('unknown');
    if (namespace) return [unknown(subject, RULE, `whether Catalog ${name} exists`, { ...CATALOG, namespace })];
    return [subject.app.whole ? missing(subject, namespaces) : perhapsUnread(subject, RULE)];
  },
};
