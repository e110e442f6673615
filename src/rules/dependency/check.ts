import { componentsOf, describeCycle } from '../../kube/cycles.ts';
import { objectAt } from '../../kube/json.ts';
import { describeObject, groupKindOf, identityOf, type KubeObject, nameOf, refOf } from '../../kube/object.ts';
import { workloadKindOf } from '../../kube/workload.ts';
import type { RuleId } from '../../report/catalogue/index.ts';
import type { Finding, NotChecked } from '../../report/finding.ts';
import { closestWord } from '../../report/wording.ts';
import type { World } from '../../state/world.ts';
import { append, cached } from '../collections.ts';
import { type Progress, progressOf } from '../quota/progress.ts';
import type { App, Facts, Outcome } from '../rule.ts';
import { Directory } from './directory.ts';
import { type Need, needsOf, targetsOf } from './needs.ts';

interface Resolved {
  readonly app: App;
  readonly need: Need;
  readonly found: readonly KubeObject[];
}

/** Beyond this many names none is suggested, as searching them for each app would be quadratic. */
const MOST_CANDIDATES = 200;

const TROUBLE: Partial<Record<Progress, string>> = {
  waiting: 'has no ready pod',
  failed: 'has failed',
  idle: 'is suspended or scaled to zero',
};

function unchecked(rule: RuleId, { dependents: [first] }: Need, reason: string): NotChecked {
  return { rule, reason, ...(first && { object: refOf(first) }) };
}

/** Where a source or a persona has several workloads, one may be what the others depend on. */
function resolve(app: App, need: Need, directory: Directory): Resolved {
  const found = directory.find(need, need.dependents);
  const identities = new Set(found.map(identityOf));
  const others = need.dependents.filter((object) => !identities.has(identityOf(object)));
  return { app, found, need: others.length > 0 ? { ...need, dependents: others } : need };
}

function missing({ app, need }: Resolved, directory: Directory): Outcome {
  const { namespace, name } = need;
  if (!app.whole) return unchecked('dependency.missing', need, `${name} may be in a source that could not be read.`);
  if (!directory.isComplete(need)) {
    const reason = `Finding ${name} needs the workloads of namespace ${namespace}, from --state or --live.`;
    return unchecked('dependency.missing', need, reason);
  }
  const names = directory.workloadsByName(namespace);
  const meant = names.size <= MOST_CANDIDATES ? closestWord(name, names.keys()) : undefined;
  return need.report({
    rule: 'dependency.missing',
    message: `It depends on ${namespace}/${name}, which is neither in this render nor in the cluster.${meant ? ` Did you mean ${meant}?` : ''}`,
    remedy: `Sync ${name} first, or correct ${need.declaredIn}. Write namespace/name for a workload in another namespace.`,
    transient: true,
  });
}

/** A Service without a selector leads out of the cluster, where we cannot look. */
function stateOf(object: KubeObject): Progress {
  if (workloadKindOf(object)) return progressOf(object);
  return Object.keys(objectAt(object, 'spec', 'selector') ?? {}).length === 0 ? 'running' : 'unobserved';
}

function notRunning({ need, found }: Resolved, directory: Directory, before: World): Outcome | undefined {
  const states = found.map(stateOf);
  const [first] = found;
  if (!first || found.some((object) => directory.isRendered(object))) return undefined;
  if (states.includes('running') || states.includes('complete')) return undefined;
  const selectsNothing = !workloadKindOf(first) && directory.isComplete(need);
  const trouble = selectsNothing ? 'selects no workload' : states[0] && TROUBLE[states[0]];
  if (!trouble || (!selectsNothing && states.includes('unobserved'))) {
    return unchecked('dependency.not-running', need, `State does not say whether ${describeObject(first)} is running.`);
  }
  const exists = (object: KubeObject): boolean =>
    before.get(groupKindOf(object), object.metadata.namespace, nameOf(object)).status === 'found';
  return need.report({
    rule: 'dependency.not-running',
    message: `It depends on ${describeObject(first)}, which ${trouble}.`,
    remedy: `Sync again once ${need.name} is running, or remove it from ${need.declaredIn}.`,
    ...(need.dependents.some(exists) ? { circumstance: 'already-deployed' } : { transient: true }),
  });
}

/** One finding for each app in each cycle, which may run through workloads in state. */
function* cycles(resolved: readonly Resolved[], directory: Directory): Generator<readonly [App, Finding]> {
  const objects = new Map<string, KubeObject>();
  const nodeOf = (object: KubeObject): KubeObject => cached(objects, identityOf(object), () => object);
  const declared = new Map<KubeObject, (readonly KubeObject[])[]>();
  for (const { need, found } of resolved) for (const object of need.dependents) append(declared, nodeOf(object), found);
  const edges = new Map<KubeObject, KubeObject[]>();
  const successors = (node: KubeObject): KubeObject[] =>
    cached(edges, node, () =>
      (declared.get(node) ?? targetsOf(node).map((it) => directory.find(it, [node]))).flat().map(nodeOf),
    );
  const components = componentsOf(declared.keys(), successors);

  const reported = new Map<ReadonlySet<KubeObject>, Set<App>>();
  for (const { app, need, found } of resolved) {
    const ends = new Map(found.map(nodeOf).map((node) => [components.get(node), node]));
    const start = need.dependents.map(nodeOf).find((node) => ends.has(components.get(node)));
    const component = start && components.get(start);
    const next = ends.get(component);
    if (!start || !component || !next || reported.get(component)?.has(app)) continue;
    cached(reported, component, () => new Set<App>()).add(app);
    const message = `Dependencies form a cycle: ${describeCycle(component, [start, next], successors, describeObject)}.`;
    const remedy = `Remove ${need.name} from ${need.declaredIn}, or another link of the cycle.`;
    yield [app, need.report({ rule: 'dependency.cycle', message, remedy })];
  }
}

export function* checkDependencies(apps: readonly App[], { state }: Facts): Generator<readonly [App, Outcome]> {
  const declared = apps.flatMap((app) => needsOf(app).map((need) => ({ app, need })));
  if (declared.length === 0) return;
  const directory = new Directory(apps, state.after);
  const resolved: Resolved[] = [];
  for (const { app, need } of declared) {
    if ('rule' in need) yield [app, need];
    else resolved.push(resolve(app, need, directory));
  }
  for (const it of resolved) {
    const outcome = it.found.length === 0 ? missing(it, directory) : notRunning(it, directory, state.before);
    if (outcome) yield [it.app, outcome];
  }
  yield* cycles(resolved, directory);
}
