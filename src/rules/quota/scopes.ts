import { takesValues } from '../../api/quota-checks.ts';
import { type JsonObject, listAt, numberAt, objectAt, scalarText, stringAt } from '../../kube/json.ts';
import { amountOf } from './amounts.ts';
import { type Resources, SIDES, type SizedPod } from './pod.ts';

/** The scopes that a pod or a claim falls under, each with the values that a selector can name. */
export type Traits = ReadonlyMap<string, readonly string[]>;

export interface QuotaScope {
  readonly name: string;
  readonly operator: string;
  readonly values: readonly string[];
}

function isBestEffort(pod: SizedPod): boolean {
  const reserves = (values: Resources): boolean =>
    SIDES.some((side) => amountOf(values[side], 'cpu') + amountOf(values[side], 'memory') > 0n);
  // Even an empty pod-level `resources` hides the containers' own.
  return !(objectAt(pod.template.spec, 'resources') ? [pod.podLevel] : pod.containers).some(reserves);
}

function crossesNamespaces(spec: JsonObject): boolean {
  const terms = ['podAffinity', 'podAntiAffinity'].flatMap((kind) => [
    ...listAt(spec, 'affinity', kind, 'requiredDuringSchedulingIgnoredDuringExecution'),
    ...listAt(spec, 'affinity', kind, 'preferredDuringSchedulingIgnoredDuringExecution').map((weighted) =>
      objectAt(weighted, 'podAffinityTerm'),
    ),
  ]);
  return terms.some((term) => listAt(term, 'namespaces').length > 0 || objectAt(term, 'namespaceSelector'));
}

export function podTraits(pod: SizedPod, defaultPriorityClass: string | undefined): Traits {
  const { spec } = pod.template;
  const priorityClass = stringAt(spec, 'priorityClassName') || defaultPriorityClass;
  const traits = new Map([
    [numberAt(spec, 'activeDeadlineSeconds') === undefined ? 'NotTerminating' : 'Terminating', []],
    [isBestEffort(pod) ? 'BestEffort' : 'NotBestEffort', []],
    ['PriorityClass', priorityClass ? [priorityClass] : []],
  ]);
  if (crossesNamespaces(spec)) traits.set('CrossNamespacePodAffinity', []);
  return traits;
}

export function claimTraits(claim: JsonObject): Traits {
  const classes = [
    stringAt(claim, 'spec', 'volumeAttributesClassName'),
    stringAt(claim, 'status', 'currentVolumeAttributesClassName'),
    stringAt(claim, 'status', 'modifyVolumeStatus', 'targetVolumeAttributesClassName'),
  ];
  return new Map([['VolumeAttributesClass', classes.filter((name): name is string => Boolean(name))]]);
}

/** The `scopes` and `scopeSelector` of a ResourceQuota's spec, as one list. */
export function readScopes(spec: JsonObject | undefined): QuotaScope[] {
  return [
    ...listAt(spec, 'scopes').map((name) => ({ name: scalarText(name), operator: 'Exists', values: [] })),
    ...listAt(spec, 'scopeSelector', 'matchExpressions').map((expression) => ({
      name: stringAt(expression, 'scopeName') ?? '',
      operator: stringAt(expression, 'operator') ?? '',
      values: listAt(expression, 'values').map(scalarText),
    })),
  ];
}

function matches({ name, operator, values }: QuotaScope, traits: Traits | undefined): boolean {
  const held = traits?.get(name);
  if (!held) return false;
  if (!takesValues(name)) return true;
  if (operator === 'In') return held.some((value) => values.includes(value));
  if (operator === 'NotIn') return held.length === 0 || held.some((value) => !values.includes(value));
  return held.length > 0 === (operator === 'Exists');
}

/** Only pods and claims have traits, so nothing else is charged to a quota with scopes. */
export function isInScope(scopes: readonly QuotaScope[], traits: Traits | undefined): boolean {
  return scopes.every((scope) => matches(scope, traits));
}
