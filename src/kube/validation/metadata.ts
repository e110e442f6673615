import { valueAt } from '../json.ts';
import { groupKindOf, type KubeObject, kindKey, versionOf } from '../object.ts';
import { type Check, each, filled, REQUIRED, required, struct, text } from './checks.ts';
import { Field } from './field.ts';
import { ANNOTATIONS, LABELS } from './labels.ts';
import { DNS_LABEL, PATH_SEGMENT, QUALIFIED_NAME, SERVICE_NAME, SUBDOMAIN, subdomain } from './values.ts';

/** Built-in kinds whose names are free text, or have a grammar of their own. */
const FREELY_NAMED =
  /\.rbac\.authorization\.k8s\.io$|\.certificates\.k8s\.io$|^(?:APIService|CSIDriver|Event|IPAddress|LeaseCandidate|PodDisruptionBudget|StorageVersion)(?:\.|$)/;

/** The groups whose kinds take no finalizer without a domain, other than Kubernetes' own. */
const STRICT_ON_FINALIZERS =
  /^(?:v1|(?:apps|autoscaling|batch|(?:discovery|networking|rbac\.authorization|scheduling|storage)\.k8s\.io)\/.*)$/;
const OWN_FINALIZERS = ['kubernetes', 'orphan', 'foregroundDeletion'];

function nameCheckOf(object: KubeObject): Check {
  const key = kindKey(groupKindOf(object));
  switch (key) {
    case 'Service':
      return SERVICE_NAME;
    case 'Namespace':
    case 'StatefulSet.apps':
      return DNS_LABEL;
    case 'CronJob.batch':
      return subdomain(52);
    case 'Job.batch':
      // The name becomes a label's value.
      return valueAt(object, 'spec', 'manualSelector') === true ? SUBDOMAIN : subdomain(63);
    default:
      return FREELY_NAMED.test(key) ? PATH_SEGMENT : SUBDOMAIN;
  }
}

function checkName(metadata: Field, check: Check): void {
  const [name, prefix] = [metadata.at('name'), metadata.at('generateName')];
  // The server keeps 58 characters of the prefix and adds five.
  const made = `${prefix.text.slice(0, 58)}xxxxx`;
  check(name.isFilled ? name : new Field(made, ({ message }) => prefix.must(message.replace(/^.*?, but must /, ''))));
}

export const OWNED_FINALIZER: Check = text(
  (name) => name.includes('/') || OWN_FINALIZERS.includes(name),
  'start with a domain, as in example.com/name',
);

const OWNERS: Check = each(
  struct({
    apiVersion: required(
      text((it) => it.split('/').length < 3 && versionOf(it) !== '', 'be a version such as apps/v1'),
    ),
    kind: REQUIRED,
    name: REQUIRED,
    uid: REQUIRED,
  }),
  (owners) => {
    // The server removes an exact repeat.
    const distinct = new Map(owners.items.map((it) => [it.at('uid').text, it.at('controller')]));
    const [, ...others] = [...distinct.values()].filter(({ value }) => value === true);
    for (const other of others) other.must('be true for one owner only');
  },
);

const FINALIZERS: Check = each(filled(QUALIFIED_NAME), (list) => {
  const names = list.items.map((it) => it.text);
  if (names.includes('orphan') && names.includes('foregroundDeletion')) {
    list.conflict('has both orphan and foregroundDeletion', 'Keep only one of the two.');
  }
});

const METADATA: Check = struct({
  namespace: DNS_LABEL,
  labels: LABELS,
  annotations: ANNOTATIONS,
  ownerReferences: OWNERS,
  finalizers: FINALIZERS,
});

/** Without a schema, the kind may be served by an aggregated API with naming rules of its own. */
export function checkMetadata(root: Field, object: KubeObject, hasSchema: boolean): void {
  const metadata = root.at('metadata');
  checkName(metadata, hasSchema ? nameCheckOf(object) : PATH_SEGMENT);
  METADATA(metadata);
  if (!object.metadata.finalizers || !STRICT_ON_FINALIZERS.test(object.apiVersion)) return;
  each(OWNED_FINALIZER)(metadata.at('finalizers'));
}
