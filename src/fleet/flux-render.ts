import { type Render, relativePathOf, renderSchema } from '../api/render.ts';
import { appFromRender } from '../app/flux/render.ts';
import { toJson } from '../emit/serialise.ts';
import { objectAt, type Path, stringAt } from '../kube/json.ts';
import { type GroupKind, identityOf, isSopsEncrypted, type KubeObject, nameOf } from '../kube/object.ts';
import type { Finding } from '../report/finding.ts';
import { findingIn, type Manifest, sourceOf } from '../source/document.ts';
import { parseValue, problemFinding } from '../source/parse-manifest.ts';
import type { Variables } from '../source/substitution/index.ts';
import { postBuildVariables } from '../source/substitution/post-build.ts';
import type { FileTree } from '../source/tree.ts';
import { noCheckout } from './checkouts.ts';
import type { FollowContext, Member, Omission } from './member.ts';

export const FLUX_KUSTOMIZATION: GroupKind = { group: 'kustomize.toolkit.fluxcd.io', kind: 'Kustomization' };

interface ParsedRender extends Render {
  readonly manifest: Manifest;
  readonly namespace: string;
}

function unreachable({ manifest, metadata }: ParsedRender, path: Path, what: string, remedy: string): Finding {
  const message = `${metadata.name} is not checked: ${what}.`;
  return findingIn(manifest, path, { rule: 'fleet.not-followed', message, remedy });
}

function checkoutOf(render: ParsedRender, { checkouts, referenced, chosen }: FollowContext): FileTree | Finding {
  const { manifest, metadata, spec } = render;
  const { kind, name, namespace = render.namespace } = spec.sourceRef;
  const source = referenced.find(kind, namespace, name, manifest)?.value;
  const url = stringAt(source, 'spec', 'url') ?? stringAt(source, 'spec', 'bucketName');
  const at = ['spec', 'sourceRef'];
  if (url) return checkouts.find(url) ?? findingIn(manifest, at, noCheckout(metadata.name, url));

  // Sources are often made outside Git. The root is in every repository, so only another path tells this one apart.
  const path = relativePathOf(spec);
  if (chosen || (path !== '.' && checkouts.own.entry(path).type !== 'missing')) return checkouts.own;
  const what = `its source, ${kind} ${namespace}/${name}, is not known, and nothing shows that ${path} is in this repository`;
  return unreachable(render, at, what, `Correct spec.path, or pass the ${kind} along with the Render, with --apps.`);
}

function variablesOf(render: ParsedRender, { referenced, hasVariables }: FollowContext): Variables | Finding {
  const { substitute, substituteFrom } = render.spec.postBuild;
  const holders: KubeObject[] = [];
  for (const [index, { kind, name, optional }] of substituteFrom.entries()) {
    const found = referenced.find(kind, render.namespace, name, render.manifest);
    if (found && !isSopsEncrypted(found.value)) {
      holders.push(found.value);
    } else if (!hasVariables && (found || !optional)) {
      const what = `its variables are in ${kind} ${render.namespace}/${name}, which is ${found ? 'encrypted' : 'not at hand'}`;
      const remedy = `Pass the ${kind} in the same file as the Render, or the variables with --var-file or --var.`;
      return unreachable(render, ['spec', 'postBuild', 'substituteFrom', index], what, remedy);
    }
  }
  return postBuildVariables(holders, substitute);
}

/** A Render in Git may be a patch, or have placeholders that its own Kustomization fills. */
function isUnfinished({ value }: Manifest): boolean {
  const spec = objectAt(value, 'spec');
  return !value.metadata.uid && (spec?.sourceRef === undefined || toJson(spec).includes('${'));
}

function unfinished(manifest: Manifest): Finding {
  return findingIn(manifest, ['spec'], {
    rule: 'fleet.not-followed',
    message: `${nameOf(manifest.value)} is not checked: it has no sourceRef, or it holds a \${...} placeholder.`,
    remedy: 'Complete it, or pass the Render as it is applied, with --apps.',
  });
}

export function followRender(manifest: Manifest, context: FollowContext): (Member | Omission)[] {
  const [id, name] = [identityOf(manifest.value), nameOf(manifest.value)];
  if (isUnfinished(manifest)) return [{ id, app: name, finding: unfinished(manifest) }];
  const { value, problems } = parseValue(renderSchema(), manifest.value);
  if (!value) return problems.map((it) => ({ id, app: name, finding: problemFinding(manifest, it, 'input.invalid') }));

  const { spec, metadata } = value;
  const render = { ...value, manifest, namespace: metadata.namespace ?? 'default' };
  const namespace = spec.targetNamespace ?? render.namespace;
  const checkout = checkoutOf(render, context);
  if ('rule' in checkout) return [{ id, app: name, namespace, finding: checkout }];
  const variables = variablesOf(render, context);
  if ('rule' in variables) return [{ id, app: name, namespace, finding: variables }];

  const takesVariables = spec.postBuild.substituteFrom.length > 0;
  const input = { ...appFromRender(value, checkout, manifest), variables };
  return [{ id, definedIn: sourceOf(manifest).file, takesVariables, input }];
}

export function kustomizationBypass(manifest: Manifest): Omission[] {
  const kind = stringAt(manifest.value, 'spec', 'sourceRef', 'kind');
  if (kind === undefined || kind === 'ExternalArtifact') return [];
  const app = nameOf(manifest.value);
  const finding = findingIn(manifest, ['spec', 'sourceRef', 'kind'], {
    rule: 'fleet.bypass',
    message: `${app} bypasses presync, and is not checked: it reads a ${kind} directly.`,
    remedy:
      'Add a Render for that source, and point sourceRef at its ExternalArtifact; or waive this rule for the app.',
  });
  return [{ app, namespace: stringAt(manifest.value, 'spec', 'targetNamespace'), finding }];
}
