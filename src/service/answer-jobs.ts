import { UsageError } from '../report/errors.ts';

export interface Reply<Result> {
  readonly result: Result;
  readonly residentBytes: number;
}

/** A worker's side of the pool: answers its jobs, one at a time, until the pool's process goes. */
export function answerJobs<Job, Result>(answer: (job: Job) => Promise<Result>): void {
  if (!process.send) throw new UsageError('Only "serve" can start a worker.');
  process.on('disconnect', () => process.exit());
  process.on('message', async (job: Job) => {
    const reply: Reply<Result> = { result: await answer(job), residentBytes: process.memoryUsage.rss() };
    if (process.connected) process.send?.(reply);
  });
}
