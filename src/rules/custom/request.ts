import { once } from '../../api/kind.ts';
import { type CelResult, unwrap } from '../../cel/evaluate.ts';
import type { Trouble } from '../../cel/trouble.ts';
import { type CelMap, LazyMap, toCel, type Value, watched } from '../../cel/values.ts';
import { type Json, jsonEquals, type Path, stringAt, valueAt } from '../../kube/json.ts';
import { NAMESPACE, pluralOf } from '../../kube/kinds.ts';
import { groupKindOf, groupOf, isKind, isSopsEncrypted, type KubeObject, versionOf } from '../../kube/object.ts';
import { checkCustomResource } from '../../kube/schema/crd.ts';
import { decodeBuiltIn } from '../../kube/schema/decoded.ts';
import { preparedKind } from '../../kube/schema/prepared.ts';
import { quietly, type UnknownTest, unknownTestOf } from '../../kube/unknown-reads.ts';
import { redact } from '../../state/redact.ts';
import type { Lookup, State } from '../../state/world.ts';
import { oncePer } from '../collections.ts';
import type { App, Facts } from '../rule.ts';
import { anyDefinitionOf, definitionOf, trustedDefinitionOf } from '../schema/definitions.ts';
import { withServerFields } from './server-fields.ts';

export type Operation = 'CREATE' | 'UPDATE';

/** What resource rules look at. */
export interface AdmissionTarget {
  readonly object: KubeObject;
  readonly group: string;
  readonly version: string;
  readonly resource: string;
  /** The name that a team's CRD gives it, which can bring it under a rule but not out of one. */
  readonly claimedResource: string;
}

/** The admission request that applying an object would make. */
export interface Request extends AdmissionTarget {
  readonly existing: () => Lookup;
  readonly namespaces: () => KnownNamespace;
  /** `object`, `oldObject`, `request`, `namespaceObject` or `authorizer`. */
  readonly input: (name: string) => CelResult | undefined;
  /** `object` once more, with `onRead` told of each field that is asked for. */
  readonly watched: (onRead: (path: Path) => void) => Value;
}

/** As the cluster has it, and as the app brings it. A team writes the latter, so it excuses nothing from platform policy. */
export interface KnownNamespace {
  readonly inCluster: KubeObject | undefined;
  readonly inApp: KubeObject | undefined;
}

export function unknown(reason: string): Trouble {
  return { trouble: 'unknown', reason };
}

/** An object as policies see it, which is after the server has filled in its defaults. */
export function admitted(object: KubeObject, crd: KubeObject | undefined, app: App): Json {
  const readable = isSopsEncrypted(object) ? { ...object, sops: undefined } : object;
  const builtIn = decodeBuiltIn(readable);
  if (builtIn || !crd) return builtIn ?? readable;
  const { defaulted, steps } = checkCustomResource(crd, readable);
  app.budget.spend('steps', steps / 4);
  return defaulted;
}

function isRedacted(object: KubeObject): boolean {
  return jsonEquals(redact(object), object);
}

function oldObjectOf(object: KubeObject, existing: Lookup, decode: (old: KubeObject) => Json): CelResult {
  if (existing.status === 'absent') return { value: null };
  if (existing.status !== 'found') return unknown('it reads oldObject, which needs state (--state or --live)');
  if (isRedacted(existing.object) && !isRedacted(object))
    return unknown('it reads oldObject, of which state holds only a part');
  return { value: toCel(decode(existing.object)) };
}

function onlyInServer(what: string): Trouble {
  return unknown(`it reads ${what}, which only the API server knows`);
}

function attributesOf({ object, group, version, resource, existing }: Request): Value {
  const kind = { group, version, kind: object.kind };
  const known = toCel({
    kind,
    requestKind: kind,
    resource: { group, version, resource },
    requestResource: { group, version, resource },
    name: object.metadata.name,
    namespace: object.metadata.namespace,
    operation: existing().status === 'found' ? 'UPDATE' : 'CREATE',
    dryRun: false,
  });
  return new LazyMap(
    (key) => (key === 'userInfo' ? unwrap(onlyInServer('request.userInfo')) : undefined),
    known as CelMap,
  );
}

