import { type Json, listAt, stringAt, valueAt } from '../../kube/json.ts';
import { groupOf, identityKey, identityOf, type KubeObject } from '../../kube/object.ts';
import { containersOf, podOf } from '../../kube/workload.ts';
import { append, oncePer } from '../collections.ts';
import type { App } from '../rule.ts';
import type { Reference } from './references.ts';

const RBAC = 'rbac.authorization.k8s.io';

const jobsByWord = oncePer((app: App): ReadonlyMap<string, readonly KubeObject[]> => {
  const jobs = new Map<string, KubeObject[]>();
  for (const { object } of app.resources) {
    const pod = (object.kind === 'Job' || object.kind === 'CronJob') && podOf(object);
    const texts = (pod ? containersOf(pod) : []).flatMap(({ spec }) => [
      ...listAt(spec, 'command'),
      ...listAt(spec, 'args'),
      ...listAt(spec, 'env').map((variable) => valueAt(variable, 'value')),
    ]);
    const words = new Set(texts.flatMap((text) => stringAt(text)?.split(/[^-a-z0-9.]+/) ?? []));
    for (const word of words) append(jobs, word, object);
  }
  return jobs;
});

function accountKey(namespace: string | undefined, name: string | undefined): string {
  return `${namespace}/${name}`;
}

function mayCreateSecrets(role: KubeObject): boolean {
  const has = (rule: Json, field: string, value: string): boolean =>
    listAt(rule, field).some((it) => it === value || it === '*');
  return listAt(role, 'rules').some(
    (rule) => has(rule, 'apiGroups', '') && has(rule, 'resources', 'secrets') && has(rule, 'verbs', 'create'),
  );
}

/** The ServiceAccounts that the app's own roles allow to create Secrets. */
function accountsCreatingSecrets({ resources }: App): Set<string> {
  const objects = resources.map(({ object }) => object).filter(({ apiVersion }) => groupOf(apiVersion) === RBAC);
  const roles = new Set(objects.filter(mayCreateSecrets).map(identityOf));
  const grants = ({ metadata, roleRef }: KubeObject): boolean => {
    const [kind = '', name = ''] = [stringAt(roleRef, 'kind'), stringAt(roleRef, 'name')];
    return roles.has(identityKey({ group: RBAC, kind }, kind === 'Role' ? metadata.namespace : undefined, name));
  };
  return new Set(
    objects
      .filter(grants)
      .flatMap(({ metadata, subjects }) =>
        listAt(subjects).map((it) => accountKey(stringAt(it, 'namespace') ?? metadata.namespace, stringAt(it, 'name'))),
      ),
  );
}

/** The workloads that may create Secrets, by their namespace. */
const secretCreators = oncePer((app: App): ReadonlyMap<string | undefined, readonly KubeObject[]> => {
  const accounts = accountsCreatingSecrets(app);
  const creators = new Map<string | undefined, KubeObject[]>();
  for (const { object } of accounts.size > 0 ? app.resources : []) {
    const [{ namespace }, pod] = [object.metadata, podOf(object)];
    const account = stringAt(pod?.spec, 'serviceAccountName') ?? stringAt(pod?.spec, 'serviceAccount') ?? 'default';
    if (pod && accounts.has(accountKey(namespace, account))) append(creators, namespace, object);
  }
  return creators;
});

/** Charts make their webhooks' certificates with a Job, and all that shows of it is `--secret-name=NAME`. */
export function jobNaming(name: string, reader: KubeObject, app: App): KubeObject | undefined {
  return jobsByWord(app)
    .get(name)
    ?.find((job) => job !== reader);
}

/** Argo CD's Redis, Contour and MetalLB have the name in their code, so all that shows is the right to create Secrets. */
export function creatorOfSecret({ path }: Reference, reader: KubeObject, app: App): KubeObject | undefined {
  // A pod's init containers can make what its others read as variables, but not what it mounts.
  const isAfterInit = path.includes('containers') && listAt(podOf(reader)?.spec, 'initContainers').length > 0;
  return secretCreators(app)
    .get(reader.metadata.namespace)
    ?.find((it) => it !== reader || isAfterInit);
}
