import { listAt, stringAt, valueAt } from '../../kube/json.ts';
import type { KubeObject } from '../../kube/object.ts';
import { containersOf, podOf } from '../../kube/workload.ts';
import { append, oncePer } from '../collections.ts';
import type { App } from '../rule.ts';

const jobsByWord = oncePer((app: App): ReadonlyMap<string, readonly KubeObject[]> => {
  const jobs = new Map<string, KubeObject[]>();
  for (const { object } of app.resources) {
    const pod = (object.kind === 'Job' || object.kind === 'CronJob') && podOf(object);
    const texts = (pod ? containersOf(pod) : []).flatMap(({ spec }) => [
      ...listAt(spec, 'command'),
      ...listAt(spec, 'args'),
      ...listAt(spec, 'env').map((variable) => valueAt(variable, 'value')),
    ]);
    const words = new Set(texts.flatMap((text) => stringAt(text)?.split(/[^-a-z0-9.]+/) ?? []));
    for (const word of words) append(jobs, word, object);
  }
  return jobs;
});

/** Charts make their webhooks' certificates with a Job, and all that shows of it is `--secret-name=NAME`. */
export function mayBeWrittenByJob(name: string, reader: KubeObject, app: App): boolean {
  return (jobsByWord(app).get(name) ?? []).some((job) => job !== reader);
}
