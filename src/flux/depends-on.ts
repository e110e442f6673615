import { componentsOf, describeCycle } from '../kube/cycles.ts';
import { listAt, stringAt, valueAt } from '../kube/json.ts';
import type { KubeObject } from '../kube/object.ts';
import { artifactOf } from './artifact.ts';
import { type ClusterView, renderKeyOf } from './cluster-view.ts';
import { readyOf } from './conditions.ts';
import { keyOf, RENDERS } from './resources.ts';

/** The keys of what a Render or a Kustomization waits for. */
export function dependenciesOf(render: KubeObject | undefined): string[] {
  return listAt(render, 'spec', 'dependsOn').map(
    (ref) => `${stringAt(ref, 'namespace') ?? render?.metadata.namespace}/${stringAt(ref, 'name')}`,
  );
}

/** A name is a Render's, or else a Kustomization's: a fleet moves one app at a time, and some never. */
function resolve(key: string, view: ClusterView): KubeObject | undefined {
  const [render, kustomization] = [view.render(key), view.kustomization(key)];
  if (!kustomization || (render && view.kustomizationsOf(key).length > 0)) return render;
  return view.render(renderKeyOf(kustomization) ?? '') ?? kustomization;
}

/** `a -> b -> a`, if the Render waits for itself. */
export function cycleThrough(render: KubeObject, view: ClusterView): string | undefined {
  const own = keyOf(render);
  const successors = (key: string): string[] =>
    dependenciesOf(key === own ? render : resolve(key, view)).map((name) => {
      const found = resolve(name, view);
      return found ? keyOf(found) : name;
    });
  const component = componentsOf([own], successors).get(own) ?? new Set();
  const next = successors(own).find((key) => component.has(key));
  return next && describeCycle(component, [own, next], successors, String);
}

function sourceOf(render: KubeObject): string {
  const field = (name: string): string | undefined => stringAt(render, 'spec', 'sourceRef', name);
  return [field('kind'), field('namespace') ?? render.metadata.namespace, field('name')].join('/');
}

/** Only the reason is given, since the object may be another tenant's. */
function lagOf(object: KubeObject, unreached: string | undefined): string | undefined {
  const { status, reason } = readyOf(object) ?? {};
  const isCurrent = valueAt(object, 'status', 'observedGeneration') === object.metadata.generation;
  if (isCurrent && status === 'True' && !unreached) return undefined;
  const state = status === 'False' ? `is not Ready (${reason})` : (unreached ?? 'is not Ready yet');
  const suspended = valueAt(object, 'spec', 'suspend') === true ? ', and is suspended' : '';
  return `${object.kind} ${keyOf(object)} ${state}${suspended}`;
}

function lagBehind(name: string, render: KubeObject, revision: string, view: ClusterView): string | undefined {
  const dependency = resolve(name, view);
  if (!dependency) return `no Render or Kustomization ${name} exists`;
  // As in Flux, the revisions of different sources are not compared.
  const lacks = (field: string): boolean =>
    sourceOf(dependency) === sourceOf(render) && stringAt(dependency, 'status', field) !== revision;
  if (dependency.kind !== RENDERS.kind) {
    return lagOf(dependency, lacks('lastAppliedRevision') ? 'has not applied this revision' : undefined);
  }
  const published = stringAt(artifactOf(dependency), 'revision');
  const kustomizations = view.kustomizationsOf(keyOf(dependency));
  return [
    lagOf(dependency, lacks('lastAttemptedRevision') ? 'has not published this revision' : undefined),
    kustomizations.length === 0 ? `no Kustomization applies the ExternalArtifact ${keyOf(dependency)}` : undefined,
    ...kustomizations.map((it) =>
      lagOf(
        it,
        stringAt(it, 'status', 'lastAppliedRevision') === published ? undefined : 'has not applied its new output',
      ),
    ),
  ].find(Boolean);
}

/** What keeps this revision of the Render's source from being published: one entry for each dependency that lags. */
export function awaitedBy(render: KubeObject, revision: string, view: ClusterView): string[] {
  return dependenciesOf(render).flatMap((key) => lagBehind(key, render, revision, view) ?? []);
}
