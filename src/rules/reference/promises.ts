import type { Creation } from '../../api/creation-settings.ts';
import { once } from '../../api/kind.ts';
import { exportsOf } from '../../kube/exports.ts';
import { type Json, listAt, memberOf } from '../../kube/json.ts';
import { type GroupKind, groupKindOf, identityKey, type KubeObject, kindKey } from '../../kube/object.ts';
import { remembering } from '../../kube/remembering.ts';
import type { Settings } from '../../policy/settings.ts';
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
/** Text, and for what stood in braces the fields to try. */
const partsOf = remembering((template) =>
  template
    .split(/[{}]/)
    .map((part, index) => (index % 2 === 0 ? part : part.split('|')))
    .filter(Boolean),
);

function valuesAt(object: KubeObject, field: string): Json[] {
  const steps = stepsOf(field);
  const values: Json[] = [];
  const collect = (value: Json | undefined, depth: number): void => {
    if (value === undefined || value === null) return;
    const step = steps[depth];
    if (step === '*') for (const item of listAt(value)) collect(item, depth + 1);
    else if (step !== undefined) collect(memberOf(value, step), depth + 1);
    else if (value !== false && value !== 'false' && value !== '') values.push(value);
  };
  collect(object, 0);
  return values;
}

function namesFrom(template: string, object: KubeObject): string[] {
  const textsAt = (field: string): string[] => valuesAt(object, field).filter((value) => typeof value === 'string');
  let names = [''];
  for (const part of partsOf(template)) {
    const texts = typeof part === 'string' ? [part] : part.map(textsAt).find(({ length }) => length > 0);
    if (!texts) return [];
    names = names.slice(0, Math.ceil(MOST_NAMES / texts.length)).flatMap((name) => texts.map((text) => name + text));
  }
  return names;
}

const creationsByKind = oncePer(({ creates = {} }: Settings) =>
  remembering((kind): readonly Creation[] =>
    [kind, '*'].flatMap((key) => [
      ...(builtIn().get(key) ?? []),
      ...((Object.hasOwn(creates, key) && creates[key]) || []),
    ]),
  ),
);

function promisedBy(object: KubeObject, app: App): string[] {
  const own = object.metadata.namespace ?? ANYWHERE;
  const settings = app.policy.settings(object.metadata.namespace ?? app.namespace);
  const promised = exportsOf(object).map(({ type, name }) => identityKey(type, own, name));
  for (const { kind, names, anyNamespace, when } of creationsByKind(settings)(kindKey(groupKindOf(object)))) {
    if (when && !when.some((field) => valuesAt(object, field).length > 0)) continue;
    const namespace = anyNamespace || kind === 'Namespace' ? ANYWHERE : own;
    for (const template of names)
      for (const name of namesFrom(template, object)) promised.push(identityKey({ group: '', kind }, namespace, name));
  }
  return promised;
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
