import { posix } from 'node:path';
import { type HelmChartSpec, helmChartSpec } from '../../../api/helm-release.ts';
import { type Path, stringAt } from '../../../kube/json.ts';
import type { Finding } from '../../../report/finding.ts';
import { findingIn, type Manifest } from '../../../source/document.ts';
import type { HelmOptions } from '../../../source/helm/options.ts';
import { withoutNulls } from '../../../source/null-members.ts';
import type { RemoteFiles, RemoteRef } from '../../../source/remote.ts';
import { gitRefOf, ociChartOf } from '../source.ts';
import { type ChartRequest, describeReference, type FluxReference } from '../surroundings.ts';
import type { Obstacle, Release } from './release.ts';

export interface ReleaseChart extends Pick<HelmOptions, 'chart' | 'packaging'> {
  readonly findings: readonly Finding[];
}

/** What is asked of a source, and where the version is written if not in the source. */
interface Wanted extends Omit<HelmChartSpec, 'sourceRef'> {
  readonly sourceRef: FluxReference;
  readonly written?: readonly [Manifest, Path];
}

const DIGEST_IN_VERSION = 12;

function notFound(reference: FluxReference, { surroundings }: Release): Obstacle {
  const withheld = surroundings?.withheld?.(reference);
  if (withheld)
    return { cause: 'remote-chart', reason: `Its source is ${describeReference(reference)}, which ${withheld}.` };
  const reason = `Its source, ${describeReference(reference)}, was not found. Check it together with the app that has that source.`;
  return { cause: 'remote-chart', reason };
}

async function wantedBy(release: Release): Promise<Wanted | Obstacle> {
  const { spec, namespace, manifest, find } = release;
  const placed = (reference: HelmChartSpec['sourceRef'], beside = namespace): FluxReference => ({
    ...reference,
    namespace: reference.namespace || beside,
  });
  if (spec.chart) {
    const own = spec.chart.spec;
    return { ...own, sourceRef: placed(own.sourceRef), written: [manifest, ['spec', 'chart', 'spec', 'version']] };
  }
  if (!spec.chartRef) return { cause: 'definition', reason: 'It has neither spec.chart nor spec.chartRef.' };
  const reference = placed(spec.chartRef);
  if (reference.kind !== 'HelmChart') return { chart: '.', valuesFiles: [], sourceRef: reference };

  const chart = await find(reference);
  if (!chart) return notFound(reference, release);
  const { data } = helmChartSpec().safeParse(withoutNulls(chart.value.spec ?? null));
  if (!data) return { cause: 'definition', reason: `${describeReference(reference)} is not a valid one.` };
  return { ...data, sourceRef: placed(data.sourceRef, reference.namespace), written: [chart, ['spec', 'version']] };
}

function remoteOf({ value }: Manifest, { chart, version }: Wanted): RemoteRef | undefined {
  if (value.kind === 'GitRepository') return gitRefOf(value);
  if (value.kind === 'OCIRepository') return ociChartOf(value);
  if (value.kind !== 'HelmRepository') return undefined;
  return { type: 'chart', url: stringAt(value.spec, 'url') ?? '', name: chart, version };
}

async function filesOf(request: ChartRequest, wanted: Wanted, release: Release): Promise<RemoteFiles | Obstacle> {
  const { source, sourceRef, chart } = request;
  const near = await release.surroundings?.chart(request);
  if (near) return near;
  if (!source) return notFound(sourceRef, release);
  const remote = remoteOf(source, wanted);
  if (!remote) return { cause: 'remote-chart', reason: `Only Flux can read ${describeReference(sourceRef)}.` };
  const found = await release.context.remotes.get(remote);
  if ('rule' in found) return { cause: 'remote-chart', reason: `${found.message} ${found.remedy}` };
  return remote.type === 'git' ? { ...found, path: posix.join(found.path, chart) } : found;
}

function noSuchChart({ chart, sourceRef, written }: Wanted, { manifest }: Release): Finding {
  const [holder, version] = written ?? [manifest, []];
  return findingIn(holder, [...version.slice(0, -1), 'chart'], {
    rule: 'output.helm-release',
    message: `The chart ${chart} is not among the files of ${describeReference(sourceRef)}.`,
    remedy: "Give the path of the chart's folder from the repository's root, or commit the folder.",
  });
}

/** The chart as source-controller will serve it. */
export async function chartOf(release: Release): Promise<ReleaseChart | Obstacle> {
  const wanted = await wantedBy(release);
  if ('cause' in wanted) return wanted;
  const { sourceRef, chart: name, version, valuesFiles, ignoreMissingValuesFiles: optional } = wanted;
  const source = await release.find(sourceRef);
  const chart = await filesOf(
    { sourceRef, source, chart: name, version, valuesFiles, release: release.manifest },
    wanted,
    release,
  );
  if ('cause' in chart) return chart;
  if (chart.tree.entry(chart.path).type === 'missing') return { findings: [noSuchChart(wanted, release)] };

  // In a repository of files they start at its root, and in a packaged chart at the chart's.
  const start = chart.tree.entry(chart.path).type === 'folder' && sourceRef.kind !== 'HelmRepository' ? '/' : '';
  const values = valuesFiles.map((file) => ({ file: start + file, optional }));
  const digest = sourceRef.kind === 'OCIRepository' ? chart.digest?.replace(/^.*:/, '') : undefined;
  const [holder, path] = (sourceRef.kind === 'HelmRepository' && wanted.written) || [source, ['spec', 'ref']];
  return {
    chart,
    packaging: { values, build: digest?.slice(0, DIGEST_IN_VERSION) },
    findings: chart.unpinned && holder ? [findingIn(holder, path, chart.unpinned)] : [],
  };
}
