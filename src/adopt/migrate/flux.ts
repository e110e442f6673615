import { RENDER } from '../../api/render.ts';
import { SEALED_FOLDER } from '../../flux/sealed.ts';
import { type JsonObject, listAt, objectAt, stringAt } from '../../kube/json.ts';
import { type KubeObject, nameOf } from '../../kube/object.ts';
import { omitted, picked, type Refusal, type Rewrite, unlessEmpty } from './rewrite.ts';

const BUILD_FIELDS = [
  'namePrefix',
  'nameSuffix',
  'components',
  'ignoreMissingComponents',
  'images',
  'patches',
  'commonMetadata',
];

/** What decides the objects, and so goes before the checks. */
export const MOVED_FIELDS = ['sourceRef', 'path', 'targetNamespace', ...BUILD_FIELDS, 'postBuild'];

export interface FluxOptions {
  /** The app holds a Secret that SOPS has encrypted. */
  readonly hasEncrypted: boolean;
  readonly allowEmpty?: boolean;
}

function notesFor({ metadata }: KubeObject, spec: JsonObject): string[] {
  const isElsewhere = (reference: JsonObject | undefined): boolean =>
    (reference?.namespace ?? metadata.namespace) !== metadata.namespace;
  const crosses = [spec.sourceRef, ...listAt(spec.dependsOn)].some(
    (it) => metadata.namespace && isElsewhere(objectAt(it)),
  );
  const takesSecret = listAt(spec, 'postBuild', 'substituteFrom').some((it) => stringAt(it, 'kind') === 'Secret');
  return [
    ...(crosses ? ['It refers to another namespace, so the controller needs --allow-cross-namespace-refs.'] : []),
    ...(takesSecret
      ? ['It takes variables from a Secret, so the controller needs the component flux/secret-variables.']
      : []),
  ];
}

/** A Render, and the same Kustomization applying it, which so keeps its inventory. */
export function rewriteForFlux(
  kustomization: KubeObject,
  { hasEncrypted, allowEmpty }: FluxOptions,
): Rewrite | Refusal {
  const spec = objectAt(kustomization.spec) ?? {};
  const sourceKind = stringAt(spec, 'sourceRef', 'kind');
  if (sourceKind === undefined)
    return { reason: 'it has no sourceRef. If it is a patch, migrate the file that it patches' };
  // A Render publishes an ExternalArtifact of its own name, which a generator may have taken.
  const name = nameOf(kustomization) + (sourceKind === 'ExternalArtifact' ? '-presync' : '');
  const postBuild = spec.postBuild && picked(objectAt(spec.postBuild) ?? {}, ['substitute', 'substituteFrom']);
  const render: KubeObject = {
    apiVersion: `${RENDER.group}/v1`,
    kind: RENDER.kind,
    metadata: { name, ...picked(kustomization.metadata, ['namespace', 'labels']) },
    spec: {
      ...picked(spec, ['sourceRef', 'path']),
      kustomize: unlessEmpty({
        ...(spec.targetNamespace && { namespace: spec.targetNamespace }),
        ...picked(spec, BUILD_FIELDS),
      }),
      postBuild: postBuild || undefined,
      dependsOn: unlessEmpty(listAt(spec.dependsOn).map((it) => picked(objectAt(it) ?? {}, ['name', 'namespace']))),
      allowEmpty: allowEmpty || undefined,
    },
  };
  // Only Flux can fill in what it decrypts.
  const sealed = hasEncrypted && spec.postBuild ? { path: `./${SEALED_FOLDER}`, postBuild: spec.postBuild } : {};
  const applying = { ...omitted(spec, MOVED_FIELDS), sourceRef: { kind: 'ExternalArtifact', name }, ...sealed };
  return { render, definition: { ...kustomization, spec: applying }, notes: notesFor(kustomization, spec) };
}
