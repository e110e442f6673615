import { countedKinds, isClaimKey, isPodKey } from '../../api/quota-keys.ts';
import { CLAIM, DEPLOYMENT, NAMESPACE, SERVICE } from '../../kube/kinds.ts';
import { type GroupKind, groupKindOf, kindKey } from '../../kube/object.ts';
import { containersOf, podOf, WORKLOAD_KINDS } from '../../kube/workload.ts';
import type { World } from '../../state/world.ts';
import { append, cached } from '../collections.ts';
import type { App, Facts } from '../rule.ts';
import { type Allowance, Allowances, type Cap, isPattern } from './allowances.ts';
import { WORKLOADS } from './charge.ts';
import { type LedgerEntry, ledgerOf, type RenderedObject } from './ledger.ts';
import { isPending } from './pending.ts';
import { Sites } from './sites.ts';
import { type Line, lineOf, Tally } from './tally.ts';

/** One sum that a quota limits: its whole span, one namespace or one app. */
export interface Account {
  readonly allowance: Allowance;
  readonly namespace?: string;
  readonly app?: App;
  /** The apps that are held to it, each with its namespaces that the quota covers. */
  readonly apps: Map<App, string[]>;
}

/** Where an account stands against one of its caps. */
export interface Balance {
  readonly account: Account;
  readonly tally: Tally;
  readonly cap: Cap;
  /** What is not in this render uses. */
  readonly others: bigint;
  readonly steady: bigint;
  readonly peak: bigint;
  /** Why the sums may be too low. */
  readonly unknown?: string;
}

/** The built-in kind that state must have in full for a key's sum to be whole. Deployment stands for all workloads. */
function builtInKindBehind(key: string): GroupKind | undefined {
  if (isPodKey(key) || key === WORKLOADS) return DEPLOYMENT;
  if (isClaimKey(key)) return CLAIM;
  if (key.startsWith('services.')) return SERVICE;
  return countedKinds().get(key);
}

/** Asks for a name that nothing has, which costs less than a listing. */
function isListed(world: World, type: GroupKind, namespace?: string): boolean {
  return world.get(type, namespace, '').status === 'absent';
}

/** The quota accounts of one cluster. A namespace is read once, and only if a quota or a LimitRange has a say in it. */
export class ClusterAccounts {
  readonly allowances: Allowances;
  readonly sites: Sites;
  /** Each app's namespaces, in which it has something. */
  readonly placements: readonly (readonly [App, string])[];
  readonly accounts: readonly Account[];
  readonly #facts: Facts;
  readonly #rendered = new Map<string, RenderedObject[]>();
  /** How many objects and containers each app has in each namespace. */
  readonly #subjects = new Map<App, Map<string, number>>();
  readonly #ledgers = new Map<string, { all: LedgerEntry[]; byApp: Map<App | undefined, LedgerEntry[]> }>();
  readonly #lines = new Map<string, Line[]>();
  readonly #tallies = new Map<App | undefined, Map<string, Tally>>();
  readonly #spans = new Map<Account, string[]>();
  /** The rendered kinds, by their `count/` key. */
  readonly #kinds = new Map<string, GroupKind>();
  /** The kinds besides workloads that some quota measures. */
  readonly #counted: readonly GroupKind[];

