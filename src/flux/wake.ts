import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { valueAt } from '../kube/json.ts';
import type { KubeObject } from '../kube/object.ts';
import { causeOf } from '../state/cluster-error.ts';
import type { Connection } from '../state/connection.ts';
import type { ClusterView } from './cluster-view.ts';
import { readyOf } from './conditions.ts';
import { KUSTOMIZATIONS, objectNameOf, patchObject, REQUESTED_AT } from './resources.ts';

export interface WakeOptions {
  readonly connection: Connection;
  readonly view: ClusterView;
  readonly log: Logger;
  readonly stop: AbortSignal;
}

/** Several, since our Service lags behind our start. Few, since Flux gives a wrong path the same reason. */
const PAUSES_MS = [1000, 10_000, 20_000, 40_000, 80_000];

function lacksArtifact(kustomization: KubeObject): boolean {
  return readyOf(kustomization)?.reason === 'ArtifactFailed' && valueAt(kustomization, 'spec', 'suspend') !== true;
}

/**
 * A Kustomization that could not download waits for its `retryInterval`. Returns a function that, given the key of a
 * Render whose artifact is being served, has those of that Render try again.
 */
export function createWaker({ connection, view, log, stop }: WakeOptions): (renderKey: string) => void {
  // Until they have recovered.
  const woken = new Set<string>();

  async function wake(kustomization: KubeObject): Promise<void> {
    const metadata = { annotations: { [REQUESTED_AT]: new Date().toISOString() } };
    const name = objectNameOf(kustomization);
    await patchObject(connection, KUSTOMIZATIONS, kustomization, { metadata }).then(
      () => log.info(name, 'woke a Kustomization that could not download its artifact'),
      (error: unknown) => log.warn({ ...name, error: causeOf(error) }, 'cannot wake a Kustomization'),
    );
  }

  async function persist(key: string): Promise<void> {
    for (const pause of PAUSES_MS) {
      await sleep(pause, undefined, { signal: stop }).catch(() => {});
      if (stop.aborted || !woken.has(key)) return;
      await Promise.all(view.kustomizationsOf(key).filter(lacksArtifact).map(wake));
    }
  }

  return (key) => {
    const kustomizations = view.kustomizationsOf(key);
    if (!kustomizations.some(lacksArtifact)) {
      // One that is trying again is neither.
      if (kustomizations.every((it) => readyOf(it)?.status !== 'Unknown')) woken.delete(key);
    } else if (!woken.has(key)) {
      woken.add(key);
      void persist(key);
    }
  };
}