const ownNamespaces = oncePer(({ resources }: App): ReadonlyMap<string | undefined, KubeObject> => {
  const objects = resources.map(({ object }) => object).filter((object) => isKind(object, NAMESPACE));
  return new Map(objects.map((object) => [object.metadata.name, object]));
});

function namespacesOf(name: string, app: App, state: State): KnownNamespace {
  const lookup = state.before.get(NAMESPACE, undefined, name);
  return { inCluster: lookup.status === 'found' ? lookup.object : undefined, inApp: ownNamespaces(app).get(name) };
}

function namespaceObjectOf(request: Request, app: App): CelResult {
  if (request.object.metadata.namespace === undefined) return { value: null };
  const { inCluster, inApp } = request.namespaces();
  const namespace = inCluster ?? (app.policy.source === 'platform' ? undefined : inApp);
  if (!namespace) return unknown('it reads namespaceObject, which needs the Namespace in state (--state or --live)');
  return { value: toCel(decodeBuiltIn(namespace) ?? namespace) };
}

function watch(value: Json, isUnknown: UnknownTest | undefined, onRead: (path: Path) => void): Value {
  return watched(toCel(value), (path, isValueRead) => {
    const member = isUnknown && isValueRead ? valueAt(value, ...path) : undefined;
    if (isUnknown && [member].flat().some(isUnknown)) {
      unwrap(unknown('it reads a value that is encrypted or not at hand'));
    }
    onRead(path);
  });
}

export function targetOf(object: KubeObject, app: App, state?: State): AdmissionTarget {
  const { apiVersion, kind } = object;
  const target = { object, group: groupOf(apiVersion), version: versionOf(apiVersion) };
  const usual = pluralOf(kind);
  if (preparedKind(apiVersion, kind)) return { ...target, resource: usual, claimedResource: usual };
  const pluralIn = (crd: KubeObject | undefined): string => stringAt(crd, 'spec', 'names', 'plural') ?? usual;
  const trusted = trustedDefinitionOf(object, app, state);
  return {
    ...target,
    resource: pluralIn(trusted),
    claimedResource: pluralIn(trusted ?? anyDefinitionOf(object, app, state)),
  };
}

export function requestFor(object: KubeObject, app: App, { state, now }: Facts): Request {
  const type = groupKindOf(object);
  const { metadata } = object;
  const defaulted = (it: KubeObject): KubeObject => admitted(it, definitionOf(it, app, state), app) as KubeObject;
  const decode = (it: KubeObject): Json => {
    const existing = request.existing();
    return withServerFields(defaulted(it), existing.status === 'found' ? defaulted(existing.object) : undefined, now);
  };
  const isUnknown = unknownTestOf(object);
  // CEL can often decide in spite of an unknown value, so it does its own watching, on a plain copy.
  const decoded = once(() => (isUnknown ? quietly(() => structuredClone(decode(object))) : decode(object)));
  const inputs: Readonly<Record<string, () => CelResult>> = {
    object: once(() => ({ value: isUnknown ? request.watched(() => {}) : toCel(decoded()) })),
    oldObject: once(() => oldObjectOf(object, request.existing(), decode)),
    request: once(() => ({ value: attributesOf(request) })),
    namespaceObject: once(() => namespaceObjectOf(request, app)),
    authorizer: () => onlyInServer('authorizer'),
  };
  const request: Request = {
    ...targetOf(object, app, state),
    existing: once(
      (): Lookup => (metadata.name ? state.before.get(type, metadata.namespace, metadata.name) : { status: 'absent' }),
    ),
    namespaces: once(() => namespacesOf(metadata.namespace ?? '', app, state)),
    input: (input) => (Object.hasOwn(inputs, input) ? inputs[input]?.() : undefined),
    watched: (onRead) => watch(decoded(), isUnknown, onRead),
  };
  return request;
}
