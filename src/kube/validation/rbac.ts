import { type Check, each, type KindChecks, oneOf, REQUIRED, required, struct } from './checks.ts';
import type { Field } from './field.ts';
import { LABEL_SELECTOR } from './labels.ts';
import { PATH_SEGMENT, SUBDOMAIN } from './values.ts';

const RBAC_GROUP = oneOf('rbac.authorization.k8s.io');

function isClusterWide(field: Field): boolean {
  return field.root.at('kind').text.startsWith('Cluster');
}

const RULES = each(
  struct({ verbs: REQUIRED }, (rule) => {
    const urls = rule.at('nonResourceURLs');
    if (!urls.isFilled) {
      rule.at('apiGroups').require('', 'List the groups; the core group is "".');
      rule.at('resources').require();
    } else if (!isClusterWide(rule)) urls.forbid('in a Role', 'Move the rule to a ClusterRole.');
    else
      for (const key of ['apiGroups', 'resources', 'resourceNames'])
        rule.at(key).forbid('beside nonResourceURLs', 'Make two rules.');
  }),
);

const SUBJECT = struct({ kind: required(oneOf('ServiceAccount User Group')), name: REQUIRED }, (subject) => {
  if (subject.at('kind').text !== 'ServiceAccount') return RBAC_GROUP(subject.at('apiGroup'));
  SUBDOMAIN(subject.at('name'));
  subject.at('apiGroup').forbid('for a ServiceAccount');
  if (isClusterWide(subject)) subject.at('namespace').require('for a ServiceAccount');
});

function binding(roleKinds: string): Check {
  const roleRef = struct({ apiGroup: RBAC_GROUP, kind: required(oneOf(roleKinds)), name: required(PATH_SEGMENT) });
  return struct({ roleRef: required(roleRef), subjects: each(SUBJECT) });
}

export const KINDS: KindChecks = {
  Role: struct({ rules: RULES }),
  ClusterRole: struct({
    rules: RULES,
    aggregationRule: struct({ clusterRoleSelectors: required(each(LABEL_SELECTOR)) }),
  }),
  RoleBinding: binding('Role ClusterRole'),
  ClusterRoleBinding: binding('ClusterRole'),
};
