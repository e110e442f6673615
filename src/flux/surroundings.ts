import { posix } from 'node:path';
import { gitRefOf, ociChartOf } from '../app/flux/source.ts';
import {
  type ChartRequest,
  describeReference,
  type FluxReference,
  type Surroundings,
} from '../app/flux/surroundings.ts';
import { jsonEquals, listAt, stringAt, valueAt } from '../kube/json.ts';
import type { KubeObject } from '../kube/object.ts';
import { looksPinned, unpinned } from '../remote/pinning.ts';
import { documentWithoutLines, type Manifest } from '../source/document.ts';
import type { RemoteFiles, RemoteRef } from '../source/remote.ts';
import { folderTree } from '../source/tree.ts';
import { hasStatus } from '../state/cluster-error.ts';
import { type Connection, connect } from '../state/connection.ts';
import type { ApiResource } from '../state/resource.ts';
import { ChartArtifacts } from './chart-artifacts.ts';
import { failAs } from './failure.ts';
import { sourceArtifactOf } from './inputs.ts';
import type { Job } from './job.ts';
import { hasCurrentArtifact, type Lookup, lookUp, type Observation, stampOfObjects } from './lookup.ts';
import { CHART_SOURCES, SOURCES, VARIABLES } from './resources.ts';

const RESOURCES = new Map<string, ApiResource>(Object.entries({ ...SOURCES, ...CHART_SOURCES, ...VARIABLES }));
/** The fields of a source that decide what it holds. */
const ORIGIN = ['url', 'ref', 'endpoint', 'bucketName', 'prefix'];
const FORBIDDEN = 403;

function isOfChart(chart: KubeObject, { sourceRef, version, valuesFiles }: ChartRequest): boolean {
  const versions = [stringAt(chart.spec, 'version') || '*', stringAt(chart, 'status', 'artifact', 'revision')];
  // Such files replace the values.yaml in the artifact.
  const merged = listAt(chart.spec, 'valuesFiles');
  return (
    hasCurrentArtifact(chart) &&
    (['kind', 'name'] as const).every((field) => stringAt(chart.spec, 'sourceRef', field) === sourceRef[field]) &&
    versions.includes(version || '*') &&
    (merged.length === 0 || jsonEquals(merged, valuesFiles))
  );
}

function pinningOf(ref: RemoteRef, version?: string): Pick<RemoteFiles, 'unpinned'> {
  return looksPinned(ref) ? {} : { unpinned: unpinned(ref, version) };
}

/** What the HelmReleases of one job find in the cluster, and at source-controller. */
export class ClusterSurroundings implements Surroundings {
  readonly observations: Observation[] = [];
  readonly #job: Job;
  readonly #answers = new Map<string, Promise<KubeObject[] | undefined>>();
  readonly #forbidden = new Set<string>();
  readonly #artifacts = new ChartArtifacts();
  #connection?: Promise<Connection>;

  constructor(job: Job) {
    this.#job = job;
  }

  withheld({ kind, namespace }: FluxReference): string | undefined {
    const { render, allowCrossNamespaceRefs, allowSecretVariables, app } = this.#job;
    const isOwn = namespace === render.metadata.namespace;
    if (!app.destination) return 'is in the cluster that the Kustomization names';
    if (kind === 'Secret' && !isOwn) return "is a Secret outside the Render's namespace";
    if (kind === 'Secret' && !allowSecretVariables) return 'the controller reads only with --allow-secret-variables';
    if (!isOwn && !allowCrossNamespaceRefs) return 'the controller reads only with --allow-cross-namespace-refs';
    return this.#forbidden.has(kind) ? "the controller's ClusterRole does not let it read" : undefined;
  }

  async object(reference: FluxReference): Promise<Manifest | undefined> {
    const found = await this.#get(reference);
    return found && { ...documentWithoutLines(found, describeReference(reference)), value: found };
  }

  async chart(request: ChartRequest): Promise<RemoteFiles | undefined> {
    const { sourceRef, source, chart } = request;
    const live = await this.#get(sourceRef);
    // This very commit may point the source elsewhere.
    const isSame = (field: string): boolean =>
      jsonEquals(valueAt(live?.spec, field), valueAt(source?.value.spec, field));
    if (!live || !ORIGIN.every(isSame)) return undefined;
    if (live.kind === 'HelmRepository') return this.#fromRepository(live, request);
    const path = posix.join('.', chart);
    // The Render's own source may be a commit further by now.
    if (live.kind !== 'OCIRepository' && this.#isOwnSource(sourceRef))
      return { tree: folderTree(this.#job.root), path };
    const artifact = hasCurrentArtifact(live) ? sourceArtifactOf(live) : undefined;
    if (!artifact) return undefined;
    if (live.kind === 'OCIRepository') {
      const [version, digest = version] = artifact.revision.split('@');
      return {
        ...(await this.#artifacts.packaged(artifact, sourceRef.name)),
        digest,
        ...pinningOf(ociChartOf(live), version),
      };
    }
    const tree = await this.#artifacts.unpacked(artifact, describeReference(sourceRef));
    return { tree, path, ...(live.kind === 'GitRepository' && pinningOf(gitRefOf(live))) };
  }

  /** Removes what was downloaded. */
  close(): Promise<void> {
    return this.#artifacts.remove();
  }

  #isOwnSource({ kind, namespace, name }: FluxReference): boolean {
    const { metadata, spec } = this.#job.render;
    const own = spec.sourceRef;
    return kind === own.kind && name === own.name && namespace === (own.namespace ?? metadata.namespace);
  }

  async #fromRepository(repository: KubeObject, request: ChartRequest): Promise<RemoteFiles | undefined> {
    const { sourceRef, chart, version } = request;
    const charts = await this.#ask({ resource: CHART_SOURCES.HelmChart, namespace: sourceRef.namespace, chart });
    const match = charts?.find((it) => isOfChart(it, request));
    const artifact = match && sourceArtifactOf(match);
    if (!artifact) return undefined;
    const ref = { type: 'chart', url: stringAt(repository.spec, 'url') ?? '', name: chart, version } as const;
    return { ...(await this.#artifacts.packaged(artifact, chart)), ...pinningOf(ref, artifact.revision) };
  }

  async #get(reference: FluxReference): Promise<KubeObject | undefined> {
    const { kind, namespace, name } = reference;
    const resource = RESOURCES.get(kind);
    return resource && !this.withheld(reference) ? (await this.#ask({ resource, namespace, name }))?.[0] : undefined;
  }

  #ask(lookup: Lookup): Promise<KubeObject[] | undefined> {
    const read = async (): Promise<KubeObject[] | undefined> => {
      this.#connection ??= connect({ env: process.env, deadline: this.#job.deadline });
      try {
        const objects = await lookUp(await this.#connection, lookup);
        this.observations.push({ ...lookup, stamp: stampOfObjects(objects) });
        return objects;
      } catch (error) {
        const { resource, namespace } = lookup;
        if (!hasStatus(error, FORBIDDEN))
          failAs('FetchFailed', `cannot read ${resource.plural} in ${namespace}`)(error);
        this.#forbidden.add(resource.kind);
        return undefined;
      }
    };
    const answer = this.#answers.get(JSON.stringify(lookup)) ?? read();
    this.#answers.set(JSON.stringify(lookup), answer);
    return answer;
  }
}
