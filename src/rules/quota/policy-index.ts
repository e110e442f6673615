import type { PolicyKind } from '../../api/kind.ts';
import { GlobIndex } from '../../kube/glob-index.ts';
import { appliesTo, ownNamespace, type PolicyObject } from '../../policy/object.ts';
import { cached } from '../collections.ts';
import type { App } from '../rule.ts';

const FEW = 16;

/**
 * The policy objects of one kind in all apps, by namespace.
 * A fleet has about as many quotas as namespaces, so matching each against each would be quadratic.
 */
export class PolicyIndex<T> {
  readonly #type: PolicyKind<T>;
  readonly #index = new GlobIndex<PolicyObject<T>>();
  readonly #byNamespace = new Map<string, PolicyObject<T>[]>();
  readonly #members = new Map<readonly PolicyObject<T>[], ReadonlySet<PolicyObject<T>>>();

  constructor(type: PolicyKind<T>, apps: readonly App[], globsOf?: (value: T) => readonly string[] | undefined) {
    this.#type = type;
    const groups = new Set(apps.flatMap(({ policy }) => policy.objectGroups(type)));
    for (const object of new Set([...groups].flat())) {
      const own = ownNamespace(object);
      const globs = own ? [own] : (globsOf?.(object.value) ?? object.scope.namespaces ?? ['*']);
      for (const glob of globs) this.#index.add(glob, object);
    }
  }

  /** Those of any app that may hold in this namespace, as far as their metadata says. */
  in(namespace: string): readonly PolicyObject<T>[] {
    return cached(this.#byNamespace, namespace, () => {
      return [...new Set(this.#index.candidates(namespace))].filter((object) => appliesTo(object, namespace));
    });
  }

  /** Those among them that this app's policy holds. */
  for(app: App, namespace: string): readonly PolicyObject<T>[] {
    return app.policy.objectGroups(this.#type).flatMap((group) => {
      // A project's own few must not be looked for among those of all projects.
      if (group.length <= FEW || group.length < this.in(namespace).length)
        return group.filter((object) => appliesTo(object, namespace));
      const members = cached(this.#members, group, () => new Set(group));
      return this.in(namespace).filter((object) => members.has(object));
    });
  }
}
