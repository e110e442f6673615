import { isKnownClusterScoped } from '../kube/kinds.ts';
import { describeObject, groupKindOf, groupOf, identityKey, isSopsEncrypted, nameOf } from '../kube/object.ts';
import { preparedKind } from '../kube/schema/prepared.ts';
import type { Finding } from '../report/finding.ts';
import { findingIn, type Manifest, type Reading, sourceOf } from '../source/document.ts';
import type { AppInput } from './input.ts';

// Where a host that builds an app itself takes its objects otherwise than it would take presync's output.

/** Argo CD warns of a repeated object, and applies the last. */
function lastOfEach(manifests: readonly Manifest[], destination: string | undefined): Reading<Manifest> {
  const last = new Map<unknown, Manifest>();
  const findings: Finding[] = [];
  for (const manifest of manifests) {
    const { value } = manifest;
    const type = groupKindOf(value);
    const namespace = isKnownClusterScoped(type) ? undefined : value.metadata.namespace || destination;
    const key = value.metadata.name ? identityKey(type, namespace, nameOf(value)) : manifest;
    const earlier = last.get(key);
    last.set(key, manifest);
    if (!earlier) continue;
    const message = `${describeObject(value)} is given again later, and Argo CD applies only that one.`;
    const problem = { message, remedy: 'Remove one of the two.', related: sourceOf(manifest) };
    findings.push(findingIn(earlier, ['metadata', 'name'], { rule: 'input.skipped', ...problem }));
  }
  return { documents: [...last.values()], findings };
}

function needsNamespace({ value }: Manifest): boolean {
  const isKnown =
    groupOf(value.apiVersion).endsWith('.toolkit.fluxcd.io') || preparedKind(value.apiVersion, value.kind);
  return !value.metadata.namespace && Boolean(isKnown) && !isKnownClusterScoped(groupKindOf(value));
}

function withoutNamespace(manifest: Manifest): Finding {
  return findingIn(manifest, ['metadata'], {
    rule: 'output.no-namespace',
    circumstance: 'without presync',
    message: `${describeObject(manifest.value)} has no namespace, and Flux has no default for it.`,
    remedy: 'Set metadata.namespace, namespace in a kustomization, or targetNamespace on the Flux Kustomization.',
  });
}

export function asHostTakes(read: Reading<Manifest>, { host, namespace }: AppInput): Reading<Manifest> {
  if (host?.name === 'flux') {
    const unplaced = read.documents.filter(
      (it) => needsNamespace(it) && !host.drops(it.value) && !isSopsEncrypted(it.value),
    );
    return { ...read, findings: [...read.findings, ...unplaced.map(withoutNamespace)] };
  }
  const { documents, findings } = lastOfEach(read.documents, namespace);
  return { documents, findings: [...read.findings, ...findings] };
}
