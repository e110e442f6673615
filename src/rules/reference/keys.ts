import { possibleHosts } from '../../host/index.ts';
import { listAt, objectAt, type Path, stringAt } from '../../kube/json.ts';
import { CONFIG_MAP, SECRET } from '../../kube/kinds.ts';
import { type KubeObject, refOf } from '../../kube/object.ts';
import { closestWord, listed, quoteValue } from '../../report/wording.ts';
import { sourceOf } from '../../source/document.ts';
import { fieldToEdit, findingAt, type Resource } from '../../source/resource.ts';
import { findFor } from '../applied.ts';
import { oncePer } from '../collections.ts';
import type { App, ObjectRule, Outcome } from '../rule.ts';
import { makersFor } from './promises.ts';
import { effectOf, type Reference, referencesOf } from './references.ts';
import { jobNaming } from './writers.ts';

const RULE = 'reference.key';
const MOST_LISTED = 10;

const keysOf = oncePer(
  (holder: KubeObject): ReadonlySet<string> =>
    new Set(['data', 'stringData', 'binaryData'].flatMap((field) => Object.keys(objectAt(holder, field) ?? {}))),
);

/** A variable has its `key` beside the name, and a volume has `items`. */
function keyPathsOf(workload: KubeObject, { path }: Reference): Path[] {
  const beside = path.slice(0, -1);
  const items = listAt(workload, ...beside, 'items').map((_, index) => [...beside, 'items', index, 'key']);
  return [[...beside, 'key'], ...items];
}

/** Why the object may have more keys in the cluster than in its manifest. */
function doubtAbout(holder: KubeObject, { type, name }: Reference, workload: Resource, app: App): string | undefined {
  if (makersFor(workload, app, type, name).length > 0) return 'is also written by a controller';
  if (type === SECRET && keysOf(holder).size === 0) return 'is empty, so something else may fill it';
  if (jobNaming(name, workload.object, app)) return 'is named by a Job of this app, which may fill it';
  const isShared = possibleHosts(app.host).some((host) => host.createsOnly(holder) || host.takesPartial(holder, {}));
  return isShared ? 'is marked to leave room for the fields of another manager' : undefined;
}

function keyFinding(workload: Resource, reference: Reference, key: string, holder: Resource): Outcome {
  const { path } = reference;
  const { effect, ...grade } = effectOf(reference);
  const { kind, metadata } = holder.object;
  const keys = [...keysOf(holder.object)];
  const meant = closestWord(key, keys);
  const field = fieldToEdit(workload, path);
  const has = keys.length > 0 && keys.length <= MOST_LISTED ? ` It has ${listed(keys)}.` : '';
  return findingAt(workload, path, {
    rule: RULE,
    message: `${kind} ${metadata.name} has no key ${quoteValue(key)}, ${effect}.${has}`,
    ...grade,
    remedy: meant ? `Set ${field} to ${meant}, or add the key.` : `Add the key to the ${kind}, or correct ${field}.`,
    related: sourceOf(holder.manifest, ['metadata', 'name']),
  });
}

function* checkKeys(workload: Resource, reference: Reference, app: App): Generator<Outcome> {
  const { object } = workload;
  const { type, name } = reference;
  const holder = (type === CONFIG_MAP || type === SECRET) && findFor(workload, app, type, name);
  if (!holder) return;
  for (const path of keyPathsOf(object, reference)) {
    const key = stringAt(object, ...path);
    if (!key || keysOf(holder.object).has(key)) continue;
    app.budget.spend('steps', keysOf(holder.object).size);
    const doubt = doubtAbout(holder.object, reference, workload, app);
    if (doubt) yield { rule: RULE, reason: `${type.kind} ${name} ${doubt}.`, object: refOf(object) };
    else yield keyFinding(workload, { ...reference, path }, key, holder);
  }
}

export const missingKeys: ObjectRule = {
  scope: 'object',
  ids: [RULE],
  check: (workload, app) => referencesOf(workload.object).flatMap((it) => [...checkKeys(workload, it, app)]),
};
