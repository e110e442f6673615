import { type Render, relativePathOf, renderSchema } from '../api/render.ts';
import { appFromRender } from '../app/flux/render.ts';
import { describeReference } from '../app/flux/surroundings.ts';
import { hasVariables } from '../app/input.ts';
import { toJson } from '../emit/serialise.ts';
import { FLUX } from '../host/flux.ts';
import { objectAt, stringAt } from '../kube/json.ts';
import { isSopsEncrypted, type KubeObject, nameOf } from '../kube/object.ts';
import type { Finding } from '../report/finding.ts';
import { type Manifest, sourceOf } from '../source/document.ts';
import { parseValue, problemFinding } from '../source/parse-manifest.ts';
import type { Variables } from '../source/substitution/index.ts';
import { postBuildVariables } from '../source/substitution/post-build.ts';
import { mergedVariables } from '../source/substitution/variables.ts';
import { DefinedApp, type Definition, type FollowContext, notFollowed } from './definition.ts';
import { variablesInGit } from './flux-kustomization.ts';
import { FluxSources } from './flux-source.ts';
import type { Omission } from './member.ts';

interface FollowedRender extends Render {
  readonly definition: Definition;
  readonly namespace: string;
  readonly app: DefinedApp;
}

function variablesOf(
  render: FollowedRender,
  { referenced, variables, scope }: FollowContext,
): Variables | Finding | undefined {
  const { substitute, substituteFrom } = render.spec.postBuild;
  if (scope === 'every') {
    const inGit = variablesInGit(render.spec.postBuild, render.namespace, render.definition, referenced);
    return mergedVariables(substituteFrom.length > 0 ? variables : undefined, inGit);
  }
  const holders: KubeObject[] = [];
  for (const [index, { kind, name, optional }] of substituteFrom.entries()) {
    const reference = { kind, name, namespace: render.namespace };
    const found = referenced.find(reference, render.definition);
    if (found && !isSopsEncrypted(found.value)) {
      holders.push(found.value);
    } else if (!hasVariables(variables) && (found || !optional)) {
      const why = `its variables are in ${describeReference(reference)}, which is ${found ? 'encrypted' : 'not at hand'}`;
      const remedy = `Pass the ${kind} in the same file as the Render, or the variables with --var-file or --var.`;
      return render.app.finding(notFollowed(why, remedy, 'variables'), ['spec', 'postBuild', 'substituteFrom', index]);
    }
  }
  // The command line's would switch substitution on in an app whose host has none.
  return mergedVariables(substituteFrom.length > 0 ? variables : undefined, postBuildVariables(holders, substitute));
}

/** A Render in Git may be a patch, or have placeholders that its own Kustomization fills. */
function isUnfinished({ value }: Manifest): boolean {
  const { kustomize, ...spec } = objectAt(value, 'spec') ?? {};
  // In its patches and images a placeholder may be for its own variables.
  const settings = { ...spec, kustomize: spec.postBuild ? stringAt(kustomize, 'namespace') : kustomize };
  return !value.metadata.uid && (spec.sourceRef === undefined || toJson(settings).includes('${'));
}

export async function followRender(definition: Definition, context: FollowContext): Promise<Omission[]> {
  const { manifest, cluster: server } = definition;
  const { namespace = 'default' } = manifest.value.metadata;
  const target = stringAt(manifest.value.spec, 'targetNamespace')?.replace(/.*\$.*/s, '') || namespace;
  const placement = { name: nameOf(manifest.value), namespace: target, project: namespace, host: FLUX, server };
  const app = new DefinedApp(definition, placement, context);
  if (isUnfinished(manifest)) {
    const why = 'it has no sourceRef, or it holds a ${...} placeholder';
    const remedy = 'Complete it, use --fleet, or pass the Render as it is applied, with --apps.';
    return [app.omission([app.finding(notFollowed(why, remedy, 'definition'), ['spec'])])];
  }
  const { value, problems } = parseValue(renderSchema(), manifest.value);
  if (!value) return [app.omission(problems.map((it) => problemFinding(manifest, it, 'input.invalid')))];

  const reference = { ...value.spec.sourceRef, namespace: value.spec.sourceRef.namespace ?? namespace };
  const source = context.referenced.find(reference, definition);
  const [sources, path] = [new FluxSources(definition, context), relativePathOf(value.spec)];
  const isPacked = context.scope === 'every' || reference.kind === 'ExternalArtifact';
  const tree = await (isPacked ? sources.artifact(reference, path) : sources.repository(reference, source, path));
  if ('rule' in tree) return [app.omission([app.finding(tree, ['spec', 'sourceRef'])])];
  const variables = variablesOf({ ...value, definition, namespace, app }, context);
  if (variables && 'rule' in variables) return [app.omission([variables])];
  return [
    app.member({ ...appFromRender(value, tree, manifest), named: sourceOf(manifest, ['spec', 'path']), variables }),
  ];
}
