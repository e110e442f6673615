import { CONFIG_MAP, NAMESPACE, SECRET } from '../../kube/kinds.ts';
import { describeObject, type KubeObject, nameOf, refOf } from '../../kube/object.ts';
import { closestWord, counted } from '../../report/wording.ts';
import { fieldToEdit, findingAt, type Resource } from '../../source/resource.ts';
import { whyUnknown } from '../../state/unknown.ts';
import type { State } from '../../state/world.ts';
import { worldOf } from '../applied.ts';
import { budgeted } from '../budgeted.ts';
import { append, oncePer } from '../collections.ts';
import type { App, ClusterRule, Outcome } from '../rule.ts';
import { type PromisesTo, promisesOf } from './promises.ts';
import { effectOf, type Reference, referencesOf } from './references.ts';
import { creatorOfSecret, jobNaming } from './writers.ts';

const RULE = 'reference.missing';
const PARTLY_READ = 'A part of the app could not be read.';
const BUILT_IN_NAMESPACES = ['default', 'kube-system', 'kube-public', 'kube-node-lease'];

interface Context {
  readonly app: App;
  readonly state: State;
  readonly promises: PromisesTo;
  /** Those of all apps, any of which a host may create. */
  readonly destinations: ReadonlySet<string>;
}

const occupied = oncePer((state: State) => new Set(state.before.namespaces()));

function missingFinding(workload: Resource, reference: Reference, { app, state }: Context): Outcome {
  const { type, name, path } = reference;
  const { effect, ...grade } = effectOf(reference);
  const { namespace } = workload.object.metadata;
  const field = fieldToEdit(workload, path);
  const isOptionable =
    (type === CONFIG_MAP || type === SECRET) && workload.manifest.value.kind === workload.object.kind;
  const others = state.after.list(type, namespace).objects;
  app.budget.spend('steps', others.length);
  const meant = closestWord(name, others.map(nameOf));
  return findingAt(workload, path, {
    rule: RULE,
    message: `${type.kind} ${name} is neither in this sync nor in namespace ${namespace}, ${effect}.`,
    ...grade,
    remedy: `Add the ${type.kind}, or correct ${field}${meant ? `, perhaps to ${meant}` : ''}.${isOptionable ? ' If the pods can do without it, set optional: true.' : ''}`,
  });
}

/** Why a reference that nothing satisfies may still be in order. */
function doubtAbout(reference: Reference, workload: KubeObject, { app, state }: Context): string | undefined {
  const { type, name } = reference;
  const { namespace } = workload.metadata;
  if (state.after.get(type, namespace, name).status === 'unknown') return whyUnknown(state, { ...type, namespace });
  if (!app.whole) return PARTLY_READ;
  if ((type === CONFIG_MAP || type === SECRET) && jobNaming(name, workload, app))
    return 'A Job of this app names it, and may create it.';
  const creator = type === SECRET ? creatorOfSecret(reference, workload, app) : undefined;
  return creator && `${describeObject(creator)} has the right to create Secrets, and may create it.`;
}

function isMet({ type, name }: Reference, workload: Resource, { app, state, promises }: Context): boolean {
  const { namespace } = workload.object.metadata;
  if (worldOf(workload, app, state).get(type, namespace, name).status === 'found') return true;
  return promises(workload, app).makersOf(type, namespace, name).length > 0;
}

function* checkWorkload(workload: Resource, context: Context): Generator<Outcome> {
  const { object } = workload;
  const seen = new Set<string>();
  for (const reference of referencesOf(object)) {
    const { type, name } = reference;
    if (seen.has(`${type.kind}/${name}`) || isMet(reference, workload, context)) continue;
    seen.add(`${type.kind}/${name}`);
    const doubt = doubtAbout(reference, object, context);
    if (!doubt) yield missingFinding(workload, reference, context);
    else yield { rule: RULE, reason: `It needs ${type.kind} ${name}. ${doubt}`, object: refOf(object) };
  }
}

function checkNamespace(name: string, members: readonly Resource[], context: Context): Outcome | undefined {
  const { app, state, promises, destinations } = context;
  const first = members.find(
    (member) => worldOf(member, app, state).get(NAMESPACE, undefined, name).status !== 'found',
  );
  const { status } = state.after.get(NAMESPACE, undefined, name);
  if (!first || BUILT_IN_NAMESPACES.includes(name)) return undefined;
  // Every app has a destination, and nothing would stop its sync even if that were known to be absent.
  if (status === 'unknown' && destinations.has(name)) return undefined;
  if (occupied(state).has(name) || promises(first, app).makersOf(NAMESPACE, undefined, name).length > 0)
    return undefined;
  if (status === 'unknown' || !app.whole) {
    const doubt = app.whole ? whyUnknown(state, NAMESPACE) : PARTLY_READ;
    return { rule: RULE, reason: `It needs Namespace ${name}. ${doubt}`, object: refOf(first.object) };
  }
  const lack = `Namespace ${name} is neither in this sync nor in the cluster`;
  const path = ['metadata', 'namespace'];
  return findingAt(
    first,
    path,
    destinations.has(name)
      ? {
          rule: RULE,
          message: `${lack}, so the sync would fail unless the host creates it.`,
          remedy: "Add the Namespace, or set Argo CD's sync option CreateNamespace=true.",
          circumstance: 'destination',
        }
      : {
          rule: RULE,
          message: `${lack}, so the API server would refuse ${counted(members.length, 'object')} of this app.`,
          remedy: `Add the Namespace, or correct ${fieldToEdit(first, path)}.`,
        },
  );
}

function* checkApp(context: Context): Generator<Outcome> {
  const byNamespace = new Map<string, Resource[]>();
  for (const resource of context.app.resources) {
    if (referencesOf(resource.object).length > 0) yield* checkWorkload(resource, context);
    const { namespace } = resource.object.metadata;
    if (namespace) append(byNamespace, namespace, resource);
  }
  for (const [name, members] of byNamespace) {
    const outcome = checkNamespace(name, members, context);
    if (outcome) yield outcome;
  }
}

export const missingReferences: ClusterRule = {
  scope: 'all',
  ids: [RULE],
  reads: (apps) => [
    NAMESPACE,
    ...apps
      .flatMap(({ resources }) => resources)
      .flatMap(({ object }) =>
        referencesOf(object).map(({ type }) => ({ ...type, namespace: object.metadata.namespace })),
      ),
  ],
  *check(apps, { state }) {
    const promises = promisesOf(apps);
    const destinations = new Set(apps.map(({ namespace }) => namespace));
    for (const app of apps)
      for (const outcome of budgeted(app, () => checkApp({ app, state, promises, destinations }))) yield [app, outcome];
  },
};
