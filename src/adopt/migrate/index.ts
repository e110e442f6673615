import { posix } from 'node:path';
import { FLUX_KUSTOMIZATION } from '../../api/flux-kustomization.ts';
import { renderSchema } from '../../api/render.ts';
import { APPLICATION_SET } from '../../app/argocd/application.ts';
import { appFromRender } from '../../app/flux/render.ts';
import type { AppInput } from '../../app/input.ts';
import { toJson } from '../../emit/serialise.ts';
import type { Definition } from '../../fleet/definition.ts';
import { jsonEquals, valueAt } from '../../kube/json.ts';
import { isKind, isSopsEncrypted, type KubeObject, nameOf } from '../../kube/object.ts';
import type { RunInput } from '../../pipeline.ts';
import { groupBy } from '../../report/fleet-totals.ts';
import { listed } from '../../report/wording.ts';
import { type Manifest, withValue } from '../../source/document.ts';
import { parseValue, problemFinding } from '../../source/parse-manifest.ts';
import { rewriteForArgoCd } from './argocd.ts';
import { type Comparison, compareBuilds } from './compare.ts';
import { MOVED_FIELDS, rewriteForFlux } from './flux.ts';
import type { Refusal, Rewrite } from './rewrite.ts';

export interface MigrationContext {
  readonly run: Omit<RunInput, 'apps'>;
  /** The apps of one definition, followed or not. */
  readonly follow: (definition: Definition) => Promise<AppInput[]>;
  readonly allowEmpty?: boolean;
}

export interface Migration extends Rewrite {
  /** One for each app. */
  readonly comparisons: readonly Comparison[];
  /** The fields that something changes between the file and the cluster, and that the move takes away. */
  readonly patched: readonly string[];
}

const ARGO_FIELDS = ['helm', 'kustomize', 'directory', 'plugin'];

/** A placeholder moves with its field, and is filled in there as well. */
function patchedFields(written: KubeObject, applied: KubeObject): string[] {
  const spec = isKind(written, APPLICATION_SET) ? ['spec', 'template', 'spec'] : ['spec'];
  const paths = isKind(written, FLUX_KUSTOMIZATION)
    ? [...MOVED_FIELDS, 'dependsOn'].map((field) => [...spec, field])
    : [[...spec, 'sources'], ...ARGO_FIELDS.map((field) => [...spec, 'source', field])];
  const blocksAt = (object: KubeObject, path: readonly string[]): string => {
    const value = valueAt(object, ...path) ?? null;
    return toJson(
      Array.isArray(value) && path.at(-1) === 'sources'
        ? value.map((it) => ARGO_FIELDS.map((field) => valueAt(it, field) ?? null))
        : value,
    );
  };
  return paths
    .filter((path) => blocksAt(written, path) !== blocksAt(applied, path) && !blocksAt(written, path).includes('${'))
    .map((path) => path.join('.'));
}

async function compareEach(
  before: readonly AppInput[],
  after: readonly AppInput[],
  { run }: MigrationContext,
): Promise<Comparison[]> {
  const [was, is] = [before, after].map((apps) => groupBy(apps, ({ name, server }) => `${name} ${server}`));
  const comparisons: Comparison[] = [];
  for (const [key, apps] of was ?? []) comparisons.push(await compareBuilds(apps, is?.get(key) ?? [], run));
  return comparisons;
}

const isClean = ({ faults, changes }: Comparison): boolean => faults.length + changes.length === 0;

