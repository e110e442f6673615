import { CLUSTER_PERSONA_KINDS } from '../../api/cluster-persona.ts';
import type { Envelope } from '../../api/fields.ts';
import { POLICY_RESOURCE_QUOTA, QUOTA, type QuotaSpec } from '../../api/quota.ts';
import { chargedKey } from '../../api/quota-keys.ts';
import { matchesAnyGlob } from '../../kube/glob.ts';
import { compareText, type JsonObject, objectAt, type Path, valueAt } from '../../kube/json.ts';
import { RESOURCE_QUOTA } from '../../kube/kinds.ts';
import { type KubeObject, nameOf } from '../../kube/object.ts';
import { appliesTo, type PolicyObject } from '../../policy/object.ts';
import type { RuleId } from '../../report/catalogue/index.ts';
import type { SourceLocation } from '../../report/finding.ts';
import type { UsageRow } from '../../report/usage.ts';
import { sourceOf } from '../../source/document.ts';
import type { State } from '../../state/world.ts';
import { everyVersion } from '../applied.ts';
import { cached } from '../collections.ts';
import type { App } from '../rule.ts';
import { type Amounts, NOTHING, ONE, readAmounts } from './amounts.ts';
import { WORKLOADS } from './charge.ts';
import { PolicyIndex } from './policy-index.ts';
import { type QuotaScope, readScopes } from './scopes.ts';

/** One number that a sum may reach but not pass. */
export interface Cap {
  readonly rule: RuleId;
  /** As the quota spells it. */
  readonly name: string;
  /** As charges spell it. */
  readonly key: string;
  readonly limit: bigint;
  /** The quota's `status.used`. */
  readonly used?: bigint;
  readonly source?: () => SourceLocation;
}

/** A Quota, a ResourceQuota or a ClusterPersona's resourceQuotas, in one shape. */
export interface Allowance extends Pick<UsageRow, 'kind' | 'scope'> {
  readonly name: string;
  readonly caps: readonly Cap[];
  readonly pendingCaps: readonly Cap[];
  readonly scopes: readonly QuotaScope[];
  /** For a team or a domain: the namespaces that are summed, and the globs that name them. */
  readonly span?: { readonly globs: readonly string[]; readonly covers: (namespace: string) => boolean };
}

type Quota = PolicyObject<Envelope<QuotaSpec>>;

const PERSONA_KEYS = {
  maxCPUPerNamespace: 'requests.cpu',
  maxMemoryPerNamespace: 'requests.memory',
  maxPodsPerNamespace: 'pods',
  maxPVCsPerNamespace: 'persistentvolumeclaims',
};

function sourceIn(object: PolicyObject | undefined, ...path: Path): Cap['source'] {
  return object && (() => sourceOf(object.manifest, ['spec', ...path]));
}

function capsOf(rule: RuleId, hard: JsonObject | undefined, locate: (name: string) => Cap['source']): Cap[] {
  return [...readAmounts(hard)]
    .sort(([a], [b]) => compareText(a, b))
    .flatMap(([name, limit]) => {
      const key = chargedKey(name);
      return key ? { rule, name, key, limit, source: locate(name) } : [];
    });
}

function countCap(rule: RuleId, most: number | undefined, source: Cap['source']): Cap[] {
  return most === undefined ? [] : [{ rule, name: WORKLOADS, key: WORKLOADS, limit: BigInt(most) * ONE, source }];
}

function globsOf({ metadata, spec }: Quota['value']): readonly string[] | undefined {
  return spec.namespaces ?? (metadata.namespace ? [metadata.namespace] : undefined);
}

function covers(quota: Quota, namespace: string): boolean {
  return matchesAnyGlob(globsOf(quota.value) ?? ['*'], namespace) && appliesTo(quota, namespace);
}

function fromQuota(quota: Quota): Allowance {
  const { scope, hard, maxWorkloads, pending } = quota.value.spec;
  const globs = globsOf(quota.value) ?? quota.scope.namespaces ?? ['*'];
  return {
    kind: 'Quota',
    name: quota.value.metadata.name,
    scope,
    scopes: [],
    caps: [
      ...capsOf(`quota.${scope}`, hard, (name) => sourceIn(quota, 'hard', name)),
      ...countCap('quota.concurrency', maxWorkloads, sourceIn(quota, 'maxWorkloads')),
    ],
    pendingCaps: [
      ...countCap('quota.pending-count', pending?.maxWorkloads, sourceIn(quota, 'pending', 'maxWorkloads')),
      ...capsOf('quota.pending-resources', pending?.hard, (name) => sourceIn(quota, 'pending', 'hard', name)),
    ],
    span:
      scope === 'team' || scope === 'domain' ? { globs, covers: (namespace) => covers(quota, namespace) } : undefined,
  };
}

function fromPersona(persona: PolicyObject): Allowance {
  const { value } = persona.manifest;
  const caps = Object.entries(PERSONA_KEYS).flatMap(([field, name]) => {
    const hard = { [name]: valueAt(value.spec, 'resourceQuotas', field) ?? undefined };
    return capsOf('quota.namespace', hard, () => sourceIn(persona, 'resourceQuotas', field));
  });
  return { kind: 'ClusterPersona', name: nameOf(value), scope: 'namespace', scopes: [], caps, pendingCaps: [] };
}

