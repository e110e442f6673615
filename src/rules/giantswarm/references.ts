import { CLUSTER_LABEL } from '../../api/giantswarm.ts';
import {
  type AppReference,
  clusterIdOf,
  clusterValuesName,
  isInCluster,
  isInOrganisation,
  referencesOfApp,
  specText,
} from '../../api/giantswarm-app.ts';
import { formatPath, type Path } from '../../kube/json.ts';
import { CONFIG_MAP } from '../../kube/kinds.ts';
import { identityKey, type KubeObject, labelOf, nameOf } from '../../kube/object.ts';
import type { Finding } from '../../report/finding.ts';
import { listed, quoteValue } from '../../report/wording.ts';
import { findingAt } from '../../source/resource.ts';
import { ownPromises } from '../reference/promises.ts';
import type { Outcome } from '../rule.ts';
import { type AppCheck, type AppUnderCheck, perhapsUnread, unknown } from './check.ts';

const MISSING = 'giantswarm.reference-missing';
const MANAGED_BY_LABEL = 'giantswarm.io/managed-by';

type Complete = Required<AppReference>;

function invalid({ resource }: AppUnderCheck, path: Path, message: string, remedy: string): Finding {
  return findingAt(resource, path, { rule: 'giantswarm.invalid', message, remedy });
}

/** app-operator ignores a reference whose name is empty, but for a kubeconfig that it needs. */
function isUsed(object: KubeObject, { field, name }: AppReference): boolean {
  return field === 'kubeConfig' ? !isInCluster(object) : field === 'extraConfigs' || Boolean(name);
}

function incomplete(subject: AppUnderCheck): Finding[] {
  return referencesOfApp(subject.object).flatMap((reference) => {
    const lacks = (['name', 'namespace'] as const).filter((key) =>
      isUsed(subject.object, reference) ? !reference[key] : reference[key] === undefined,
    );
    if (lacks.length === 0) return [];
    const { path, type } = reference;
    const remedy = `Give both the name and the namespace of the ${type.kind}, or remove the reference.`;
    return invalid(subject, path, `${formatPath(path)} has no ${listed(lacks, 'or')}.`, remedy);
  });
}

function completeReferences(object: KubeObject): Complete[] {
  return referencesOfApp(object).filter((it): it is Complete => isUsed(object, it) && Boolean(it.name && it.namespace));
}

function* repeated(subject: AppUnderCheck): Generator<Finding> {
  const seen = new Set<string>();
  for (const { field, type, namespace, name, path } of completeReferences(subject.object)) {
    if (field !== 'extraConfigs') continue;
    const identity = identityKey(type, namespace, name);
    const message = `spec.extraConfigs names ${type.kind} ${namespace}/${name} twice.`;
    if (seen.has(identity)) yield invalid(subject, path, message, 'Remove one of the two.');
    seen.add(identity);
  }
}

/** Apps of the catalog `default` are installed by the platform, which finds their user values by name. */
function misnamed(subject: AppUnderCheck): Finding[] {
  const { object } = subject;
  if (specText(object, 'catalog') !== 'default') return [];
  const own = nameOf(object);
  const prefix = `${labelOf(object, CLUSTER_LABEL) ?? ''}-`;
  const stems = !isInOrganisation(object) && own.startsWith(prefix) ? [own, own.slice(prefix.length)] : [own];
  return referencesOfApp(object).flatMap(({ field, type, name, path }) => {
    const allowed = stems.map((stem) => `${stem}-user-${type === CONFIG_MAP ? 'values' : 'secrets'}`);
    if (field !== 'userConfig' || !name || allowed.includes(name)) return [];
    const message = `The user ${type.kind} is ${quoteValue(name)}, but for the catalog "default" it must be ${listed(allowed, 'or')}.`;
    return invalid(subject, [...path, 'name'], message, `Rename the ${type.kind} and this reference to ${allowed[0]}.`);
  });
}

/** With the label, another tool is trusted to bring these objects later. */
function mustExist(object: KubeObject): Complete[] {
  return labelOf(object, MANAGED_BY_LABEL) ? [] : completeReferences(object);
}

/** These two are generated a little after a new cluster is. */
function comesWithCluster(object: KubeObject, { field, type, name }: Complete): boolean {
  if (field === 'kubeConfig') return true;
  return type === CONFIG_MAP && (field === 'config' || name === clusterValuesName(clusterIdOf(object) ?? ''));
}

function missing({ resource, object }: AppUnderCheck, reference: Complete): Finding {
  const { type, namespace, name, path } = reference;
  const role = resource.origin(path).by === 'user' ? 'names' : 'defaults to';
  const transient = comesWithCluster(object, reference);
  const mend = `${transient ? 'If the cluster is still being created, try again, or use --live with --wait. Otherwise add' : 'Add'} the ${type.kind}, or correct ${formatPath(path)}.`;
  return findingAt(resource, path, {
    rule: MISSING,
    message: `${formatPath(path)} ${role} ${type.kind} ${namespace}/${name}, which is neither in this sync nor in the cluster.`,
    remedy: `${mend} If another tool creates it later, label the App ${MANAGED_BY_LABEL}.`,
    ...(transient && { transient }),
  });
}

function* existence(subject: AppUnderCheck): Generator<Outcome> {
  const { resource, object, state, app } = subject;
  const promises = ownPromises(app)(resource, app);
  for (const reference of mustExist(object)) {
    const { type, namespace, name } = reference;
    const { status } = state.after.get(type, namespace, name);
    if (status === 'found' || promises.makersOf(type, namespace, name).length > 0) continue;
    const question = `whether ${type.kind} ${namespace}/${name} exists`;
    if (status === 'unknown') yield unknown(subject, MISSING, question, { ...type, namespace });
    else yield app.whole ? missing(subject, reference) : perhapsUnread(subject, MISSING);
  }
}

export const referenceCheck: AppCheck = {
  reads: (object) => mustExist(object).map(({ type, namespace }) => ({ ...type, namespace })),
  check: (subject) => [...incomplete(subject), ...repeated(subject), ...misnamed(subject), ...existence(subject)],
};
