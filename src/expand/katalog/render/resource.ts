import { readBoolean } from '../../../api/katalog/scalars.ts';
import { formatPath, scalarText, stringAt } from '../../../kube/json.ts';
import { isKnownClusterScoped } from '../../../kube/kinds.ts';
import { describeObject, identityOf, type KubeObject, refOf } from '../../../kube/object.ts';
import { checkCustomResource } from '../../../kube/schema/crd.ts';
import { describeProblem, type SchemaProblem } from '../../../kube/schema/problem.ts';
import type { Finding } from '../../../report/finding.ts';
import { closestWord } from '../../../report/wording.ts';
import type { Budget } from '../../../source/budget.ts';
import { findingIn, type Manifest, sourceOf } from '../../../source/document.ts';
import type { Resource } from '../../../source/resource.ts';
import { isNil, memberAt, type ValueMap } from '../../../template/values.ts';
import type { Expansion } from '../../expander.ts';
import { dialectOf } from '../dialects.ts';
import type { Definition, ResourceEntry } from '../model.ts';
import { describePlace, keyOf, overridden } from '../part.ts';
import { allOf, type ConditionResult, passes } from './conditions.ts';
import { renderObjects } from './entry.ts';
import { describePart, findingFor, type Instance, reportFailure, reportRuntimeOnly } from './instance.ts';
import { handOverToAutoscalers, narrowServices } from './link.ts';
import { mutate, normalize } from './mutate.ts';
import { attempt, PlacedFailure, placing, TemplateScope } from './scope.ts';
import { checkNamespace, validate } from './validate.ts';

export interface RenderTarget {
  /** The destination. */
  readonly namespace: string;
  readonly budget: Budget;
  /** The identities that the app's plain autoscalers scale. */
  readonly scaled: ReadonlySet<string>;
}

/** The resource in the namespace that it would have in a cluster. */
export function placed({ value }: Manifest, { entryLayers, type }: Definition, destination: string): KubeObject {
  const isClusterScoped =
    stringAt(type.crd?.value, 'spec', 'scope') === 'Cluster' ||
    readBoolean(scalarText(overridden(entryLayers, 'namespaced')?.value)) === false ||
    isKnownClusterScoped(type);
  return {
    ...value,
    metadata: { ...value.metadata, namespace: isClusterScoped ? undefined : value.metadata.namespace || destination },
  };
}

function schemaFinding({ manifest, ref }: Instance, crd: Manifest, problem: SchemaProblem): Finding {
  const { type, path, candidates = [] } = problem;
  const typed = type === 'unknown-field' ? String(path.at(-1)) : stringAt(manifest.value, ...path);
  const meant = typed === undefined ? undefined : closestWord(typed, candidates);
  const verb = { 'unknown-field': 'Remove', 'missing-field': 'Set' }[type as string] ?? 'Change';
  return findingIn(manifest, path, {
    rule: type === 'limit' ? 'input.limit' : 'input.invalid',
    object: ref,
    message: `${describeProblem(problem)}.${meant ? ` Did you mean ${meant}?` : ''}`,
    remedy: meant
      ? `Write ${meant}.`
      : `${verb} ${formatPath(path) || 'the resource'}, as the CRD of ${ref.kind} requires.`,
    related: sourceOf(crd),
  });
}

/** As in the API server, a field that a mutation rule fills in is not missing. */
function stands({ type, path }: SchemaProblem, mutated: ValueMap): boolean {
  return type !== 'missing-field' || path[0] !== 'spec' || isNil(memberAt(mutated, path.map(String)));
}

/** Defaults, normalizes, mutates and validates. Gives nothing for a resource that its CRD refuses. */
function admit(instance: Instance, object: KubeObject): TemplateScope | undefined {
  const { part, type, library, validatesFirst } = instance.definition;
  const { defaulted, problems } = type.crd
    ? checkCustomResource(type.crd.value, object)
    : { defaulted: object, problems: [] };
  // Defaults, or the Katalog that generated it, can nest a resource deeper than a file may.
  const written = attempt(() => placing(part, () => TemplateScope.of(defaulted, library, instance.budget)));
  if (written instanceof PlacedFailure) {
    reportFailure(instance, written);
    return undefined;
  }
  const normalized = normalize(instance, written);
  const mutated = mutate(instance, normalized);
  validate(instance, validatesFirst ? normalized : mutated);
  checkNamespace(instance, instance.ref, ['metadata', 'namespace']);
  const refusals = problems.filter((problem) => stands(problem, mutated.data));
  for (const problem of refusals) if (type.crd) instance.findings.push(schemaFinding(instance, type.crd, problem));
  return refusals.length === 0 ? mutated : undefined;
}

