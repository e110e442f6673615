import type { ResourceRule } from '../../api/admission.ts';
import { CRD_KINDS } from '../../api/crd.ts';
import { listAt, type Path, stringAt } from '../../kube/json.ts';
import { isKnownClusterScoped, pluralOf } from '../../kube/kinds.ts';
import { groupOf, versionOf } from '../../kube/object.ts';
import { preparedIndex } from '../../kube/schema/prepared.ts';
import type { Policy } from '../../policy/policy.ts';
import type { Finding } from '../../report/finding.ts';
import { closestWord, listed, quoteValue } from '../../report/wording.ts';
import { findingIn, type Manifest } from '../../source/document.ts';
import { type BoundPolicy, matchesOf } from './bindings.ts';
import { matchOperation } from './match.ts';
import type { AdmissionTarget } from './request.ts';

/** A resource that a cluster serves, in one version. */
interface Served {
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  readonly resource: string;
  /** Set for built-in kinds only. */
  readonly namespaced?: boolean;
}

function servedUnder(policy: Policy): Served[] {
  const builtIn = Object.entries(preparedIndex().kinds).flatMap(([apiVersion, kinds]) =>
    kinds.map((kind) => {
      const group = groupOf(apiVersion);
      return {
        group,
        version: versionOf(apiVersion),
        kind,
        resource: pluralOf(kind),
        namespaced: !isKnownClusterScoped({ group, kind }),
      };
    }),
  );
  const custom = CRD_KINDS.flatMap((type) => policy.objects(type)).flatMap(({ manifest: { value } }) => {
    const text = (...path: Path): string => stringAt(value.spec, ...path) ?? '';
    return listAt(value.spec, 'versions').map((_, index) => ({
      group: text('group'),
      version: text('versions', index, 'name'),
      kind: text('names', 'kind'),
      resource: text('names', 'plural'),
    }));
  });
  return [...builtIn, ...custom];
}

const allows = (allowed: readonly string[], value: string): boolean => allowed.includes('*') || allowed.includes(value);

/** Any add-on may serve it. The group of a CRD has a dot, and the name of a resource no capital. */
function mayBeCustom(group: string, resource: string, served: readonly Served[]): boolean {
  if (resource !== resource.toLowerCase()) return false;
  if (group === '*') return !served.some(({ kind }) => kind.toLowerCase() === resource);
  const known = served.filter((it) => it.group === group);
  const isBuiltIn = known.some(({ namespaced }) => namespaced !== undefined);
  const isSingular = known.some(({ kind }) => kind.toLowerCase() === resource);
  return group.includes('.') && !group.includes('/') && !isBuiltIn && !isSingular;
}

/** What to write, if the rule names a resource that does not exist. */
function correctionOf(rule: ResourceRule, entry: string, served: readonly Served[]): string | undefined {
  const [resource = ''] = entry.split('/');
  const named = served.filter((it) => resource === '*' || it.resource === resource);
  const inGroup = named.filter(({ group }) => allows(rule.apiGroups, group));
  if (inGroup.some(({ version }) => allows(rule.apiVersions, version))) return undefined;
  if (inGroup.length > 0 && !rule.apiGroups.includes('*'))
    return `Set apiVersions to ${listed([...new Set(inGroup.map((it) => it.version))], 'or')}.`;
  if (rule.apiGroups.some((group) => mayBeCustom(group, resource, served))) return undefined;
  const meant =
    resource === '*'
      ? undefined
      : closestWord(
          resource,
          served.map((it) => it.resource),
        );
  const match =
    served.find((it) => it.kind.toLowerCase() === resource.toLowerCase()) ?? served.find((it) => it.resource === meant);
  if (!match) return 'Correct apiGroups and resources: "kubectl api-resources" lists both.';
  return `Write resources: [${match.resource}] with apiGroups: [${JSON.stringify(match.group)}].`;
}

function misnamed(
  manifest: Manifest,
  field: string,
  rules: readonly ResourceRule[],
  served: readonly Served[],
): Finding[] {
  return rules.flatMap((rule, ruleIndex) =>
    rule.resources.flatMap((entry, index) => {
      const remedy = correctionOf(rule, entry, served);
      if (!remedy) return [];
      const where = `${rule.apiGroups.map(quoteValue).join(', ')} and version ${rule.apiVersions.join(', ')}`;
      return findingIn(manifest, ['spec', field, 'resourceRules', ruleIndex, 'resources', index], {
        rule: 'policy.ignored',
        message: `There is no resource ${quoteValue(entry)} in group ${where}, so this matches nothing.`,
        remedy,
      });
    }),
  );
}

/** One object of each sort that the rules could mean. */
function samplesFor(rules: readonly ResourceRule[], served: readonly Served[]): AdmissionTarget[] {
  const custom = rules.flatMap(({ apiGroups, apiVersions, resources }) =>
    apiGroups.flatMap((group) =>
      resources
        .map((entry) => entry.split('/')[0] ?? '')
        .filter((resource) => mayBeCustom(group, resource, served))
        .flatMap((resource) => apiVersions.map((version): Served => ({ group, version, kind: '', resource }))),
    ),
  );
  const names = [...new Set(['', ...rules.flatMap(({ resourceNames }) => resourceNames)])];
  return [...served, ...custom].flatMap(({ group, version, kind, resource, namespaced }) => {
    const apiVersion = group ? `${group}/${version}` : version;
    const namespaces = (namespaced === undefined ? [true, false] : [namespaced]).map((it) => (it ? 'any' : undefined));
    const objects = names.flatMap((name) =>
      namespaces.map((namespace) => ({ apiVersion, kind, metadata: { name, namespace } })),
    );
    return objects.map((object) => ({ object, group, version, resource, claimedResource: resource }));
  });
}

function findingsFor(bound: BoundPolicy, served: readonly Served[]): Finding[] {
  const { policy, binding } = bound;
  const faults = [
    ...misnamed(policy.manifest, 'matchConstraints', policy.value.spec.matchConstraints.resourceRules, served),
    ...misnamed(binding.manifest, 'matchResources', binding.value.spec.matchResources?.resourceRules ?? [], served),
  ];
  if (faults.length > 0) return faults;
  const samples = samplesFor(
    matchesOf(bound).flatMap(({ resourceRules }) => resourceRules),
    served,
  );
  const isMatched = (target: AdmissionTarget): boolean =>
    (['CREATE', 'UPDATE'] as const).some((operation) => matchOperation(bound, target, operation) !== false);
  if (samples.some(isMatched)) return [];
  return [
    findingIn(policy.manifest, ['spec', 'matchConstraints'], {
      rule: 'policy.ignored',
      message: `Under binding ${binding.value.metadata.name}, ${bound.rule} can match no object that a sync creates or updates.`,
      remedy:
        "Check its operations, subresources, scope and exclusions, and that the binding's resourceRules overlap with these.",
    }),
  ];
}

/** Warnings for custom rules that would pass everything because they never run. */
export function unmatchableRules(bound: readonly BoundPolicy[], policy: Policy): Finding[] {
  const served = bound.length > 0 ? servedUnder(policy) : [];
  const findings = bound.flatMap((it) => findingsFor(it, served));
  return [...new Map(findings.map((it) => [JSON.stringify(it), it])).values()];
}
