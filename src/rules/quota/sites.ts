import { POLICY_LIMIT_RANGE } from '../../api/quota.ts';
import { AUTOSCALER, CLAIM, LIMIT_RANGE } from '../../kube/kinds.ts';
import { isKind, type KubeObject, nameOf } from '../../kube/object.ts';
import type { State, World } from '../../state/world.ts';
import { everyVersion } from '../applied.ts';
import { AUTOSCALER_KINDS, type Autoscaler, autoscalersOf } from '../autoscaler.ts';
import { append, cached } from '../collections.ts';
import type { App } from '../rule.ts';
import type { Site } from './charge.ts';
import { type CostFacts, costFacts, countKeysIn } from './facts.ts';
import { controllerOf } from './families.ts';
import { readLimits } from './limit-range.ts';
import { PolicyIndex } from './policy-index.ts';

export type Moment = 'before' | 'after';
type NamespaceFacts = Pick<Site, 'scalers' | 'ordinals' | 'listsClaims'> & {
  readonly limitRanges: readonly KubeObject[];
  readonly uncertainRanges: readonly KubeObject[];
};

function claimOrdinals(world: World, namespace: string): Site['ordinals'] {
  const ordinals = new Map<string, bigint[]>();
  for (const claim of world.list(CLAIM, namespace).objects) {
    const [, prefix, ordinal] = /^(.*)-(0|[1-9]\d{0,9})$/.exec(nameOf(claim)) ?? [];
    if (prefix && ordinal) append(ordinals, prefix, BigInt(ordinal));
  }
  return ordinals;
}

function scalersIn(state: State, namespace: string, moment: Moment): Site['scalers'] {
  const objects = AUTOSCALER_KINDS.flatMap((type) =>
    moment === 'before' ? state.before.list(type, namespace).objects : everyVersion(state, type, namespace),
  );
  const all = objects.flatMap((object) => autoscalersOf(object, !state.uncertain.has(object)));
  // KEDA overwrites the autoscaler that it has made.
  const keda = new Set(all.flatMap((it) => (it.decides && !isKind(it.object, AUTOSCALER) ? it.target : [])));
  const isOverwritten = ({ object, target }: Autoscaler): boolean => {
    const live = keda.has(target) ? state.before.get(AUTOSCALER, namespace, nameOf(object)) : undefined;
    const isKedas = controllerOf(object)?.kind === 'ScaledObject' || nameOf(object).startsWith('keda-hpa-');
    return isKedas && live?.status === 'found' && live.object === object;
  };
  all.sort((a, b) => b.min.replicas - a.min.replicas || b.max.replicas - a.max.replicas);
  const byTarget = new Map<string, Autoscaler[]>();
  for (const scaler of all) if (!isOverwritten(scaler)) append(byTarget, scaler.target, scaler);
  return byTarget;
}

function namespaceFactsOf(state: State, namespace: string, moment: Moment): NamespaceFacts {
  const { before, after, possible, uncertain } = state;
  const world = moment === 'before' ? before : after;
  // Unless state says otherwise, a LimitRange of this render was there before, and gave the old pods their defaults.
  const known = before.list(LIMIT_RANGE, namespace).complete;
  const mayCome = moment === 'before' ? [] : possible.list(LIMIT_RANGE, namespace).objects;
  return {
    scalers: scalersIn(state, namespace, moment),
    ordinals: claimOrdinals(world, namespace),
    listsClaims: before.list(CLAIM, namespace).complete,
    limitRanges: (known ? world : after).list(LIMIT_RANGE, namespace).objects,
    uncertainRanges: mayCome.filter((range) => uncertain.has(range)),
  };
}

/** Each namespace as an app's policy and state show it. */
export class Sites {
  readonly countKeysOf: CostFacts['countKeysOf'];
  readonly #state: State;
  readonly #limitRanges: PolicyIndex<unknown>;
  readonly #facts: ReturnType<typeof costFacts>;
  readonly #namespaceFacts = new Map<string, NamespaceFacts>();
  readonly #sites = new Map<App['policy'], Map<string, Site>>();

  constructor(apps: readonly App[], state: State) {
    this.#state = state;
    this.#limitRanges = new PolicyIndex(POLICY_LIMIT_RANGE, apps);
    this.countKeysOf = countKeysIn(state, apps);
    this.#facts = costFacts(state.after, this.countKeysOf);
  }

  of(app: App, namespace: string, moment: Moment): Site {
    const key = `${moment} ${namespace}`;
    const sites = cached(this.#sites, app.policy, () => new Map<string, Site>());
    return cached(sites, key, () => {
      const { limitRanges, uncertainRanges, ...rest } = cached(this.#namespaceFacts, key, () =>
        namespaceFactsOf(this.#state, namespace, moment),
      );
      const written = this.#limitRanges.for(app, namespace);
      // A default is a fact about the cluster, which only the governing policy states, and which the real object overrules.
      const real = new Set(limitRanges.map(nameOf));
      const stated = written.filter(({ governing, manifest }) => governing && !real.has(nameOf(manifest.value)));
      const limits = readLimits(
        [...limitRanges, ...stated.map(({ manifest }) => manifest.value)],
        written.filter((range) => !stated.includes(range)).map(({ manifest }) => manifest.value),
        uncertainRanges,
      );
      return { ...rest, limits, facts: this.#facts(app.policy.settings(namespace).quota ?? {}, namespace) };
    });
  }
}
