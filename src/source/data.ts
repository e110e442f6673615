import { posix } from 'node:path';
import { isList, isObject, type Json, stringAt } from '../kube/json.ts';
import type { Finding, Problem } from '../report/finding.ts';
import { type Document, sourceOf } from './document.ts';
import { withoutExcerpt } from './excerpt.ts';
import { KUSTOMIZATION_NAMES } from './kustomize/names.ts';

interface StandIn extends Problem {
  readonly pattern: RegExp;
}

const MANIFEST_AS_TEXT: StandIn = {
  pattern: /(?:^|[\s"{])apiVersion"?[:=\uff1a]/,
  rule: 'input.invalid',
  message: 'This looks like a Kubernetes object, but YAML reads it as one string.',
  remedy: 'Put a colon and a plain space after each key, and no quotes around the whole object.',
};

export const LFS_POINTER: StandIn = {
  pattern: /^version https:\/\/git-lfs\.\S+ oid /,
  rule: 'input.unsupported',
  message: 'This is a Git LFS pointer, not the content of the file.',
  remedy: 'Commit the file without LFS, or fetch it: run "git lfs pull", or enable LFS on the Argo CD repository.',
};

/** Valid YAML in place of the manifests that the author meant. To skip it would have the host prune them. */
const STAND_INS: readonly StandIn[] = [
  LFS_POINTER,
  {
    pattern: /^\$ANSIBLE_VAULT;/,
    rule: 'input.unsupported',
    message: 'This file is encrypted with Ansible Vault.',
    remedy: 'Encrypt manifests with SOPS. If the file holds none, name it in .presyncignore.',
  },
  {
    pattern: /^\S+\.(?:ya?ml|json)$/i,
    rule: 'input.invalid',
    message: 'This document is only a path, as when Git checks out a link as a file.',
    remedy: 'Check out again with core.symlinks=true. If it is no link, name the file in .presyncignore.',
  },
  MANIFEST_AS_TEXT,
];

const MISNAMED = /^kustomi[sz](?:e|ation)(?:\.\w+)*$/i;
const KUSTOMIZE_GROUP = 'kustomize.config.k8s.io/';

const SKIPPED: Problem = {
  rule: 'input.skipped',
  message: 'This document has no apiVersion, kind or metadata, so it is taken for data and left out.',
  remedy: 'Add those fields if it is a manifest. Otherwise, naming the file in .presyncignore ends this notice.',
};

function standInFor(value: Json): StandIn | undefined {
  const texts = (isList(value) ? value : [value]).filter((item) => typeof item === 'string');
  // A list of paths is data, as in a list of files to lint.
  const candidates = isList(value) ? [MANIFEST_AS_TEXT] : STAND_INS;
  return candidates.find(({ pattern }) => texts.some((text) => pattern.test(text)));
}

/** The finding about a document that is no Kubernetes object. */
export function findingAboutData(document: Document): Finding {
  const { rule, message, remedy } = standInFor(document.value) ?? SKIPPED;
  // Nothing says what data is, so it may be a secret.
  return { rule, message, remedy, source: withoutExcerpt(sourceOf(document)) };
}

/** A kustomization under a name that kustomize does not look for, whose folder would be read as plain files. */
export function misnamedKustomization(document: Document): Finding | undefined {
  const { value, home } = document;
  const name = posix.basename(home?.path ?? '');
  if (!MISNAMED.test(name) || KUSTOMIZATION_NAMES.includes(name) || !isObject(value)) return undefined;
  if (!(stringAt(value, 'apiVersion') ?? KUSTOMIZE_GROUP).startsWith(KUSTOMIZE_GROUP)) return undefined;
  return {
    rule: 'input.invalid',
    message: `This is a kustomization, but kustomize does not know the name ${name}, so it would not be built.`,
    remedy: 'Rename it to kustomization.yaml, in lower case. Use "git mv", as some disks ignore the case.',
    source: withoutExcerpt(sourceOf(document)),
  };
}
