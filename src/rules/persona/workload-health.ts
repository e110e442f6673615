import { type JsonObject, listAt, numberAt, objectAt, stringAt } from '../../kube/json.ts';
import type { KubeObject } from '../../kube/object.ts';
import type { Health as Status } from '../../report/persona-status.ts';

export interface WorkloadHealth {
  readonly status: Exclude<Status, 'NotObserved'>;
  readonly message: string;
}

function conditionOf(workload: KubeObject, type: string): JsonObject | undefined {
  return objectAt(listAt(workload, 'status', 'conditions').find((condition) => stringAt(condition, 'type') === type));
}

function holds(workload: KubeObject, type: string): boolean {
  return conditionOf(workload, type)?.status === 'True';
}

function explanationOf(condition: JsonObject | undefined): string {
  return stringAt(condition, 'message') ?? stringAt(condition, 'reason') ?? 'no reason given';
}

/** The API server leaves out a count of 0. */
function countOf(workload: KubeObject, field: string): number {
  return numberAt(workload, 'status', field) ?? 0;
}

function isAheadOfStatus(workload: KubeObject): boolean {
  const observed = numberAt(workload, 'status', 'observedGeneration');
  return observed !== undefined && observed < (numberAt(workload.metadata, 'generation') ?? 0);
}

function hasOldPods(workload: KubeObject, updatedField: string, total: number): boolean {
  // A status that no controller wrote may lack the count without meaning 0.
  const isWhole = numberAt(workload, 'status', 'observedGeneration') !== undefined;
  return (numberAt(workload, 'status', updatedField) ?? (isWhole ? 0 : total)) < total;
}

/** Why the controller cannot go on: pods are refused, as by a quota, or the progress deadline has passed. */
function obstacleOf(workload: KubeObject): string | undefined {
  if (holds(workload, 'ReplicaFailure')) return explanationOf(conditionOf(workload, 'ReplicaFailure'));
  const progressing = conditionOf(workload, 'Progressing');
  return progressing?.status === 'False' ? explanationOf(progressing) : undefined;
}

function deploymentHealth(workload: KubeObject): WorkloadHealth {
  const [ready, total] = [countOf(workload, 'readyReplicas'), countOf(workload, 'replicas')];
  const counts = `${ready}/${total} replicas ready`;
  const serves = holds(workload, 'Available') && (ready > 0 || total === 0);
  const obstacle = obstacleOf(workload);
  const rollingOut: WorkloadHealth = { status: 'Unknown', message: `${counts}, and a rollout is in progress` };

  if (obstacle) return { status: serves ? 'Degraded' : 'Unhealthy', message: `${counts}, and stuck: ${obstacle}` };
  if (!serves) {
    // Progressing stays True for good after a rollout, with this reason.
    const isSettled = conditionOf(workload, 'Progressing')?.reason === 'NewReplicaSetAvailable';
    if (holds(workload, 'Progressing') && !isSettled) return rollingOut;
    return { status: 'Unhealthy', message: `${counts}, and not available` };
  }
  if (ready < total) return { status: 'Degraded', message: counts };
  if (isAheadOfStatus(workload) || hasOldPods(workload, 'updatedReplicas', total)) return rollingOut;
  return { status: 'Healthy', message: counts };
}

/** Under these strategies old pods stay until someone acts, which is no rollout. */
function updatesItself(workload: KubeObject): boolean {
  const strategy = objectAt(workload, 'spec', 'updateStrategy');
  return stringAt(strategy, 'type') !== 'OnDelete' && !numberAt(strategy, 'rollingUpdate', 'partition');
}

function countedHealth(workload: KubeObject, ready: number, wanted: number, updatedField?: string): WorkloadHealth {
  const obstacle = obstacleOf(workload);
  const counts = `${ready}/${wanted} pods ready${obstacle ? `, and stuck: ${obstacle}` : ''}`;
  if (ready < wanted) return { status: ready > 0 ? 'Degraded' : 'Unhealthy', message: counts };
  const isUpdating = updatedField && updatesItself(workload) && hasOldPods(workload, updatedField, wanted);
  if (!isUpdating && !isAheadOfStatus(workload)) return { status: 'Healthy', message: counts };
  return { status: 'Unknown', message: `${counts}, and a rollout is in progress` };
}

