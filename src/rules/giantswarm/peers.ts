import { APP } from '../../api/giantswarm.ts';
import { identityOf, type KubeObject } from '../../kube/object.ts';
import type { World } from '../../state/world.ts';

/** What an App lays claim to, and the value that it wants there. Two Apps clash if they want different values. */
export type PeerSetting = readonly [subject: readonly (string | undefined)[], value: string];

export interface Rival {
  readonly app: KubeObject;
  readonly value: string;
}

/** Two rivals with different values are enough to find one for any value. */
type Index = ReadonlyMap<string, readonly Rival[]>;

function indexOf(world: World, claimsOf: (app: KubeObject) => Iterable<PeerSetting>): Index {
  const index = new Map<string, Rival[]>();
  for (const app of world.list(APP).objects) {
    for (const [subject, value] of claimsOf(app)) {
      const rivals = index.get(JSON.stringify(subject)) ?? [];
      if (rivals.length < 2 && rivals[0]?.value !== value) rivals.push({ app, value });
      index.set(JSON.stringify(subject), rivals);
    }
  }
  return index;
}

/** Finds another App, in the render or in state, that clashes with a claim. Each world is indexed once. */
export function rivalFinder(
  claimsOf: (app: KubeObject) => Iterable<PeerSetting>,
): (world: World, claim: PeerSetting) => Rival | undefined {
  const indexes = new WeakMap<World, Index>();
  return (world, [subject, value]) => {
    const index = indexes.get(world) ?? indexOf(world, claimsOf);
    indexes.set(world, index);
    return index.get(JSON.stringify(subject))?.find((rival) => rival.value !== value);
  };
}

/** A claim that no two Apps can share. An App never clashes with its own stored copy. */
export function soleClaim(app: KubeObject, ...subject: (string | undefined)[]): PeerSetting {
  return [subject, identityOf(app)];
}

/** Whether state holds every App of a namespace, or without one of all. No App has an empty name. */
export function knowsAppsIn(world: World, namespace?: string): boolean {
  return world.get(APP, namespace, '').status === 'absent';
}
