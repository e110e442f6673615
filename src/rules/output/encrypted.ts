import { describeObject, isSopsEncrypted } from '../../kube/object.ts';
import { findingAt } from '../../source/resource.ts';
import type { ObjectRule } from '../rule.ts';

/** Every other object is given its namespace, but a change would break the signature of this one. */
export const unplacedCiphertext: ObjectRule = {
  scope: 'object',
  ids: [],
  check(resource, { host }) {
    const { object, verbatim, implied } = resource;
    if (!verbatim || implied || !isSopsEncrypted(verbatim) || host?.name === 'argocd') return [];
    if (verbatim.metadata.namespace || !object.metadata.namespace) return [];
    return [
      findingAt(resource, ['metadata'], {
        rule: 'output.no-namespace',
        message: `${describeObject(object)} is encrypted with SOPS, so it cannot be given its namespace, and Flux refuses an object without one.`,
        remedy: `Set metadata.namespace to ${object.metadata.namespace} with "sops edit", or set targetNamespace in the Kustomization.`,
        volatile: true,
      }),
    ];
  },
};