function setHealth(workload: KubeObject): WorkloadHealth {
  const wanted = numberAt(workload, 'spec', 'replicas') ?? 1;
  const updatedField = workload.kind === 'StatefulSet' ? 'updatedReplicas' : undefined;
  return countedHealth(workload, countOf(workload, 'readyReplicas'), wanted, updatedField);
}

function daemonSetHealth(workload: KubeObject): WorkloadHealth {
  const wanted = countOf(workload, 'desiredNumberScheduled');
  return countedHealth(workload, countOf(workload, 'numberReady'), wanted, 'updatedNumberScheduled');
}

function jobHealth(job: KubeObject): WorkloadHealth {
  if (holds(job, 'Complete')) return { status: 'Healthy', message: 'complete' };
  if (holds(job, 'Failed')) {
    return { status: 'Unhealthy', message: `failed: ${explanationOf(conditionOf(job, 'Failed'))}` };
  }
  if (holds(job, 'Suspended')) return { status: 'Healthy', message: 'suspended' };
  const failed = countOf(job, 'failed');
  if (failed > 0)
    return { status: 'Degraded', message: `retrying after ${failed} failed ${failed > 1 ? 'pods' : 'pod'}` };
  if (countOf(job, 'ready') > 0) return { status: 'Healthy', message: 'running' };
  return { status: 'Unknown', message: 'no pod is running yet' };
}

function cronJobHealth(cronJob: KubeObject): WorkloadHealth {
  const scheduled = stringAt(cronJob, 'status', 'lastScheduleTime');
  if (scheduled === undefined) return { status: 'Healthy', message: 'has not been due yet' };
  if (listAt(cronJob, 'status', 'active').length > 0) return { status: 'Healthy', message: 'running' };
  const succeeded = Date.parse(stringAt(cronJob, 'status', 'lastSuccessfulTime') ?? '') >= Date.parse(scheduled);
  if (succeeded) return { status: 'Healthy', message: 'its last run succeeded' };
  return { status: 'Unhealthy', message: `its run of ${scheduled} did not succeed` };
}

function podHealth(pod: KubeObject): WorkloadHealth {
  const phase = stringAt(pod, 'status', 'phase');
  if (phase === 'Succeeded') return { status: 'Healthy', message: 'complete' };
  if (holds(pod, 'Ready')) return { status: 'Healthy', message: 'ready' };
  if (phase === 'Failed') return { status: 'Unhealthy', message: 'failed' };
  if (phase === 'Running') return { status: 'Unhealthy', message: 'running, but not ready' };
  return { status: 'Unknown', message: 'not started' };
}

const BY_KIND: ReadonlyMap<string, (workload: KubeObject) => WorkloadHealth> = new Map([
  ['Deployment', deploymentHealth],
  ['Rollout', deploymentHealth],
  ['StatefulSet', setHealth],
  ['ReplicaSet', setHealth],
  ['ReplicationController', setHealth],
  ['DaemonSet', daemonSetHealth],
  ['Job', jobHealth],
  ['CronJob', cronJobHealth],
  ['Pod', podHealth],
]);

/** `undefined` for a manifest that was never in a cluster, such as another render's output given as state. */
export function workloadHealth(workload: KubeObject): WorkloadHealth | undefined {
  if (Object.keys(objectAt(workload, 'status') ?? {}).length === 0) {
    if (stringAt(workload.metadata, 'uid') === undefined) return undefined;
    // A CronJob has no status until it is first due.
    if (workload.kind !== 'CronJob') return { status: 'Unknown', message: 'its controller has not seen it yet' };
  }
  return BY_KIND.get(workload.kind)?.(workload);
}
