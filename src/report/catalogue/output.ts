import type { RuleRecord } from './record.ts';

export const OUTPUT_RULES = [
  {
    id: 'output.empty',
    severity: 'error',
    fixed: true,
    reason: 'The app renders no objects, and a host would prune everything that it had.',
    remedy:
      "Check the path. To empty the app on purpose, pass --allow-empty, Argo CD's allow-empty parameter or a Render's allowEmpty.",
  },
  {
    id: 'output.duplicate',
    severity: 'error',
    fixed: true,
    reason: 'Two objects have the same kind, namespace and name, so only one of them would be applied.',
    remedy: 'Rename or remove one. To change a generated object, use spec.patches.',
  },
  {
    id: 'output.schema',
    severity: 'error',
    circumstances: {
      'newer-cluster': 'warning',
      'cluster-setting': 'warning',
      'already-deployed': 'warning',
      'partial-object': 'warning',
      dropped: 'warning',
      'hidden-options': 'warning',
    },
    reason:
      'The API server would refuse the object, or drop a field that it does not know. It only warns where a newer release, a feature gate or the object that exists may make it legal.',
    remedy: 'Correct the field.',
  },
  {
    id: 'output.immutable',
    severity: 'error',
    circumstances: { 'hidden-options': 'warning', unsure: 'warning', replaced: 'info' },
    needs: 'state',
    reason:
      'The API server would refuse to update the object that exists, or the one at the base of a diff. It only warns inside a host, which hides whether the sync is forced.',
    remedy: 'Undo the change, rename the object, or tell the host to replace it.',
  },
  {
    id: 'output.size',
    severity: 'warning',
    circumstances: { 'any-request': 'error' },
    reason:
      'Client-side apply keeps a copy of the object in an annotation, and the annotations may hold 256 KiB. An object over 3 MiB is an error however it is applied.',
    remedy: 'Use server-side apply for it, or make it smaller.',
  },
  {
    id: 'output.unknown-kind',
    absentFrom: 'cluster',
    severity: 'warning',
    circumstances: { removed: 'error' },
    needs: 'state',
    reason:
      'The destination does not serve this kind or version, and the app brings no CRD for it. A built-in version that the destination has removed is an error.',
    remedy: 'Correct apiVersion and kind, or install the CRD first.',
  },
  {
    id: 'output.helm-release',
    severity: 'error',
    reason: "A HelmRelease's chart does not render with its values and post-renderers, so Flux could not install it.",
    remedy: 'Correct the values, the patches or the chart.',
  },
  {
    id: 'output.helm-hook',
    severity: 'warning',
    reason:
      'A Flux Kustomization applies a Helm hook or test as a plain object: once, in no order, and a delete hook at once.',
    remedy: "Switch it off in the chart's values, or deploy the chart with a HelmRelease.",
  },
  {
    id: 'output.no-name',
    severity: 'error',
    fixed: true,
    reason: 'An object has only a generateName, and goes to Flux or into a folder, which kustomize must build.',
    remedy: 'Give it metadata.name.',
  },
  {
    id: 'output.no-namespace',
    severity: 'warning',
    circumstances: { 'without presync': 'error' },
    reason:
      'Flux has no default namespace, and presync cannot add one: SOPS has signed the object, or its app does not use presync.',
    remedy: 'Set metadata.namespace, with "sops edit" if it is encrypted, or targetNamespace in the Kustomization.',
  },
  {
    id: 'output.foreign-namespace',
    severity: 'ignore',
    reason: "An object goes to a namespace other than the app's destination.",
    remedy: 'Remove metadata.namespace, or move the object to an app for that namespace.',
  },
  {
    id: 'output.cluster-scoped',
    severity: 'ignore',
    reason: 'An object is cluster-scoped, so it affects more than the namespace of its team.',
    remedy: 'Move the object to an app that may manage the cluster.',
  },
] as const satisfies readonly RuleRecord[];
