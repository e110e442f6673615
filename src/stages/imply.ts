import { APP } from '../api/giantswarm.ts';
import { isInCluster, specText } from '../api/giantswarm-app.ts';
import { HELM_RELEASE } from '../api/helm-release.ts';
import { FluxObjects } from '../app/flux/object-index.ts';
import type { FluxReference } from '../app/flux/surroundings.ts';
import { placeInNamespaces } from '../expand/namespaces.ts';
import { listAt, stringAt, valueAt } from '../kube/json.ts';
import { CRD } from '../kube/kinds.ts';
import { groupOf, isKind, type KubeObject } from '../kube/object.ts';
import type { UnseenChart } from '../rules/rule.ts';
import { mapConcurrently } from '../source/concurrency.ts';
import { type Manifest, withValue } from '../source/document.ts';
import { plainResource, type Resource } from '../source/resource.ts';
import type { ExpandedApp } from './expand.ts';

/** A chart may hold HelmReleases, and so itself. */
const DEEPEST_RELEASE = 3;

type Implied = Pick<ExpandedApp, 'resources' | 'findings' | 'unseen' | 'secrets'>;

const isRelease = ({ object }: Resource): boolean => isKind(object, HELM_RELEASE);
const isCatalogApp = ({ object }: Resource): boolean => isKind(object, APP) && isInCluster(object);
const isDropped = ({ object, implied }: Resource, { host }: ExpandedApp): boolean =>
  !implied && Boolean(host?.drops(object));

/** The object as the cluster will have it, with the lines that it came from. */
function asManifest(resource: Resource): Manifest {
  const { object, manifest } = resource;
  return manifest.value.kind === object.kind
    ? withValue(manifest, object)
    : { value: object, locate: () => manifest.locate([]) };
}

/** What the cluster must serve once it has this object, for a chart that asks. */
function apisOf(object: KubeObject): string[] {
  const both = (apiVersion: string, kind = ''): string[] => [apiVersion, `${apiVersion}/${kind}`];
  if (!isKind(object, CRD)) return groupOf(object.apiVersion).includes('.') ? both(object.apiVersion, object.kind) : [];
  const [group, kind] = [stringAt(object.spec, 'group'), stringAt(object.spec, 'names', 'kind')];
  const served = listAt(object.spec, 'versions').filter((version) => valueAt(version, 'served') === true);
  return served.flatMap((version) => both(`${group}/${stringAt(version, 'name')}`, kind));
}

/** What the apps of one cluster offer to each other's HelmReleases. */
class Releases {
  readonly #objects = new FluxObjects();
  readonly #owners = new Map<Manifest, ExpandedApp>();
  readonly #apis: readonly string[];

  constructor(apps: readonly ExpandedApp[]) {
    for (const app of apps) this.#offer(app.resources, app);
    const objects = apps.flatMap(({ resources }) => resources.map(({ object }) => object));
    this.#apis = [...new Set(objects.flatMap(apisOf))].filter((it) => /^[\w./-]+$/.test(it)).sort();
  }

  #offer(resources: readonly Resource[], app: ExpandedApp): void {
    for (const manifest of resources.filter((it) => !isDropped(it, app)).map(asManifest)) {
      this.#objects.add(manifest);
      this.#owners.set(manifest, app);
    }
  }

  async imply(resources: readonly Resource[], app: ExpandedApp, depth = 1): Promise<Implied[]> {
    const sources = resources.filter((it) => (isRelease(it) || isCatalogApp(it)) && !isDropped(it, app));
    return (await Promise.all(sources.map((it) => this.#implyOne(it, app, depth)))).flat();
  }

  async #implyOne(resource: Resource, app: ExpandedApp, depth: number): Promise<Implied[]> {
    const { object } = resource;
    const namespace = object.metadata.namespace ?? app.namespace;
    const target = specText(object, isRelease(resource) ? 'targetNamespace' : 'namespace') || namespace;
    const unseen = (why: Pick<UnseenChart, 'cause' | 'reason'>): Implied => ({
      resources: [],
      findings: [],
      unseen: [{ ...why, resource, namespace: target }],
    });
    if (!isRelease(resource)) return [unseen({ cause: 'operator', reason: 'Only app-operator renders its chart.' })];
    if (depth > DEEPEST_RELEASE) return [unseen({ cause: 'definition', reason: 'It lies too deep in other charts.' })];

    const manifest = asManifest(resource);
    const { surroundings } = app.input;
    const find = async (reference: FluxReference): Promise<Manifest | undefined> => {
      const namesakes = this.#objects.all(reference);
      const own = namesakes.find((it) => this.#owners.get(it) === app);
      return own ?? namesakes[0] ?? surroundings?.object(reference, manifest);
    };
    const context = { ...app.context, expectedApis: this.#apis };
    const { renderRelease } = await import('../app/flux/helm-release/index.ts');
    const { documents, obstacle, ...made } = await renderRelease({ manifest, namespace, context, find, surroundings });
    if (obstacle) return [{ ...unseen(obstacle), ...made }];

    const placed = placeInNamespaces(documents.map(plainResource), { ...app, namespace: target });
    const resources = placed.map((it): Resource => ({ ...it, implied: true, release: resource }));
    if (resources.some(isRelease)) this.#offer(resources, app);
    return [{ ...made, resources, unseen: [] }, ...(await this.imply(resources, app, depth + 1))];
  }
}

/** Adds to each app of one cluster the objects that controllers will make of its own, and notes those that cannot be told. */
export async function imply(apps: readonly ExpandedApp[]): Promise<readonly ExpandedApp[]> {
  if (!apps.some(({ resources }) => resources.some((it) => isRelease(it) || isCatalogApp(it)))) return apps;
  const releases = new Releases(apps);
  return mapConcurrently(apps, async (app) => {
    const parts = [app, ...(await releases.imply(app.resources, app))];
    return {
      ...app,
      resources: parts.flatMap(({ resources }) => resources),
      findings: parts.flatMap(({ findings }) => findings),
      unseen: parts.flatMap(({ unseen }) => unseen),
      secrets: parts.flatMap(({ secrets = [] }) => secrets),
    };
  });
}
