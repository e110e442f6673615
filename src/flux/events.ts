import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { stringAt } from '../kube/json.ts';
import { groupOf, type KubeObject } from '../kube/object.ts';
import { causeOf } from '../state/cluster-error.ts';
import type { Connection } from '../state/connection.ts';
import { resourcePath } from '../state/resource.ts';
import type { ClusterView } from './cluster-view.ts';
import { type ReadyState, timestamp } from './conditions.ts';
import { send } from './http.ts';
import { ARTIFACTS, CONTROLLER_NAME, EVENTS, keyOf, objectNameOf } from './resources.ts';

export interface RecorderOptions {
  readonly connection: Connection;
  readonly view: ClusterView;
  readonly eventsUrl?: string;
  readonly log: Logger;
  /** Ends the retries. */
  readonly stop: AbortSignal;
  onDropped(): void;
}

/** Tells the log, Kubernetes and Flux's notification-controller of a verdict, without holding up the caller. */
export interface Recorder {
  record(render: KubeObject, verdict: ReadyState, revision?: string): void;
  flush(): Promise<void>;
}

interface Occurrence extends ReadyState {
  readonly render: KubeObject;
  readonly revision?: string;
  readonly isError: boolean;
  readonly time: string;
}

// Long enough for notification-controller to be rescheduled.
const PAUSES_MS = [1000, 5000, 15_000, 60_000, 120_000];
const POST_TIMEOUT_MS = 5000;
const DUPLICATE = 429;

async function createEvent(connection: Connection, about: KubeObject, occurrence: Occurrence): Promise<void> {
  const { reason, message, isError, time } = occurrence;
  const { namespace, name } = objectNameOf(about);
  const body = {
    metadata: {
      namespace,
      name: `${name.slice(0, 200)}${name.length > 200 ? '' : '.'}${randomBytes(8).toString('hex')}`,
    },
    involvedObject: { apiVersion: about.apiVersion, kind: about.kind, namespace, name, uid: about.metadata.uid },
    type: isError ? 'Warning' : 'Normal',
    reason,
    message,
    count: 1,
    firstTimestamp: time,
    lastTimestamp: time,
    source: { component: CONTROLLER_NAME },
    reportingComponent: CONTROLLER_NAME,
  };
  await connection.request({ method: 'POST', path: resourcePath(EVENTS, namespace), body });
}

/** In the ExternalArtifact's name, because an Alert cannot name a Render. */
async function notify(url: string, { render, reason, message, revision, isError, time }: Occurrence): Promise<void> {
  const response = await send(url, AbortSignal.timeout(POST_TIMEOUT_MS), {
    involvedObject: { apiVersion: ARTIFACTS.apiVersion, kind: ARTIFACTS.kind, ...objectNameOf(render) },
    severity: isError ? 'error' : 'info',
    timestamp: time,
    reason,
    message,
    // notification-controller drops metadata that is not under the object's group.
    metadata: { [`${groupOf(ARTIFACTS.apiVersion)}/revision`]: revision },
    reportingController: CONTROLLER_NAME,
    reportingInstance: hostname(),
  });
  response.destroy();
  const { statusCode = 0 } = response;
  if (statusCode >= 300 && statusCode !== DUPLICATE) throw new Error(`${url} answered ${statusCode}`);
}

export function createRecorder({ connection, view, eventsUrl, log, stop, onDropped }: RecorderOptions): Recorder {
  const pending = new Set<Promise<void>>();

  async function persist(deliver: () => Promise<void>, pauses: readonly number[]): Promise<void> {
    const [pause, ...rest] = pauses;
    try {
      await deliver();
    } catch (error) {
      if (pause === undefined || stop.aborted) throw error;
      await sleep(pause, undefined, { signal: stop }).catch(() => {});
      await persist(deliver, rest);
    }
  }

  function dispatch(render: KubeObject, deliver: () => Promise<void>): void {
    const delivery = persist(deliver, PAUSES_MS)
      .catch((error: unknown) => {
        log.error({ ...objectNameOf(render), error: causeOf(error) }, 'an event could not be delivered');
        onDropped();
      })
      .finally(() => pending.delete(delivery));
    pending.add(delivery);
  }

  return {
    record(render, { reason, message }, revision) {
      // A Render that is applied together with its source has to wait for it, which is no cause for an alert.
      const isFirstWait = reason === 'SourceNotReady' && !stringAt(render, 'status', 'lastAttemptedRevision');
      const isError = reason !== 'Succeeded' && reason !== 'DependencyNotReady' && !isFirstWait;
      const occurrence = { render, reason, message, revision, isError, time: timestamp() };
      log[isError ? 'warn' : 'info']({ ...objectNameOf(render), reason, revision }, message);
      // `flux events` shows only what is said of Flux's own kinds. Another namespace is not told of this one's report.
      const affected = isError ? view.kustomizationsOf(keyOf(render)) : [];
      for (const about of [render, ...affected.filter((it) => it.metadata.namespace === render.metadata.namespace)]) {
        dispatch(render, () => createEvent(connection, about, occurrence));
      }
      if (eventsUrl) dispatch(render, () => notify(eventsUrl, occurrence));
    },
    async flush() {
      await Promise.all(pending);
    },
  };
}
