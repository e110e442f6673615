import { CATALOGUE } from '../../src/report/catalogue/index.ts';
import { buildReport } from '../../src/report/report.ts';

/** A made-up report with every sort of finding. `text` goes into all that a repository could write. */
export function largeReport(appCount, findingCount, text = 'shop') {
  const apps = Array.from({ length: appCount }, (_, index) => ({
    ...{ name: `${text}-${index}`, namespace: `${text}-${index % 100}`, paths: [], ok: false },
    ...{
      guarded: true,
      objects: 10,
      workloads: 2,
      status: index % 9 ? 'checked' : 'partial',
      cause: 'remote-chart',
      reason: text,
    },
  }));
  const sorts = [
    { severity: 'error' },
    { severity: 'warning' },
    { severity: 'info' },
    { severity: 'info', baseline: true },
    { severity: 'info', waiver: { expires: '2999-01-01', owner: text, reason: text } },
  ];
  const findings = Array.from({ length: findingCount }, (_, index) => {
    const { name, namespace } = apps[index % appCount];
    return {
      ...{ rule: CATALOGUE[index % 23].id, app: name, ...sorts[(index % 7) % 5], remedy: `Change ${text}.` },
      message: `Container number-${index} of ${text} has a memory limit of 4Gi, but its persona allows at most 1Gi.`,
      object: { apiVersion: 'apps/v1', kind: 'Deployment', namespace, name },
      source: { file: `apps/${name}/deployment.yaml`, line: 1 + (index % 90), excerpt: `name: ${text}` },
    };
  });
  const usage = apps.map(({ name, namespace }) => ({
    ...{ quota: name, kind: 'Quota', scope: 'namespace', namespace, resource: 'pods', exceeded: false, complete: true },
    ...{ used: '1', requested: '2', total: '3', peak: '5', limit: '8' },
  }));
  const notChecked = [{ rule: 'quota.team', reason: text }];
  return { ...buildReport({ policy: { source: 'repo', digest: text }, findings, usage, notChecked }), apps };
}
