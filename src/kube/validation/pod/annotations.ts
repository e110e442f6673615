import { type Check, LARGEST_INT32, text } from '../checks.ts';
import type { Field } from '../field.ts';
import { hasBackstep } from '../values.ts';

const APP_ARMOR = 'container.apparmor.security.beta.kubernetes.io/';
const SECCOMP =
  /^(?:seccomp\.security\.alpha\.kubernetes\.io\/pod$|container\.seccomp\.security\.alpha\.kubernetes\.io\/)/;
const TYPES: Readonly<Record<string, string>> = { RuntimeDefault: 'runtime/default', Unconfined: 'unconfined' };
const PROFILE_DEMAND = 'be runtime/default, unconfined or localhost/NAME';

const APP_ARMOR_PROFILE = text((it) => /^(?:runtime\/default$|unconfined$|localhost\/)/.test(it), PROFILE_DEMAND);

const SECCOMP_PROFILE: Check = (profile) => {
  const isKnown = /^(?:(?:runtime|docker)\/default$|unconfined$|localhost\/(?!\/))/.test(profile.text);
  if (!isKnown || hasBackstep(profile.text)) profile.must(PROFILE_DEMAND);
};

const DELETION_COST: Check = (cost) => {
  const fits = Number(cost.text) <= LARGEST_INT32 && Number(cost.text) >= -LARGEST_INT32 - 1;
  if (!/^(?:0|-\d+|[1-9]\d*)$/.test(cost.text) || !fits) cost.must('be an integer of 32 bits');
};

function checkAgreement(annotation: Field, profile: Field): void {
  const type = profile.at('type').text;
  const known = Object.hasOwn(TYPES, type) ? TYPES[type] : undefined;
  const expected = type === 'Localhost' ? `localhost/${profile.at('localhostProfile').text}` : known;
  if (expected === undefined || annotation.text.replace(/^docker\//, 'runtime/') === expected) return;
  annotation.conflict(`contradicts securityContext.${profile.key}`, 'Remove the annotation.');
}

/** The annotations of a pod that the server reads. */
export function checkPodAnnotations(template: Field, containers: readonly Field[]): void {
  const annotations = template.at('metadata', 'annotations').members;
  if (annotations.length === 0) return;
  const byName = new Map(containers.map((container) => [container.at('name').text, container]));
  for (const annotation of annotations) {
    const key = String(annotation.key);
    const container = byName.get(key.slice(key.indexOf('/') + 1));
    if (key === 'controller.kubernetes.io/pod-deletion-cost') DELETION_COST(annotation);
    if (key === 'kubernetes.io/config.mirror') template.at('spec', 'nodeName').require('in a mirror pod');
    if (SECCOMP.test(key)) checkSeccomp(annotation, key.startsWith('container.') ? container : template.at('spec'));
    if (key.startsWith(APP_ARMOR)) checkAppArmor(annotation, container);
  }
}

function checkSeccomp(annotation: Field, owner: Field | undefined): void {
  SECCOMP_PROFILE(annotation);
  if (owner) checkAgreement(annotation, owner.at('securityContext', 'seccompProfile'));
}

function checkAppArmor(annotation: Field, container: Field | undefined): void {
  APP_ARMOR_PROFILE(annotation);
  if (container) checkAgreement(annotation, container.at('securityContext', 'appArmorProfile'));
  else
    annotation.conflict('names a container that the pod does not have', 'Correct the name, or remove the annotation.');
}
