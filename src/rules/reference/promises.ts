import type { Creation } from '../../api/creation-settings.ts';
import { once } from '../../api/kind.ts';
import { exportsOf } from '../../kube/exports.ts';
import { type Json, listAt, stringAt, valueAt } from '../../kube/json.ts';
import { type GroupKind, groupKindOf, identityKey, type KubeObject, kindKey } from '../../kube/object.ts';
import { remembering } from '../../kube/remembering.ts';
import type { Resource } from '../../source/resource.ts';
import { appliedResources, comesAndGoes } from '../applied.ts';
import { append, oncePer } from '../collections.ts';
import type { App } from '../rule.ts';
import { builtInCreations } from './controllers.ts';

const ANYWHERE = '*';
const LONGEST_NAME = 253;
/** Two lists in one name multiply. */
const MOST_NAMES = 10_000;

const builtIn = once(() => new Map(Object.entries(builtInCreations())));
const stepsOf = remembering((field) => [...field.matchAll(/\[(.+?)\]|[^.[]+/g)].map(([step, key]) => key ?? step));
/** Text at the even positions, and what stood in braces at the odd ones. */
const partsOf = remembering((template) => template.split(/[{}]/));

function valuesAt(object: KubeObject, field: string): Json[] {
  const steps = stepsOf(field);
  // Most objects lack the field, and this is asked of them all.
  const list = steps.indexOf('*');
  if (valueAt(object, ...(list < 0 ? steps : steps.slice(0, list))) === undefined) return [];
  let values: Json[] = [object];
  for (const step of steps) {
    values = values.flatMap((value) => (step === '*' ? listAt(value) : [valueAt(value, step) ?? null]));
  }
  return values.filter((value) => value !== null && value !== false && value !== 'false' && value !== '');
}

function namesFrom(template: string, object: KubeObject): string[] {
  const textsAt = (field: string): string[] => valuesAt(object, field).flatMap((value) => stringAt(value) ?? []);
  let names = [''];
  for (const [index, part] of partsOf(template).entries()) {
    const options = index % 2 === 0 ? [[part]] : part.split('|').map(textsAt);
    const texts = options.find(({ length }) => length > 0);
    if (!texts) return [];
    names = names.slice(0, Math.ceil(MOST_NAMES / texts.length)).flatMap((name) => texts.map((text) => name + text));
  }
  return names;
}

function creationsOf(object: KubeObject, app: App): Creation[] {
  const { creates } = app.policy.settings(object.metadata.namespace ?? app.namespace);
  return [kindKey(groupKindOf(object)), '*']
    .flatMap((key) => [
      ...(builtIn().get(key) ?? []),
      ...((creates && Object.hasOwn(creates, key) && creates[key]) || []),
    ])
    .filter(({ when }) => !when || when.some((field) => valuesAt(object, field).length > 0));
}

function promisedBy(object: KubeObject, app: App): string[] {
  const own = object.metadata.namespace ?? ANYWHERE;
  const created = creationsOf(object, app).flatMap(({ kind, names, anyNamespace }) => {
    const namespace = anyNamespace || kind === 'Namespace' ? ANYWHERE : own;
    return names
      .flatMap((it) => namesFrom(it, object))
      .map((name) => identityKey({ group: '', kind }, namespace, name));
  });
  return [...created, ...exportsOf(object).map(({ type, name }) => identityKey(type, own, name))];
}

const promisedIn = oncePer((app: App) => oncePer((object: KubeObject) => promisedBy(object, app)));

function* patternsOf(name: string): Generator<string> {
  yield name;
  for (let cut = 0; cut < name.length; cut++) yield* [`${name.slice(0, cut)}*`, `*${name.slice(cut + 1)}`];
}

/** The objects that a controller will make or fill in for those of some apps. */
class Promises {
  /** By identity, in which a name may start or end with `*`. */
  readonly #makers = new Map<string, Resource[]>();
  readonly #hasPatterns: boolean;

  constructor(apps: readonly App[], resourcesOf: (app: App) => readonly Resource[]) {
    for (const app of apps) {
      for (const resource of resourcesOf(app))
        for (const identity of promisedIn(app)(resource.object)) append(this.#makers, identity, resource);
    }
    this.#hasPatterns = [...this.#makers.keys()].some((identity) => identity.includes('*'));
  }

  makersOf(type: GroupKind, namespace: string | undefined, name: string): readonly Resource[] {
    if (this.#makers.size === 0 || name.length > LONGEST_NAME) return [];
    const places = namespace === undefined ? [ANYWHERE] : [namespace, ANYWHERE];
    for (const candidate of this.#hasPatterns ? patternsOf(name) : [name]) {
      const makers = places.flatMap((place) => this.#makers.get(identityKey(type, place, candidate)) ?? []);
      if (makers.length > 0) return makers;
    }
    return [];
  }
}

/** The promises that an object of an app can count on. */
export type PromisesTo = (reader: Resource, app: App) => Promises;

export function promisesOf(apps: readonly App[]): PromisesTo {
  const sure = once(() => new Promises(apps, appliedResources));
  const possible = once(() => new Promises(apps, ({ resources }) => resources));
  return (reader, app) => (comesAndGoes(reader, app) ? possible() : sure());
}

export const ownPromises = oncePer((app: App) => promisesOf([app]));

/** The app's own objects for which a controller will make one that `reader` needs. */
export function makersFor(reader: Resource, app: App, type: GroupKind, name: string): readonly Resource[] {
  return ownPromises(app)(reader, app).makersOf(type, reader.object.metadata.namespace, name);
}