async function forArgoCd(
  written: Manifest,
  applied: readonly Definition[],
  context: MigrationContext,
): Promise<Omit<Migration, 'patched'> | Refusal | undefined> {
  const befores = await Promise.all(applied.map(context.follow));
  const sources = befores
    .flat()
    .flatMap((app) => (app.unguarded && !app.unfollowed ? [app, ...(app.otherSources ?? [])] : []));
  const isDirectory = (path: string): boolean => {
    const named = sources.filter(({ paths }) => paths[0] === posix.join('.', path, '.').replace(/(.)\/$/, '$1'));
    return (named.length > 0 ? named : sources).every(({ directory }) => directory) && sources.length > 0;
  };
  const attempt = async (pins: boolean): Promise<Omit<Migration, 'patched'> | Refusal | undefined> => {
    const options = { allowEmpty: context.allowEmpty, isDirectory: (path: string) => pins && isDirectory(path) };
    const rewrite = rewriteForArgoCd(written.value, options);
    if (!rewrite || 'reason' in rewrite) return rewrite;
    const comparisons: Comparison[] = [];
    for (const [index, definition] of applied.entries()) {
      const { manifest } = definition;
      const moved = rewriteForArgoCd(manifest.value, options);
      if (moved && 'reason' in moved) return moved;
      const after = await context.follow({
        ...definition,
        manifest: withValue(manifest, moved?.definition ?? manifest.value),
      });
      comparisons.push(...(await compareEach(befores[index] ?? [], after, context)));
    }
    return { ...rewrite, comparisons };
  };
  // A set's next folder may be a chart or a kustomization, so it is held to plain directories only if it must be.
  const open = isKind(written.value, APPLICATION_SET) ? await attempt(false) : undefined;
  return open && ('reason' in open || open.comparisons.every(isClean)) ? open : attempt(true);
}

/** The Render reads the same source and the same variables, so those of the Kustomization stand for its own. */
function behindRender(before: AppInput, render: Manifest): AppInput {
  const { value, problems } = parseValue(renderSchema(), render.value);
  if (!value)
    return { ...before, findings: problems.map((it) => problemFinding(render, it, 'input.invalid')), unfollowed: true };
  const { cluster, server, destination, surroundings, tree, variables, allowEmpty } = before;
  const inputs = {
    cluster,
    server,
    destination,
    surroundings,
    variables: variables && { ...variables, byFlux: undefined },
  };
  return { ...appFromRender(value, tree), ...inputs, allowEmpty, syncOptions: before.syncOptions };
}

async function forFlux(
  written: Manifest,
  applied: readonly Definition[],
  context: MigrationContext,
): Promise<Omit<Migration, 'patched'> | Refusal | undefined> {
  const options = { allowEmpty: context.allowEmpty, hasEncrypted: false };
  const comparisons: Comparison[] = [];
  for (const definition of applied) {
    const { manifest } = definition;
    const moved = rewriteForFlux(manifest.value, options);
    if ('reason' in moved) return moved;
    const before = await context.follow(definition);
    // Its app is a Render's.
    if (before.length === 0) return undefined;
    const after = before.map((app) =>
      moved.render && !app.unfollowed ? behindRender(app, withValue(manifest, moved.render)) : app,
    );
    comparisons.push(await compareBuilds(before, after, context.run));
  }
  const isItself = (object: KubeObject): boolean =>
    isKind(object, FLUX_KUSTOMIZATION) &&
    nameOf(object) === nameOf(written.value) &&
    jsonEquals(valueAt(object, 'spec', 'path'), valueAt(written.value, 'spec', 'path'));
  if (comparisons.some(({ objects }) => objects.some(isItself))) {
    return {
      reason:
        'it applies its own definition, so nothing could mend it if presync were down. Leave it, and migrate the Kustomizations that it applies',
    };
  }
  const hasEncrypted = comparisons.some(({ objects }) => objects.some(isSopsEncrypted));
  const rewrite = rewriteForFlux(written.value, { ...options, hasEncrypted });
  return 'definition' in rewrite ? { ...rewrite, comparisons } : rewrite;
}

/**
 * Rewrites one definition, and builds its apps both ways. `applied` is the definition as it reaches each cluster.
 * Nothing, if it is behind presync already.
 */
export async function migrate(
  written: Manifest,
  applied: readonly Definition[],
  context: MigrationContext,
): Promise<Migration | Refusal | undefined> {
  const result = await (isKind(written.value, FLUX_KUSTOMIZATION) ? forFlux : forArgoCd)(written, applied, context);
  if (!result || 'reason' in result) return result;
  const patched = [...new Set(applied.flatMap(({ manifest }) => patchedFields(written.value, manifest.value)))];
  const own = toJson(written.value);
  const remotes = result.comparisons
    .flatMap(({ report }) => report.sources.map(({ url }) => url))
    .filter((url) => !own.includes(url.replace(/^oci:\/\//, '')));
  const notes =
    remotes.length > 0 ? [`The host's Config.spec.remotes must allow ${listed([...new Set(remotes)])}.`] : [];
  return { ...result, patched, notes: [...result.notes, ...notes] };
}
