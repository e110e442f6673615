import { BASELINE } from '../api/baseline.ts';
import { CONFIG } from '../api/config.ts';
import type { PolicyKind } from '../api/kind.ts';
import type { LocatedBaseline } from '../report/baseline.ts';
import type { Grading } from '../report/grade.ts';
import type { PolicyIdentity } from '../report/report.ts';
import { locatedBaseline } from './baselines.ts';
import type { Config } from './config-checks.ts';
import { appliesTo, type PolicyObject } from './object.ts';
import { type Configured, mergeConfigs, type Settings } from './settings.ts';

const LAYERS = ['platform', 'repo', 'app'];
const NONE: readonly never[] = [];

/** The policy objects that hold for an app's cluster and project: the platform's first, then the repo's, then its own. */
export class Policy {
  /** Which layer governs. */
  readonly source: PolicyIdentity['source'];
  readonly #base: Policy | undefined;
  readonly #own: readonly PolicyObject[];
  readonly #byKind = new Map<PolicyKind, readonly (readonly PolicyObject[])[]>();
  readonly #joined = new Map<PolicyKind, readonly PolicyObject[]>();
  readonly #byNamespace = new Map<string, Configured>();

  constructor(source: PolicyIdentity['source'], objects: readonly PolicyObject[], base?: Policy) {
    this.source = source;
    this.#own = objects;
    this.#base = base;
  }

  /** With the objects of a cluster, a project or an app added. */
  with(objects: readonly PolicyObject[]): Policy {
    return objects.length === 0 ? this : new Policy(this.source, objects, this);
  }

  /**
   * Every object of a kind; `appliesTo` narrows them to a namespace.
   * Apps that add none of the kind get the very same array, so an index can be cached on it.
   */
  objects<T>(type: PolicyKind<T>): readonly PolicyObject<T>[] {
    const groups = this.objectGroups(type);
    if (groups.length <= 1) return groups[0] ?? NONE;
    const joined =
      this.#joined.get(type) ?? groups.flat().sort((a, b) => LAYERS.indexOf(a.layer) - LAYERS.indexOf(b.layer));
    this.#joined.set(type, joined);
    return joined as readonly PolicyObject<T>[];
  }

  /** The same objects as the arrays that apps share, then the app's own. None of the arrays is empty. */
  objectGroups<T>(type: PolicyKind<T>): readonly (readonly PolicyObject<T>[])[] {
    let groups = this.#byKind.get(type);
    if (!groups) {
      const own = this.#own.filter((object) => object.type === type);
      groups = [...(this.#base?.objectGroups(type) ?? []), ...(own.length > 0 ? [own] : [])];
      this.#byKind.set(type, groups);
    }
    return groups as readonly (readonly PolicyObject<T>[])[];
  }

  settings(namespace: string): Settings {
    return this.#configured(namespace).settings;
  }

  grading(namespace: string): Grading {
    return this.#configured(namespace).grading;
  }

  baselines(namespace: string): readonly LocatedBaseline[] {
    return this.objects(BASELINE)
      .filter((it) => it.governing && appliesTo(it, namespace))
      .map(locatedBaseline);
  }

  /** The Configs behind `settings`; the last that has a field is the one that set it. */
  configs(namespace: string): readonly Config[] {
    return this.#configured(namespace).configs;
  }

  #configured(namespace: string): Configured {
    let configured = this.#byNamespace.get(namespace);
    if (!configured) {
      configured = mergeConfigs(this.objects(CONFIG).filter((config) => appliesTo(config, namespace)));
      this.#byNamespace.set(namespace, configured);
    }
    return configured;
  }
}
