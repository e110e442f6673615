import { ask, NoAnswer, signalGroup, startWorker, type WorkerOptions, type WorkerProcess } from './worker-process.ts';

export interface PoolOptions extends WorkerOptions {
  /** The most jobs at once. The rest wait, in order. */
  readonly size: number;
  onWaiting?(jobs: number): void;
}

/**
 * Renders in child processes, because only a kill stops synchronous code, and a render that runs out of memory
 * must not take the server with it.
 */
export interface Pool<Job, Result> {
  /** Rejects with `NoAnswer` if the worker dies or is late, or if `giveUp` aborts before the job has its turn. */
  run(job: Job, giveUp?: AbortSignal): Promise<Result>;
}

interface Idle {
  readonly worker: WorkerProcess;
  readonly retirement: NodeJS.Timeout;
}

const IDLE_MS = 60_000;
/** A worker that one large app has swollen, or many have filled with caches, is replaced. */
const MOST_RESIDENT_BYTES = 384 * 2 ** 20;

export function createPool<Job extends object, Result>(options: PoolOptions): Pool<Job, Result> {
  const idle: Idle[] = [];
  const waiting = new Set<() => void>();
  let running = 0;

  function awaitTurn(giveUp: AbortSignal | undefined): Promise<void> {
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        waiting.delete(start);
        giveUp?.removeEventListener('abort', abandon);
        options.onWaiting?.(waiting.size);
      };
      const start = (): void => {
        leave();
        running++;
        resolve();
      };
      const abandon = (): void => {
        leave();
        reject(new NoAnswer('busy', 'every worker was busy'));
      };
      if (giveUp?.aborted) return abandon();
      if (running < options.size) return start();
      waiting.add(start);
      giveUp?.addEventListener('abort', abandon);
      options.onWaiting?.(waiting.size);
    });
  }

  /** The last one stays, with the policy that it has loaded, for the next commit. */
  function retire(worker: WorkerProcess): void {
    if (idle.length === 1) return;
    idle.splice(
      idle.findIndex((it) => it.worker === worker),
      1,
    );
    if (worker.child.connected) signalGroup(worker.child);
  }

  async function take(): Promise<WorkerProcess> {
    for (let next = idle.pop(); next; next = idle.pop()) {
      clearTimeout(next.retirement);
      if (next.worker.child.connected) return next.worker;
    }
    return startWorker(options);
  }

  return {
    async run(job, giveUp) {
      await awaitTurn(giveUp);
      try {
        const worker = await take();
        const { result, residentBytes } = await ask<Result>(worker, job, options.timeoutMs);
        if (residentBytes > MOST_RESIDENT_BYTES) signalGroup(worker.child);
        else idle.push({ worker, retirement: setTimeout(retire, IDLE_MS, worker).unref() });
        return result;
      } finally {
        running--;
        const [next] = waiting;
        next?.();
      }
    },
  };
}
