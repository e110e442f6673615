import { once } from 'node:events';
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { createPool } from '../../src/service/pool.ts';
import { scratchFolder } from '../flux/support.ts';
import { eventually } from '../support/cluster.ts';

// `spin` starts a program that listens on a socket, then never yields.
const WORKER = `
process.on('message', ({ act, socket, residentBytes = 0 }) => {
  if (act === 'crash') process.exit(7);
  if (act === 'spin') {
    require('fs').writeFileSync(require('os').tmpdir() + '/left', '');
    const listen = 'require("net").createServer().listen(process.argv[1])';
    require('child_process').spawn(process.execPath, ['-e', listen, socket]);
    for (;;);
  }
  process.send({ result: { pid: process.pid }, residentBytes });
});`;

function setUp(timeoutMs = 50_000) {
  const [folder, scratch] = [scratchFolder(), scratchFolder()];
  writeFileSync(join(folder, 'worker.cjs'), WORKER);
  const stopping = new AbortController();
  onTestFinished(() => stopping.abort());
  const command = [join(folder, 'worker.cjs')];
  const pool = createPool({
    command,
    size: 2,
    scratch,
    timeoutMs,
    log: pino({ enabled: false }),
    stop: stopping.signal,
  });
  return { pool, scratch, stopping, socket: join(folder, 'socket') };
}

test('a worker is used again, and one that died is replaced', async () => {
  const { pool } = setUp();
  const { pid } = await pool.run({});
  expect(await pool.run({})).toEqual({ pid });
  const crash = { why: 'died', message: expect.stringContaining('exit code 7') };
  await expect(pool.run({ act: 'crash' })).rejects.toMatchObject(crash);
  expect((await pool.run({})).pid).not.toBe(pid);
});

test('a worker that has grown large is not used again', async () => {
  const { pool } = setUp();
  const { pid } = await pool.run({ residentBytes: 2 ** 30 });
  expect((await pool.run({})).pid).not.toBe(pid);
});

test('jobs beyond its size wait their turn, unless their caller gives up', async () => {
  const { pool } = setUp();
  const impatient = new AbortController();
  const jobs = Array.from({ length: 20 }, () => pool.run({}));
  const abandoned = pool.run({ act: 'crash' }, impatient.signal);
  impatient.abort();
  await expect(abandoned).rejects.toMatchObject({ why: 'busy' });
  expect(new Set((await Promise.all(jobs)).map(({ pid }) => pid)).size).toBe(2);
});

test('the deadline ends code that never yields', async () => {
  const { pool, socket } = setUp(300);
  await expect(pool.run({ act: 'spin', socket })).rejects.toMatchObject({ why: 'late' });
});

test('a busy worker holds up no other, and goes with its programs and files', async () => {
  const { pool, scratch, socket, stopping } = setUp();
  const spinning = pool.run({ act: 'spin', socket }).catch((error) => error.why);
  await eventually(() => existsSync(socket));
  const program = connect(socket).resume();
  await once(program, 'connect');
  const programEnded = new Promise((resolve) => program.on('error', resolve).on('close', resolve));
  expect(await pool.run({})).toHaveProperty('pid');

  stopping.abort();
  expect(await spinning).toBe('died');
  await programEnded;
  await eventually(() => readdirSync(scratch).length === 0);
});