/** By charged key. `status.used` holds only for the scopes that it was summed under. */
function usedIn(live: KubeObject | undefined, scopes: readonly QuotaScope[]): Amounts {
  const isAlike = live && JSON.stringify(readScopes(objectAt(live.spec))) === JSON.stringify(scopes);
  const used = isAlike ? readAmounts(objectAt(live, 'status', 'used')) : NOTHING;
  return new Map([...used].map(([name, amount]) => [chargedKey(name) ?? name, amount]));
}

function fromResourceQuota(quota: KubeObject, live: KubeObject | undefined, written?: PolicyObject): Allowance {
  const scopes = readScopes(objectAt(quota.spec));
  const used = usedIn(live, scopes);
  const hard = objectAt(quota.spec, 'hard') ?? objectAt(quota === live ? live.status : undefined, 'hard');
  const caps = capsOf('quota.resource-quota', hard, (name) => sourceIn(written, 'hard', name));
  return {
    kind: 'ResourceQuota',
    name: nameOf(quota),
    scope: 'namespace',
    scopes,
    caps: caps.map((cap) => ({ ...cap, used: used.get(cap.key) })),
    pendingCaps: [],
  };
}

function signatureOf({ kind, name, scope, scopes, caps, pendingCaps, span }: Allowance): string {
  const limits = [...caps, ...pendingCaps].map((cap) => `${cap.rule} ${cap.name} ${cap.limit}`);
  return JSON.stringify([kind, name, scope, scopes, limits, span?.globs]);
}

/** Finds the quotas in force. One that is written twice, in two apps or in policy and in state, is one. */
export class Allowances {
  readonly #state: State;
  readonly #quotas: PolicyIndex<Envelope<QuotaSpec>>;
  readonly #resourceQuotas: PolicyIndex<unknown>;
  readonly #personas: readonly PolicyIndex<unknown>[];
  readonly #made = new Map<object, Map<string, Allowance>>();
  readonly #alike = new Map<string, Allowance>();
  readonly #inForce = new Map<App['policy'], Map<string, Allowance[]>>();
  #spans: Map<Allowance, Set<string>> | undefined;

  constructor(apps: readonly App[], state: State) {
    this.#state = state;
    this.#quotas = new PolicyIndex(QUOTA, apps, globsOf);
    this.#resourceQuotas = new PolicyIndex(POLICY_RESOURCE_QUOTA, apps);
    this.#personas = CLUSTER_PERSONA_KINDS.map((type) => new PolicyIndex(type, apps));
  }

  /** `place` keeps apart what looks alike but holds for other namespaces. */
  #once(from: object, place: string, make: () => Allowance): Allowance {
    const byPlace = cached(this.#made, from, () => new Map<string, Allowance>());
    return cached(byPlace, place, () => {
      const allowance = make();
      return cached(this.#alike, `${place} ${signatureOf(allowance)}`, () => allowance);
    });
  }

  #ofQuota(quota: Quota): Allowance {
    return this.#once(quota, `${quota.scope.namespaces} ${globsOf(quota.value)}`, () => fromQuota(quota));
  }

  #ofResourceQuota(quota: KubeObject, namespace: string, written?: PolicyObject): Allowance {
    return this.#once(quota, namespace, () => {
      const live = this.#state.before.get(RESOURCE_QUOTA, namespace, nameOf(quota));
      return fromResourceQuota(quota, live.status === 'found' ? live.object : undefined, written);
    });
  }

  inForce(app: App, namespace: string): readonly Allowance[] {
    const byNamespace = cached(this.#inForce, app.policy, () => new Map<string, Allowance[]>());
    return cached(byNamespace, namespace, () => this.#gather(app, namespace));
  }

  #gather(app: App, namespace: string): Allowance[] {
    const all = [
      ...this.#quotas.for(app, namespace).flatMap((quota) => (covers(quota, namespace) ? this.#ofQuota(quota) : [])),
      ...this.#personas
        .flatMap((index) => index.for(app, namespace))
        .map((it) => this.#once(it, '', () => fromPersona(it))),
      ...this.#resourceQuotas.for(app, namespace).map((it) => this.#ofResourceQuota(it.manifest.value, namespace, it)),
      ...everyVersion(this.#state, RESOURCE_QUOTA, namespace).map((it) => this.#ofResourceQuota(it, namespace)),
    ];
    return [...new Set(all)].filter(({ caps, pendingCaps }) => caps.length + pendingCaps.length > 0);
  }

  /** The namespaces of a team or a domain, as far as they are known or named outright. */
  namespacesOf(allowance: Allowance): string[] {
    this.#spans ??= this.#findSpans();
    const named = allowance.span?.globs.filter((glob) => !isPattern(glob) && allowance.span?.covers(glob)) ?? [];
    return [...new Set([...(this.#spans.get(allowance) ?? []), ...named])].sort();
  }

  #findSpans(): Map<Allowance, Set<string>> {
    const spans = new Map<Allowance, Set<string>>();
    for (const namespace of this.#state.possible.namespaces()) {
      for (const allowance of this.#quotas.in(namespace).map((quota) => this.#ofQuota(quota))) {
        if (allowance.span?.covers(namespace)) cached(spans, allowance, () => new Set<string>()).add(namespace);
      }
    }
    return spans;
  }
}

export function isPattern(glob: string): boolean {
  return /[*?[]/.test(glob);
}