  constructor(apps: readonly App[], facts: Facts) {
    this.#facts = facts;
    this.allowances = new Allowances(apps, facts.state);
    this.sites = new Sites(apps, facts.state);
    this.placements = apps.flatMap((app) => this.#place(app));
    this.accounts = this.#openAccounts();
    const keys = this.accounts.flatMap(({ allowance }) => allowance.caps.map(({ key }) => key));
    const needed = [CLAIM, ...[...new Set(keys)].flatMap((key) => this.kindBehind(key) ?? [])];
    const kinds = new Map(needed.map((type) => [kindKey(type), type]));
    for (const type of WORKLOAD_KINDS) kinds.delete(kindKey(type));
    this.#counted = [...kinds.values()];
  }

  #place(app: App): [App, string][] {
    const subjects = cached(this.#subjects, app, () => new Map<string, number>());
    for (const resource of app.resources) {
      const { object } = resource;
      const { namespace } = object.metadata;
      if (!namespace) continue;
      const pod = podOf(object);
      subjects.set(namespace, (subjects.get(namespace) ?? 0) + (pod ? 1 + containersOf(pod).length : 1));
      append(this.#rendered, namespace, { app, resource });
      for (const key of this.sites.countKeysOf(object)) this.#kinds.set(key, groupKindOf(object));
    }
    for (const { namespace } of app.unseen) subjects.set(namespace, subjects.get(namespace) ?? 0);
    return [...subjects.keys()].map((namespace) => [app, namespace]);
  }

  #openAccounts(): Account[] {
    const accounts = new Map<Allowance, Map<unknown, Account>>();
    for (const [app, namespace] of this.placements) {
      for (const allowance of this.allowances.inForce(app, namespace)) {
        const subject = { app: { app }, namespace: { namespace }, team: {}, domain: {} }[allowance.scope];
        const bySubject = cached(accounts, allowance, () => new Map<unknown, Account>());
        const account = cached(bySubject, Object.values(subject)[0], () => ({
          allowance,
          ...subject,
          apps: new Map(),
        }));
        append(account.apps, app, namespace);
      }
    }
    return [...accounts.values()].flatMap((bySubject) => [...bySubject.values()]);
  }

  #ledger(namespace: string, reader: App): { all: LedgerEntry[]; byApp: Map<App | undefined, LedgerEntry[]> } {
    return cached(this.#ledgers, namespace, () => {
      const rendered = this.#rendered.get(namespace) ?? [];
      const all = ledgerOf(
        { namespace, app: rendered[0]?.app ?? reader, rendered, kinds: this.#counted },
        this.sites,
        this.#facts,
      );
      const byApp = new Map<App | undefined, LedgerEntry[]>();
      for (const entry of all) append(byApp, entry.change?.app, entry);
      return { all, byApp };
    });
  }

  kindBehind(key: string): GroupKind | undefined {
    return builtInKindBehind(key) ?? this.#kinds.get(key);
  }

  /** How many checks of a container or an object against a cap or a bound lie ahead. */
  effortOf(app: App, namespace: string): number {
    const caps = this.allowances.inForce(app, namespace).map(({ caps, scopes }) => 1 + caps.length + scopes.length);
    const bounds = this.sites.of(app, namespace, 'after').limits.bounds.map(({ size }) => size);
    const weight = [...caps, ...bounds].reduce((sum, size) => sum + size, 0);
    return weight * (this.#subjects.get(app)?.get(namespace) ?? 0);
  }

  /** What this app renders in a namespace. */
  entriesOf(app: App, namespace: string): readonly LedgerEntry[] {
    return this.#ledger(namespace, app).byApp.get(app) ?? [];
  }

  namespacesOf(account: Account): string[] {
    return cached(this.#spans, account, () => {
      if (account.app) return account.apps.get(account.app) ?? [];
      return account.namespace ? [account.namespace] : this.allowances.namespacesOf(account.allowance);
    });
  }

  tally(account: Account, of: 'all' | 'pending'): Tally {
    const { allowance, app } = account;
    const [reader] = account.apps.keys();
    const scoping = JSON.stringify(allowance.scopes);
    const linesIn = (namespace: string): Line[] => {
      const read = (entries: readonly LedgerEntry[]): Line[] => entries.map((entry) => lineOf(entry, allowance.scopes));
      if (app || !reader) return read(app ? this.entriesOf(app, namespace) : []);
      return cached(this.#lines, `${namespace} ${scoping}`, () => read(this.#ledger(namespace, reader).all));
    };
    const namespaces = this.namespacesOf(account);
    const tallies = cached(this.#tallies, app, () => new Map<string, Tally>());
    return cached(tallies, `${of} ${scoping} ${namespaces}`, () => {
      const lines = namespaces.flatMap(linesIn);
      return new Tally(of === 'all' ? lines : lines.filter(({ entry }) => isPending(entry)));
    });
  }

  /** Why what others use of a key cannot be summed from state, if it cannot. */
  missingState(account: Account, key: string): string | undefined {
    const { before, supplied } = this.#facts.state;
    if (!supplied) return 'what others use is unknown without --state or --live';
    const type = this.kindBehind(key);
    const what = type === DEPLOYMENT ? 'workloads' : `${type?.kind ?? key.replace('count/', '')} objects`;
    const unknown = this.namespacesOf(account).find((namespace) => !type || !isListed(before, type, namespace));
    if (unknown) return `state lacks the ${what} of namespace ${unknown}`;
    const pattern = account.allowance.span?.globs.find(isPattern);
    if (!pattern || !type || isListed(before, type) || isListed(before, NAMESPACE)) return undefined;
    return `more namespaces may match ${pattern}, so state must cover all of them`;
  }
}
