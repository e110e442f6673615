import { type KustomizationSpec, kustomizationSpec } from '../api/flux-kustomization.ts';
import type { PostBuild } from '../api/render.ts';
import { appFromKustomization, pathInSource } from '../app/flux/kustomization.ts';
import { describeReference, type FluxReference } from '../app/flux/surroundings.ts';
import { FLUX } from '../host/flux.ts';
import { stringAt } from '../kube/json.ts';
import { nameOf } from '../kube/object.ts';
import { sourceOf, subDocument } from '../source/document.ts';
import { parseBlock } from '../source/parse-block.ts';
import type { Variables } from '../source/substitution/index.ts';
import { postBuildVariablesInGit } from '../source/substitution/post-build.ts';
import { mergedVariables } from '../source/substitution/variables.ts';
import { DefinedApp, type Definition, type FollowContext } from './definition.ts';
import { FluxSources } from './flux-source.ts';
import type { Omission } from './member.ts';
import { unfilledIn } from './unfilled.ts';

/** Where `flux` and kubectl's users put a definition that does not say. */
const USUAL_NAMESPACE = 'flux-system';

export function namespaceOf({ manifest }: Definition): string {
  return manifest.value.metadata.namespace ?? USUAL_NAMESPACE;
}

/** With stand-ins for those that are encrypted or not there. */
export function variablesInGit(
  {
    substitute,
    substituteFrom,
  }: {
    readonly substitute: PostBuild['substitute'];
    readonly substituteFrom: readonly { kind: string; name: string; optional?: boolean }[];
  },
  namespace: string,
  definition: Definition,
  referenced: FollowContext['referenced'],
): Variables {
  const holders = substituteFrom.flatMap(({ kind, name, optional }) => {
    const found = referenced.find({ kind, name, namespace }, definition);
    return found || !optional ? [found?.value] : [];
  });
  return postBuildVariablesInGit(holders, substitute);
}

function variablesOf(
  { postBuild }: KustomizationSpec,
  definition: Definition,
  context: FollowContext,
): Variables | undefined {
  if (!postBuild) return undefined;
  const { substituteFrom, substituteStrategy } = postBuild;
  const inGit = variablesInGit(postBuild, namespaceOf(definition), definition, context.referenced);
  const own = { ...inGit, byFlux: { always: substituteStrategy === 'Always' } };
  return mergedVariables(substituteFrom.length > 0 ? context.variables : undefined, own);
}

export async function followKustomization(definition: Definition, context: FollowContext): Promise<Omission[]> {
  const { manifest, cluster } = definition;
  const { value } = manifest;
  const [kind = '', name = '', namespace = namespaceOf(definition)] = ['kind', 'name', 'namespace'].map((field) =>
    stringAt(value.spec, 'sourceRef', field),
  );
  // Without a source it is a patch, unless an app applies it. The app of a Render is the Render's.
  if (kind === '' && !definition.parent) return [];
  if (kind === 'ExternalArtifact' && context.referenced.find({ kind: 'Render', namespace, name }, definition))
    return [];

  const source: FluxReference = { kind, namespace, name };
  const remote = ['secretRef', 'configMapRef']
    .map((it) => stringAt(value.spec, 'kubeConfig', it, 'name'))
    .find(Boolean);
  const placement = {
    ...{ name: nameOf(value), host: FLUX, unguarded: true as const, project: value.metadata.namespace },
    namespace: stringAt(value.spec, 'targetNamespace') ?? value.metadata.namespace,
    server: remote ? [cluster, remote].filter(Boolean).join('/') : cluster,
  };
  const app = new DefinedApp(definition, placement, context);
  const how =
    kind === 'ExternalArtifact' ? `no Render makes ${describeReference(source)}` : `it reads a ${kind} directly`;
  const bypass =
    context.scope === 'chosen' || kind === ''
      ? []
      : [app.bypass(how, sourceOf(manifest, ['spec', 'sourceRef', 'kind']))];
  if (context.scope === 'guarded') return [app.omission(bypass)];

  const unfilled = unfilledIn(stringAt(value.spec, 'path'), stringAt(value.spec, 'targetNamespace'));
  if (unfilled) return [app.omission([app.finding(unfilled, ['spec', 'path']), ...bypass])];
  const spec = parseBlock(kustomizationSpec(), subDocument(manifest, ['spec']));
  if (Array.isArray(spec)) return [app.omission([...spec, ...bypass])];
  const sources = new FluxSources(definition, context);
  const tree = await sources.artifact(source, pathInSource(spec.path));
  if ('rule' in tree) return [app.omission([app.finding(tree, ['spec', 'sourceRef']), ...bypass])];
  const variables = variablesOf(spec, definition, context);
  return [
    app.member({
      ...appFromKustomization(manifest, spec, tree),
      variables,
      findings: [...sources.findings, ...bypass],
    }),
  ];
}
