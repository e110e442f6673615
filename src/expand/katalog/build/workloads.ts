import type { EntryOf } from '../../../api/katalog/resources.ts';
import { copied, type Draft, type DraftObject, from, unlessEmpty } from '../../draft.ts';
import { type Builders, type Building, labelsOf, markedMap, ownerSelector } from './builder.ts';
import { podSpecOf } from './pod.ts';

function replicated(entry: EntryOf<'replicaSets'>, building: Building, firstMounts?: readonly Draft[]): DraftObject {
  const matchLabels = { ...markedMap(['selector'], entry.selector), ...ownerSelector(building) };
  return {
    replicas: from('replicas', entry.replicas ?? 1),
    selector: { matchLabels },
    template: {
      metadata: { labels: { ...labelsOf(entry.labels, building), ...matchLabels } },
      spec: podSpecOf(entry, building, { firstMounts, selector: matchLabels }),
    },
  };
}

function deployment(entry: EntryOf<'deployments'>, building: Building): DraftObject {
  const { maxSurge, maxUnavailable } = entry.rollingUpdate ?? {};
  const rollingUpdate = from('rollingUpdate', unlessEmpty({ maxSurge, maxUnavailable }));
  if ([maxSurge, maxUnavailable].every((amount) => Number.parseInt(String(amount), 10) === 0)) {
    building.reject(['rollingUpdate'], 'cannot have both maxSurge and maxUnavailable at 0');
  }
  return {
    spec: { ...replicated(entry, building), strategy: rollingUpdate && { type: 'RollingUpdate', rollingUpdate } },
  };
}

/** A StatefulSet cannot surge, and the API server refuses a `maxUnavailable` of 0. */
function updateStrategy({ rollingUpdate }: EntryOf<'statefulSets'>): Draft {
  if (!rollingUpdate) return { type: 'OnDelete' };
  const maxUnavailable = Number.parseInt(String(rollingUpdate.maxUnavailable), 10)
    ? rollingUpdate.maxUnavailable
    : undefined;
  return { type: 'RollingUpdate', rollingUpdate: from('rollingUpdate', unlessEmpty({ maxUnavailable })) };
}

function statefulSet(entry: EntryOf<'statefulSets'>, building: Building): DraftObject {
  const claims = (entry.volumeClaimTemplates ?? []).map((claim, index) => {
    const field = (key: string, value: Draft): Draft => from(['volumeClaimTemplates', index, key], value);
    const name = field('name', claim.name ?? 'data');
    const spec = {
      accessModes: field('accessModes', claim.accessModes ?? ['ReadWriteOnce']),
      // Orkestra writes it even when empty, and a live StatefulSet's claim templates cannot be changed.
      storageClassName: field('storageClass', claim.storageClass ?? ''),
      resources: { requests: { storage: field('storageSize', claim.storageSize) } },
    };
    return {
      template: { metadata: { name }, spec },
      mount: { name, mountPath: field('mountPath', claim.mountPath ?? '/data') },
    };
  });
  const image = entry.tag ? `${entry.image}:${entry.tag}` : entry.image;
  const mounts = claims.map(({ mount }) => mount);
  return {
    spec: {
      ...replicated({ ...entry, image }, building, mounts),
      serviceName: from('serviceName', entry.serviceName ?? building.name),
      podManagementPolicy: 'Parallel',
      updateStrategy: updateStrategy(entry),
      volumeClaimTemplates: unlessEmpty(claims.map(({ template }) => template)),
    },
  };
}

function jobTemplate(entry: EntryOf<'pods'>, building: Building): DraftObject {
  const spec = { ...podSpecOf(entry, building), restartPolicy: 'OnFailure' };
  return { metadata: { labels: labelsOf(entry.labels, building) }, spec };
}

function job(entry: EntryOf<'jobs'>, building: Building): DraftObject {
  return {
    spec: { backoffLimit: from('backoffLimit', entry.backoffLimit ?? 3), template: jobTemplate(entry, building) },
  };
}

function cronJob(entry: EntryOf<'cronJobs'>, building: Building): DraftObject {
  const template = jobTemplate(entry, building);
  return {
    spec: {
      ...copied(entry, 'schedule', 'startingDeadlineSeconds'),
      suspend: from('suspend', entry.suspend ?? false),
      concurrencyPolicy: from('concurrencyPolicy', entry.concurrencyPolicy ?? 'Allow'),
      successfulJobsHistoryLimit: from('successfulJobsHistoryLimit', entry.successfulJobsHistoryLimit ?? 3),
      failedJobsHistoryLimit: from('failedJobsHistoryLimit', entry.failedJobsHistoryLimit ?? 1),
      jobTemplate: { metadata: template.metadata, spec: { template } },
    },
  };
}

export const WORKLOAD_BUILDERS: Builders<
  'deployments' | 'replicaSets' | 'statefulSets' | 'pods' | 'jobs' | 'cronJobs'
> = {
  deployments: { apiVersion: 'apps/v1', kind: 'Deployment', suffix: '-deployment', build: deployment },
  replicaSets: {
    apiVersion: 'apps/v1',
    kind: 'ReplicaSet',
    suffix: '-replicaset',
    build: (entry, building) => ({ spec: replicated(entry, building) }),
  },
  statefulSets: { apiVersion: 'apps/v1', kind: 'StatefulSet', suffix: '', build: statefulSet },
  pods: {
    apiVersion: 'v1',
    kind: 'Pod',
    suffix: '-pod',
    build: (entry, building) => ({ spec: podSpecOf(entry, building) }),
  },
  jobs: { apiVersion: 'batch/v1', kind: 'Job', suffix: '-job', build: job },
  cronJobs: { apiVersion: 'batch/v1', kind: 'CronJob', suffix: '-cronjob', build: cronJob },
};
