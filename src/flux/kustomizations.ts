import { posix } from 'node:path';
import type { AppInput } from '../app/input.ts';
import { stringAt, valueAt } from '../kube/json.ts';
import type { KubeObject } from '../kube/object.ts';
import type { Finding } from '../report/finding.ts';
import { listed } from '../report/wording.ts';
import { dependenciesOf } from './depends-on.ts';
import { keyOf } from './resources.ts';
import { SEALED_FOLDER } from './sealed.ts';

/** Keep in step with flux/admission-policy.yaml. */
const CHANGING = ['targetNamespace', 'namePrefix', 'nameSuffix', 'images', 'patches', 'components', 'commonMetadata'];

function isSet(kustomization: KubeObject, field: string): boolean {
  return Object.keys(valueAt(kustomization, 'spec', field) ?? {}).length > 0;
}

export function appliesSealed(kustomization: KubeObject): boolean {
  return posix.join('/', stringAt(kustomization, 'spec', 'path') ?? '', '/') === `/${SEALED_FOLDER}/`;
}

function* findingsOf(kustomization: KubeObject, render: KubeObject): Generator<Finding> {
  const subject = `Kustomization ${keyOf(kustomization)}`;
  const isMoved =
    stringAt(kustomization, 'spec', 'targetNamespace') === stringAt(render, 'spec', 'kustomize', 'namespace');
  const fields = CHANGING.filter((field) => isSet(kustomization, field) && !(field === 'targetNamespace' && isMoved));
  if (fields.length > 0) {
    const renamed = fields.includes('targetNamespace') ? ', where targetNamespace is called namespace' : '';
    yield {
      rule: 'fleet.bypass',
      message: `${subject} changes the objects after they were checked, with ${listed(fields)}.`,
      remedy: `Move that to the Render's spec.kustomize${renamed}.`,
    };
  }
  if (isSet(kustomization, 'postBuild') && !appliesSealed(kustomization)) {
    yield {
      rule: 'fleet.bypass',
      message: `${subject} substitutes variables after the objects were checked, with postBuild.`,
      remedy: `Move postBuild to the Render. If a Secret that SOPS has encrypted needs it, keep it on both, and set the Kustomization's path to ./${SEALED_FOLDER}.`,
    };
  }
  if (dependenciesOf(kustomization).length > 0 && dependenciesOf(render).length === 0) {
    yield {
      rule: 'policy.ignored',
      message: `The dependsOn of ${subject} does not order commits: Flux compares revisions only within one source.`,
      remedy: "Copy it to the Render's spec.dependsOn.",
    };
  }
}

/** What the Kustomizations that apply a Render's artifact add to its app. */
export function settingsFrom(
  kustomizations: readonly KubeObject[],
  render: KubeObject,
): Pick<AppInput, 'findings' | 'syncOptions'> {
  if (kustomizations.length === 0) return {};
  return {
    findings: kustomizations.flatMap((it) => [...findingsOf(it, render)]),
    syncOptions: { force: kustomizations.every((it) => valueAt(it, 'spec', 'force') === true) },
  };
}

/** Then the cluster that the controller runs in is not the destination. */
export function appliesElsewhere(kustomization: KubeObject): boolean {
  return isSet(kustomization, 'kubeConfig');
}
