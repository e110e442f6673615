import type { RenderSpec, VariablesRef } from '../api/render.ts';
import { objectAt, stringAt } from '../kube/json.ts';
import { describeRef, type KubeObject } from '../kube/object.ts';
import type { Variables } from '../source/substitution/index.ts';
import { postBuildVariables } from '../source/substitution/post-build.ts';
import type { Connection } from '../state/connection.ts';
import { getObject } from '../state/resource.ts';
import { readyOf } from './conditions.ts';
import type { Download } from './download.ts';
import { Failure, failAs } from './failure.ts';
import type { ControllerOptions } from './options.ts';
import { ORIGIN_REVISION, SOURCES, VARIABLES } from './resources.ts';

export interface InputContext {
  readonly connection: Connection;
  readonly options: Pick<ControllerOptions, 'allowCrossNamespaceRefs' | 'allowSecretVariables'>;
}

export interface SourceArtifact extends Download {
  readonly revision: string;
  /** The commit behind an OCI artifact, where that is known; else `revision`. */
  readonly origin: string;
}

export function sourceArtifactOf(source: KubeObject): SourceArtifact | undefined {
  const artifact = objectAt(source, 'status', 'artifact');
  const [url, digest, revision] = ['url', 'digest', 'revision'].map((field) => stringAt(artifact, field));
  if (!url || !digest || !revision) return undefined;
  return { url, digest, revision, origin: stringAt(artifact, 'metadata', ORIGIN_REVISION) ?? revision };
}

/** Like kustomize-controller, this takes a source's artifact whether or not the source is ready. */
export async function readSource(context: InputContext, own: string, spec: RenderSpec): Promise<SourceArtifact> {
  const { kind, name, namespace = own } = spec.sourceRef;
  const label = describeRef({ ...SOURCES[kind], namespace, name });
  if (namespace !== own && !context.options.allowCrossNamespaceRefs) {
    const remedy = `add a ${kind} to ${own}, or have the controller run with --allow-cross-namespace-refs`;
    throw new Failure('AccessDenied', `${label} is in another namespace: ${remedy}`);
  }
  const source = await getObject(context.connection, SOURCES[kind], { namespace, name }).catch(
    failAs('FetchFailed', `cannot read ${label}`),
  );
  if (!source) throw new Failure('SourceNotReady', `${label} does not exist`);
  const artifact = sourceArtifactOf(source);
  if (artifact) return artifact;
  const why = readyOf(source)?.message;
  throw new Failure('SourceNotReady', `${label} has no artifact yet${why ? `: ${why}` : ''}`);
}

async function readHolder(
  context: InputContext,
  namespace: string,
  ref: VariablesRef,
): Promise<KubeObject | undefined> {
  const { kind, name, optional } = ref;
  const label = describeRef({ ...VARIABLES[kind], namespace, name });
  if (kind === 'Secret' && !context.options.allowSecretVariables) {
    const remedy = 'use a ConfigMap, or have the controller run with --allow-secret-variables';
    throw new Failure('AccessDenied', `variables from ${label} are not allowed: ${remedy}`);
  }
  const object = await getObject(context.connection, VARIABLES[kind], { namespace, name }).catch(
    failAs('VariablesFailed', `cannot read ${label}`),
  );
  if (!object && !optional) {
    throw new Failure('VariablesFailed', `${label} does not exist: create it, or mark it optional in substituteFrom`);
  }
  return object;
}

/** With none, Flux substitutes nothing. */
export async function readVariables(
  context: InputContext,
  namespace: string,
  spec: RenderSpec,
): Promise<Variables | undefined> {
  const holders: KubeObject[] = [];
  for (const ref of spec.postBuild.substituteFrom) {
    const holder = await readHolder(context, namespace, ref);
    if (holder) holders.push(holder);
  }
  const variables = postBuildVariables(holders, spec.postBuild.substitute);
  return Object.keys(variables.values).length > 0 ? variables : undefined;
}