function gateOf(instance: Instance, scope: TemplateScope): ConditionResult {
  const { gates } = instance.definition;
  const verdicts = gates.map((gate) => passes(scope, gate));
  const closed = gates[verdicts.indexOf(false)];
  if (closed) {
    const { kind } = instance.ref;
    const message = `The conditions in ${keyOf(closed)} of ${describePart(closed)} fail. An operator would leave the objects of this ${kind} as they are, but a host would prune them.`;
    const remedy = `Change the ${kind} so that the conditions pass. To have its objects pruned, remove it.`;
    instance.findings.push(
      findingFor(instance, closed, { rule: 'katalog.runtime-only', message, remedy, unwaivable: true }),
    );
  }
  return allOf(verdicts);
}

function reportDuplicate(instance: Instance, resource: Resource, first: ResourceEntry, second: ResourceEntry): void {
  const isLoop = first === second;
  const problem = {
    rule: 'output.duplicate',
    object: refOf(resource.object),
    message: `${describePart(second.part)} makes ${describeObject(resource.object)} ${isLoop ? 'for more than one item of its forEach' : `again, after ${describePlace(first.part)}`}.`,
    remedy: isLoop
      ? 'Remove the repeated item, or have the name in the Katalog use {{ .item }} or {{ .index }}.'
      : 'Give the two entries different names, or conditions that cannot both pass.',
  } as const;
  instance.findings.push(findingFor(instance, second.part, problem, resource.origin(['metadata', 'name']).setting));
}

/** Of an object that both hooks declare, `onReconcile` has the last word. */
function renderHooks(instance: Instance, scope: TemplateScope): Resource[] {
  const gate = gateOf(instance, scope);
  const made = new Map<string, { readonly entry: ResourceEntry; readonly resource: Resource }>();
  for (const hook of ['onCreate', 'onReconcile']) {
    for (const entry of instance.definition.entries.filter((it) => it.hook === hook)) {
      for (const resource of renderObjects(instance, scope, entry, gate)) {
        const identity = identityOf(resource.object);
        const first = made.get(identity)?.entry;
        if (first?.hook === hook) reportDuplicate(instance, resource, first, entry);
        else made.set(identity, { entry, resource });
      }
    }
  }
  return [...made.values()].map(({ resource }) => resource);
}

function reportNoLists(instance: Instance): void {
  const { ref, definition } = instance;
  const message = `${describePart(definition.part)} lists no objects, so nothing takes the place of this ${ref.kind} in the output.`;
  const remedy =
    'Give the entry lists under operatorBox.onCreate, or set "enabled: false" to emit the resource as it is.';
  instance.findings.push(findingFor(instance, definition.part, { rule: 'katalog.warned', message, remedy }));
}

export function expandResource(
  manifest: Manifest,
  definition: Definition,
  placement: RenderTarget,
): Required<Expansion> {
  const object = placed(manifest, definition, placement.namespace);
  const namespace = object.metadata.namespace ?? placement.namespace;
  const instance: Instance = {
    manifest,
    ref: refOf(object),
    definition,
    dialect: dialectOf(definition.part.owner),
    namespace,
    budget: placement.budget,
    findings: [],
    expected: [],
  };
  const { findings, expected } = instance;
  const scope = admit(instance, object);
  if (!scope) return { resources: [], findings, expected };
  for (const part of definition.operatorWork) reportRuntimeOnly(instance, part, `a running operator (${keyOf(part)})`);
  if (definition.entries.length + definition.operatorWork.length === 0 && !definition.type.builtIn)
    reportNoLists(instance);
  const resources = narrowServices(
    instance,
    handOverToAutoscalers(instance, renderHooks(instance, scope), placement.scaled),
  );
  return { resources, findings, expected };
}
