import type { ClusterPersonaSpec } from '../../api/cluster-persona.ts';
import { valueAt } from '../../kube/json.ts';
import { CRD, NAMESPACE } from '../../kube/kinds.ts';
import { describeObject, isKind, type KubeObject, nameOf, refOf } from '../../kube/object.ts';
import { goPattern } from '../../kube/schema/pattern.ts';
import type { RuleId } from '../../report/catalogue/index.ts';
import { listed, quoteValue } from '../../report/wording.ts';
import { fieldToEdit, type Resource } from '../../source/resource.ts';
import type { AppRule } from '../rule.ts';
import { checking } from '../unknown.ts';
import {
  type ClusterPersona,
  describePersona,
  findingFor,
  personasFor,
  personasIn,
  type Shortfall,
} from './persona.ts';

type Conventions = NonNullable<ClusterPersonaSpec['conventions']>;

const LONGEST_NAME = 253;

function missingKeys(
  resource: Resource,
  field: 'labels' | 'annotations',
  required: readonly string[],
  author: string,
): Shortfall[] {
  // A source's annotations do not reach what it generates, so they count for it.
  const bearers = field === 'labels' ? [resource.object] : [resource.object, resource.manifest.value];
  const missing = required.filter((key) => bearers.every(({ metadata }) => valueAt(metadata, field, key) == null));
  if (missing.length === 0) return [];
  const path = ['metadata', field];
  const noun = missing.length > 1 ? field : field.slice(0, -1);
  const target = field === 'labels' ? fieldToEdit(resource, path) : 'metadata.annotations';
  return [
    {
      rule: `cluster.${field}`,
      path,
      demand: ['conventions', field === 'labels' ? 'requiredLabels' : 'requiredAnnotations'],
      message: `${describeObject(resource.object)} lacks the ${noun} ${listed(missing)}, which ${author} requires.`,
      remedy: `Add ${listed(missing)} to ${target}.`,
      measure: { missing },
    },
  ];
}

/** Namespaces have a convention of their own, and Kubernetes dictates the other two. */
function isFreeToName(object: KubeObject): boolean {
  return !isKind(object, NAMESPACE) && !isKind(object, CRD) && object.kind !== 'APIService';
}

function misnamed(resource: Resource, { namingPattern }: Conventions, author: string): Shortfall[] {
  const { object, manifest } = resource;
  const pattern = namingPattern && isFreeToName(object) ? goPattern(namingPattern) : undefined;
  if (!pattern) return [];
  // Generated names are derived from the source's, which is all that its author chooses.
  const names = [object, manifest.value].map((it) => it.metadata.name ?? `${nameOf(it)}xxxxx`);
  if (names.some((name) => pattern.test(name.slice(0, LONGEST_NAME)))) return [];
  return [
    {
      rule: 'cluster.naming',
      path: ['metadata', 'name'],
      demand: ['conventions', 'namingPattern'],
      message: `The name ${quoteValue(nameOf(manifest.value))} does not match ${namingPattern}, as ${author} requires.`,
      remedy: `Rename the ${manifest.value.kind}. If it is already deployed, the host will replace it.`,
    },
  ];
}

function misplaced({ object }: Resource, { namespacePrefix = '' }: Conventions, author: string): Shortfall[] {
  const field = isKind(object, NAMESPACE) ? 'name' : 'namespace';
  const namespace = namespacePrefix === '' ? undefined : object.metadata[field];
  if (namespace === undefined || namespace.startsWith(namespacePrefix)) return [];
  return [
    {
      rule: 'cluster.naming',
      path: ['metadata', field],
      demand: ['conventions', 'namespacePrefix'],
      message: `The namespace ${quoteValue(namespace)} does not start with ${quoteValue(namespacePrefix)}, as ${author} requires.`,
      remedy: 'Use a namespace with that prefix. Locally, give the destination with --namespace.',
    },
  ];
}

function checksOf(resource: Resource, persona: ClusterPersona): [RuleId, () => Shortfall[]][] {
  const { conventions } = persona.value.spec;
  if (!conventions) return [];
  const author = describePersona(persona);
  return [
    ['cluster.labels', () => missingKeys(resource, 'labels', conventions.requiredLabels, author)],
    ['cluster.annotations', () => missingKeys(resource, 'annotations', conventions.requiredAnnotations, author)],
    ['cluster.naming', () => [...misnamed(resource, conventions, author), ...misplaced(resource, conventions, author)]],
  ];
}

function rulesOf(conventions: Conventions | undefined): RuleId[] {
  const { requiredLabels = [], requiredAnnotations = [], namingPattern } = conventions ?? {};
  const demands: [RuleId, boolean][] = [
    ['cluster.labels', requiredLabels.length > 0],
    ['cluster.annotations', requiredAnnotations.length > 0],
    ['cluster.naming', namingPattern !== undefined],
  ];
  return demands.filter(([, isOn]) => isOn).map(([rule]) => rule);
}

export const conventions: AppRule = {
  scope: 'app',
  guards: (namespace, app) => personasIn(namespace, app).flatMap(({ value }) => rulesOf(value.spec.conventions)),
  *check(app) {
    // One edit mends all the objects of a source, so namesakes are reported once.
    const reported = new Set<string>();
    for (const resource of app.resources) {
      const { object, manifest } = resource;
      const findings = personasFor(resource, app).flatMap((persona) => {
        app.budget.spend('steps', 20);
        return checksOf(resource, persona).flatMap(([rule, shortfalls]) =>
          checking(
            app,
            () => [rule],
            () => shortfalls().map((shortfall) => findingFor(resource, persona, shortfall)),
          ),
        );
      });
      for (const finding of findings) {
        if ('reason' in finding) {
          yield finding;
          continue;
        }
        const { rule, field, related, remedy } = finding;
        const key = JSON.stringify([
          describeObject(manifest.value),
          refOf(object).namespace,
          refOf(object).name,
          rule,
          field,
          related,
          remedy,
        ]);
        if (!reported.has(key)) yield finding;
        reported.add(key);
      }
    }
  },
};
