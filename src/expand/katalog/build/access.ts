import type { EntryOf } from '../../../api/katalog/resources.ts';
import { type DraftObject, from, unlessEmpty } from '../../draft.ts';
import type { Builder, Builders } from './builder.ts';

const RBAC_GROUP = 'rbac.authorization.k8s.io';
const RBAC = `${RBAC_GROUP}/v1`;

function role({ rules }: EntryOf<'roles'>): DraftObject {
  return {
    rules: from(
      'rules',
      rules?.map((rule) => ({ ...rule, resourceNames: unlessEmpty(rule.resourceNames) })),
    ),
  };
}

function binding(roleKind: 'Role' | 'ClusterRole'): Builder<'roleBindings'>['build'] {
  return ({ roleRef, subjects }, building) => {
    // Only a RoleBinding lends its namespace to a ServiceAccount.
    const namespace = roleKind === 'ClusterRole' ? building.namespace : undefined;
    const placed = subjects?.map((subject) =>
      subject.kind === 'ServiceAccount' ? { ...subject, namespace: subject.namespace ?? namespace } : subject,
    );
    return {
      roleRef: from('roleRef', {
        apiGroup: roleRef.apiGroup ?? RBAC_GROUP,
        kind: roleRef.kind ?? roleKind,
        name: roleRef.name,
      }),
      subjects: from('subjects', placed),
    };
  };
}

function namespace({ finalizers }: EntryOf<'namespaces'>): DraftObject {
  return { spec: finalizers && { finalizers: from('finalizers', finalizers) } };
}

type AccessList = 'namespaces' | 'serviceAccounts' | 'roles' | 'clusterRoles' | 'roleBindings' | 'clusterRoleBindings';

export const ACCESS_BUILDERS: Builders<AccessList> = {
  namespaces: { apiVersion: 'v1', kind: 'Namespace', suffix: '-ns', build: namespace },
  serviceAccounts: { apiVersion: 'v1', kind: 'ServiceAccount', suffix: '-sa', build: () => ({}) },
  roles: { apiVersion: RBAC, kind: 'Role', suffix: '-role', build: role },
  clusterRoles: { apiVersion: RBAC, kind: 'ClusterRole', suffix: '-cluster-role', build: role },
  roleBindings: { apiVersion: RBAC, kind: 'RoleBinding', suffix: '-rolebinding', build: binding('Role') },
  clusterRoleBindings: { apiVersion: RBAC, kind: 'ClusterRoleBinding', suffix: '-crb', build: binding('ClusterRole') },
};
