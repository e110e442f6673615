import type { Finding } from '../../report/finding.ts';

function patch(kind: string, path: string): string {
  return `Move it to spec.patches, as {target: {kind: ${kind}}, patch: [{op: add, path: ${path}, value: ...}]}.`;
}

function patches(kind: string, parent: string, below: string, fields: string): [field: string, remedy: string][] {
  return fields.split(/\s+/).map((field) => [`${parent}.${field}`, patch(kind, `${below}/${field}`)]);
}

function same(fields: string, remedy: string): [field: string, remedy: string][] {
  return fields.split(' ').map((field) => [`spec.${field}`, remedy]);
}

const POD = '/spec/template/spec';

/** Where the fields go that people know from a Deployment, a Service or an Ingress. */
function places(): Map<string, string> {
  return new Map([
    ...same(
      'replicas minReplicas maxReplicas',
      'Set spec.autoscaling.minReplicas and maxReplicas. Equal values pin the count.',
    ),
    ...same(
      'volumes volumeMounts',
      'Use spec.filesFrom, where one entry such as {configmap: NAME, mountPath: PATH} is both the volume and its mount.',
    ),
    ...same(
      'ports containerPort service.targetPort',
      "Set spec.port to the container's port, and spec.service.port to the Service's.",
    ),
    ...same('service.ports', `Set spec.service.port. For a second port: ${patch('Service', '/spec/ports/-')}`),
    ...same('template', "Write the container's fields, such as image and env, directly under spec."),
    ...same(
      'containers',
      `Write the main container's fields directly under spec. For a sidecar: ${patch('Deployment', `${POD}/containers/-`)}`,
    ),
    ...same('selector', 'Remove it. The selector is always app: NAME.'),
    ...same('labels podLabels', 'Move it to metadata.labels, which every object and the pod get.'),
    ...same('annotations', 'Move it to spec.podAnnotations for the pod, or to metadata.annotations for the objects.'),
    ...same(
      'serviceAccount serviceAccountName',
      "Remove it. The pod uses the generated ServiceAccount, which has the Application's name.",
    ),
    ...same(
      'schedule restartPolicy',
      'Remove it. An Application is always a Deployment; write a Job or a CronJob as a manifest or with a Katalog.',
    ),
    ...same('ingress.hosts ingress.hostnames ingress.rules', 'Use spec.ingress.host, additionalHosts and paths.'),
    ...same(
      'ingress.className ingress.ingressClassName',
      `The platform sets it in Config.spec.application. For another class: ${patch('Ingress', '/spec/ingressClassName')}`,
    ),
    ...patches('Deployment', 'spec', '/spec', 'minReadySeconds revisionHistoryLimit paused'),
    ...patches(
      'Deployment',
      'spec',
      POD,
      `nodeSelector tolerations affinity initContainers priorityClassName runtimeClassName schedulerName nodeName
      hostAliases hostNetwork hostPID hostIPC hostUsers hostname subdomain dnsPolicy dnsConfig enableServiceLinks
      shareProcessNamespace readinessGates resourceClaims`,
    ),
    ...patches(
      'Deployment',
      'spec',
      `${POD}/containers/0`,
      'imagePullPolicy lifecycle workingDir stdin tty terminationMessagePolicy',
    ),
    ...patches('Service', 'spec.service', '/spec', 'type clusterIP sessionAffinity externalTrafficPolicy'),
    ...patches('Service', 'spec.service', '/metadata', 'annotations'),
  ]);
}

/** For such a field, says where it goes rather than list all that an Application has. */
export function withPlace(finding: Finding): Finding {
  const remedy = places().get(finding.field ?? '');
  return remedy ? { ...finding, message: `${finding.field} is not a field of an Application.`, remedy } : finding;
}
