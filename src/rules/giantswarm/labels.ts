import { CLUSTER_LABEL, MANAGEMENT_VERSION, RETIRED_VERSION, VERSION_LABEL } from '../../api/giantswarm.ts';
import { clusterIdOf, isInCluster, isOrganisationManaged } from '../../api/giantswarm-app.ts';
import { isOperatorVersion } from '../../api/giantswarm-settings.ts';
import { labelOf } from '../../kube/object.ts';
import type { Finding } from '../../report/finding.ts';
import { quoteValue } from '../../report/wording.ts';
import { findingAt } from '../../source/resource.ts';
import type { AppCheck, AppUnderCheck } from './check.ts';

function clusterLabel({ resource, object, namespace }: AppUnderCheck): Finding[] {
  if (clusterIdOf(object)) return [];
  return [
    findingAt(resource, ['metadata', 'labels', CLUSTER_LABEL], {
      rule: 'giantswarm.cluster-label',
      message: `The label ${CLUSTER_LABEL} is not set, and ${namespace} holds the Apps of several clusters.`,
      remedy: `Set the label ${CLUSTER_LABEL} to the name of the cluster that this App is for.`,
    }),
  ];
}

function versionFault(version: string | undefined, inCluster: boolean): string | undefined {
  if (!version) return 'is not set, so no app-operator would install this App';
  if (inCluster && version !== MANAGEMENT_VERSION) {
    return `is ${quoteValue(version)}, but an in-cluster App must have ${MANAGEMENT_VERSION}`;
  }
  if (version === RETIRED_VERSION) return `is ${RETIRED_VERSION}, the retired operator for Helm 2`;
  return isOperatorVersion(version) ? undefined : `is ${quoteValue(version)}, which is not a version`;
}

function versionLabel({ resource, object, namespace }: AppUnderCheck): Finding[] {
  const fault = versionFault(labelOf(object, VERSION_LABEL), isInCluster(object));
  if (!fault) return [];
  const remedy = isInCluster(object)
    ? `Set it to ${MANAGEMENT_VERSION}, which selects the management cluster's own app-operator.`
    : `Set it to the value that the App chart-operator in ${namespace} has. Policy can default it with Config.spec.giantswarm.appOperatorVersion.`;
  const message = `The label ${VERSION_LABEL} ${fault}.`;
  return [
    findingAt(resource, ['metadata', 'labels', VERSION_LABEL], { rule: 'giantswarm.version-label', message, remedy }),
  ];
}

/** One label or the other decides which app-operator takes the App. */
export const labelCheck: AppCheck = {
  check: (subject) => (isOrganisationManaged(subject.object) ? clusterLabel(subject) : versionLabel(subject)),
};
