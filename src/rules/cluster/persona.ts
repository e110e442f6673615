import { CLUSTER_PERSONA, type ClusterPersonaSpec } from '../../api/cluster-persona.ts';
import type { Envelope } from '../../api/fields.ts';
import type { Path } from '../../kube/json.ts';
import { appliesTo, type PolicyObject } from '../../policy/object.ts';
import type { Finding, Measure, Problem } from '../../report/finding.ts';
import { sourceOf } from '../../source/document.ts';
import { findingAt, type Resource } from '../../source/resource.ts';
import type { App } from '../rule.ts';

export type ClusterPersona = PolicyObject<Envelope<ClusterPersonaSpec>>;

/** How one object falls short of a ClusterPersona. */
export interface Shortfall extends Problem {
  readonly path: Path;
  /** The field of the persona's `spec` that makes the demand. */
  readonly demand: Path;
  readonly measure?: Measure;
}

export function personasIn(namespace: string, { policy }: App): ClusterPersona[] {
  return policy.objects(CLUSTER_PERSONA).filter((persona) => appliesTo(persona, namespace));
}

export function personasFor({ object }: Resource, app: App): ClusterPersona[] {
  const namespace = object.metadata.namespace ?? (object.kind === 'Namespace' ? object.metadata.name : undefined);
  return personasIn(namespace ?? app.namespace, app);
}

export function describePersona(persona: ClusterPersona): string {
  return `ClusterPersona ${persona.value.metadata.name}`;
}

export function findingFor(
  resource: Resource,
  persona: ClusterPersona,
  { path, demand, ...problem }: Shortfall,
): Finding {
  return findingAt(resource, path, { ...problem, related: sourceOf(persona.manifest, ['spec', ...demand]) });
}
