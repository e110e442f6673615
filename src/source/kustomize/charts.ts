import { posix } from 'node:path';
import { type HelmChartEntry, helmChartSchema } from '../../api/kustomize.ts';
import { isList, isObject, type JsonObject, stringAt, withValueAt } from '../../kube/json.ts';
import { quoteValue } from '../../report/wording.ts';
import { type Document, sourceOf, subDocument, withValue } from '../document.ts';
import { buildChart } from '../helm/index.ts';
import type { HelmOptions, InlineValues, ValuesFile } from '../helm/options.ts';
import { withoutNulls } from '../null-members.ts';
import { fieldOf, itemsOf } from './edit.ts';
import type { BuildFiles } from './inputs.ts';
import type { Place } from './mounts.ts';
import { isRemote } from './remote-url.ts';
import { FROM_HELM } from './restore.ts';
import { parseSettings } from './settings.ts';

/** As if 200 charts were all the work that an app may be. */
const STEPS_PER_CHART = 100_000;

/** A kustomization that lists charts. */
export interface ChartSite {
  readonly kustomization: Document;
  readonly folder: string;
  /** Its own, or else that of the nearest overlay that has one. */
  readonly namespace: string | undefined;
}

type Entry = Document<HelmChartEntry & JsonObject>;

async function findChart(entry: Entry, site: ChartSite, inputs: BuildFiles): Promise<Place | undefined> {
  const { name, repo, version, devel } = entry.value;
  const home = stringAt(fieldOf(fieldOf(site.kustomization, 'helmGlobals'), 'chartHome').value) || 'charts';
  const local = posix.join(home, repo && version ? `${name}-${version}` : '.', name);
  const found = inputs.mounts.find(site.folder, local);
  if (found.type === 'folder') return inputs.mounts.placeOf(found.real);
  if (repo) {
    const ref = { type: 'chart', url: repo, name, version: version || (devel ? '>0.0.0-0' : undefined) } as const;
    return inputs.getRemote([{ ref, path: '.' }], entry, ['repo']);
  }
  inputs.report(entry, ['name'], {
    rule: found.type === 'outside' ? 'input.outside-root' : 'input.invalid',
    message: `The chart has no repo, and ${quoteValue(local)} is not a folder in the repository.`,
    remedy: 'Set repo and version, commit the chart there, or correct helmGlobals.chartHome.',
  });
  return undefined;
}

function valuesOf(entry: Entry, inline: InlineValues, { tree, path }: Place): (ValuesFile | InlineValues)[] {
  const fileAt = (written: Document): ValuesFile => {
    const file = String(written.value);
    return { file: isRemote(file) ? file : posix.join(path, file), tree, named: sourceOf(written) };
  };
  const { valuesFile, valuesInline = {}, valuesMerge } = entry.value;
  const file = valuesFile ? [fileAt(fieldOf(entry, 'valuesFile'))] : [];
  const more = itemsOf(fieldOf(entry, 'additionalValuesFiles')).map(fileAt);
  if (Object.keys(valuesInline).length === 0) return [...file, ...more];
  if (valuesMerge === 'replace') return [inline, ...more];
  // Merging drops a null, so Helm never sees it.
  const merged = { ...inline, document: withValue(inline.document, withoutNulls(inline.document.value)) };
  if (valuesMerge !== 'merge') return [...file, merged, ...more];
  return [merged, file[0] ?? { file: 'values.yaml', optional: true }, ...more];
}

function optionsOf(entry: Entry, written: Document, site: ChartSite, inputs: BuildFiles): HelmOptions {
  const { releaseName, nameTemplate, namespace, kubeVersion, apiVersions, includeCRDs, skipTests } = entry.value;
  const given = inputs.options?.settings.value as Pick<HelmChartEntry, 'kubeVersion' | 'apiVersions'> | undefined;
  const overrides = { document: subDocument(written, ['valuesInline']), field: 'valuesInline' };
  return {
    values: valuesOf(entry, overrides, inputs.mounts.placeOf(site.folder)),
    overrides,
    // Helm's own defaults, as kustomize knows nothing of the app.
    releaseName: releaseName || nameTemplate || 'release-name',
    namespace: namespace || site.namespace || 'default',
    destination: { kubeVersion: kubeVersion || given?.kubeVersion, apiVersions: apiVersions ?? given?.apiVersions },
    skipCrds: !includeCRDs,
    skipTests,
  };
}

async function inflate(written: Document, site: ChartSite, inputs: BuildFiles): Promise<Document[]> {
  inputs.budget.spend('steps', STEPS_PER_CHART);
  const entry = parseSettings(helmChartSchema(), written);
  if (Array.isArray(entry)) {
    inputs.findings.push(...entry);
    return [];
  }
  const chart = await findChart(entry, site, inputs);
  if (!chart) return [];
  const isEditable = chart.tree === inputs.tree;
  const helm = { ...optionsOf(entry, written, site, inputs), chart: isEditable ? undefined : chart };
  const { documents, findings } = await buildChart(chart.path, { ...inputs.context, helm });
  (documents.length > 0 ? inputs.notices : inputs.findings).push(...findings);
  const isHook = ({ value }: Document): boolean => Boolean(stringAt(value, 'metadata', 'annotations', 'helm.sh/hook'));
  return documents
    .filter((it) => isObject(it.value) && !(entry.value.skipHooks && isHook(it)))
    .map((it) => withValue(it, withValueAt(it.value, ['metadata', 'annotations', FROM_HELM], 'true')));
}

/** The objects of a kustomization's `helmCharts`. Helm runs as for any other chart, so kustomize runs no program. */
export async function inflateCharts(site: ChartSite, inputs: BuildFiles): Promise<Document[]> {
  const list = fieldOf(site.kustomization, 'helmCharts');
  if (!isList(list.value))
    inputs.report(list, [], {
      rule: 'input.invalid',
      message: 'helmCharts must be a list.',
      remedy: 'Put "- " before each chart.',
    });
  const charts: Document[][] = [];
  for (const entry of itemsOf(list)) charts.push(await inflate(entry, site, inputs));
  return charts.flat();
}
