import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packTarball } from '../../src/emit/tarball.ts';
import { object } from './objects.ts';
import { projectRoot } from './repo.ts';

export const CHARTS = 'https://charts.example.com';

/** The example chart's files under `folder`, with `more` added or replaced. */
export function chart(folder, more = {}) {
  const example = ['Chart.yaml', 'values.yaml', 'templates/web.yaml'].map((name) => [
    name,
    readFileSync(join(projectRoot, 'examples/helm/apps/web', name), 'utf8'),
  ]);
  return Object.fromEntries([...example, ...Object.entries(more)].map(([name, text]) => [`${folder}/${name}`, text]));
}

export const helmRepository = object('source.toolkit.fluxcd.io/v1', 'HelmRepository', 'charts', {
  spec: { url: CHARTS },
});

export function helmRelease(spec = {}, metadata = {}) {
  const sourceRef = { kind: 'HelmRepository', name: 'charts' };
  return object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'web', {
    metadata,
    spec: { interval: '1h', chart: { spec: { chart: 'web', version: '1.0.0', sourceRef } }, ...spec },
  });
}

/** The example chart as an archive of this version. */
export function packedChart(version) {
  const files = chart('web', { 'Chart.yaml': `{apiVersion: v2, name: web, version: ${version}}` });
  return packTarball(new Map(Object.entries(files)));
}
