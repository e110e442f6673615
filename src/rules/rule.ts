import type { Host, SyncOptions } from '../host/host.ts';
import type { Destination } from '../kube/destination.ts';
import type { KubeObject } from '../kube/object.ts';
import type { Policy } from '../policy/policy.ts';
import type { RuleId } from '../report/catalogue/index.ts';
import type { Finding, NotChecked } from '../report/finding.ts';
import type { GapCause } from '../report/fleet-report.ts';
import type { PersonaObservation } from '../report/persona-status.ts';
import type { UsageRow } from '../report/usage.ts';
import type { Budget } from '../source/budget.ts';
import type { ExpectedObject, Resource } from '../source/resource.ts';
import type { Extent, State } from '../state/world.ts';

/** An object from which a controller will install a chart, whose objects cannot be told. */
export interface UnseenChart {
  readonly resource: Resource;
  /** Where the chart goes. */
  readonly namespace: string;
  readonly cause: GapCause;
  /** Whole sentences. */
  readonly reason: string;
}

/** An app as of the revision that it is compared with. */
export interface Base {
  readonly objects: readonly KubeObject[];
  /** Hides the secrets that it was built with. */
  readonly mask: (text: string) => string;
}

/** One expanded app. */
export interface App {
  readonly name: string;
  /** The destination namespace. */
  readonly namespace: string;
  readonly project?: string;
  readonly cluster?: string;
  readonly destination: Destination;
  /** What applies the output, if that is known. */
  readonly host?: Host;
  /** Absent where the host hides them, or is not known. */
  readonly syncOptions?: SyncOptions;
  /** Under `diff`. */
  readonly base?: Base;
  readonly policy: Policy;
  readonly resources: readonly Resource[];
  readonly expected: readonly ExpectedObject[];
  readonly unseen: readonly UnseenChart[];
  /** False when some source could not be read or expanded. What seems absent from the app may then be in that source. */
  readonly whole: boolean;
  readonly budget: Budget;
}

/** What is true of the cluster that the apps under judgement share. */
export interface Facts {
  readonly state: State;
  /** In milliseconds since the epoch. */
  readonly now: number;
  /** Nobody will read what is only an info, so a rule that would give very many need not. */
  readonly skipsInfos?: boolean;
  /** The rows that earlier rules have yielded. */
  readonly usage: readonly UsageRow[];
}

export type Outcome = Finding | NotChecked | { readonly usage: UsageRow } | { readonly observed: PersonaObservation };

interface RuleNeeds {
  /** What it asks of state, so that a live read lists that and no more. */
  readonly reads?: (apps: readonly App[]) => Iterable<Extent>;
  /** What is not checked if it reads an unknown value outside `checking`. Default: `guards`. */
  readonly ids?: readonly RuleId[] | ((namespace: string, app: App, facts: Facts) => Iterable<RuleId>);
  /** The rules in force that unknown objects in this namespace could break. */
  readonly guards?: (namespace: string, app: App, facts: Facts) => Iterable<RuleId>;
}

export interface ObjectRule extends RuleNeeds {
  readonly scope: 'object';
  readonly check: (resource: Resource, app: App, facts: Facts) => Iterable<Outcome>;
}

export interface AppRule extends RuleNeeds {
  readonly scope: 'app';
  readonly check: (app: App, facts: Facts) => Iterable<Outcome>;
}

/** Sees all the apps of one cluster, and says which app's policy is to grade each outcome. */
export interface ClusterRule extends RuleNeeds {
  readonly scope: 'all';
  readonly check: (apps: readonly App[], facts: Facts) => Iterable<readonly [App, Outcome]>;
}

export type Rule = ObjectRule | AppRule | ClusterRule;

/** The rules that these apps call for. A family imports its code only when it has something to check. */
export type RuleFamily = (apps: readonly App[], hasState: boolean) => readonly Rule[] | Promise<readonly Rule[]>;
