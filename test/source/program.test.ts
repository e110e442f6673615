import { tmpdir } from 'node:os';
import { basename, dirname, relative } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { findProgram, runProgram } from '../../src/source/program.ts';

const run = (script, bounds = {}) =>
  runProgram({
    executable: process.execPath,
    args: ['-e', script],
    cwd: tmpdir(),
    bounds: { seconds: 50, memoryBytes: 2 ** 31, outputBytes: 1000, ...bounds },
  });

afterEach(() => vi.unstubAllEnvs());

describe('runProgram', () => {
  it('hands on none of the environment', async () => {
    vi.stubEnv('JSONNET_PATH', '/elsewhere');
    const { stdout } = await run('console.log(process.env.JSONNET_PATH, process.env.PATH)');
    expect(stdout.toString()).toBe('undefined undefined\n');
  });

  it('keeps the end of the complaint of a program that fails', async () => {
    const outcome = await run('console.log(1); console.error("x".repeat(1e6), "why"); process.exitCode = 1');
    expect(outcome).toMatchObject({ status: 'failed', stderr: expect.stringMatching(/x why\n$/) });
    expect(outcome.stderr.length).toBeLessThan(1e5);
  });

  it('does not take a killed program for a finished one', async () => {
    const outcome = await run('console.log(1); process.kill(process.pid, "SIGKILL")');
    expect(outcome).toEqual({ status: 'exceeded', bound: 'system' });
    expect(await run('process.kill(process.pid, "SIGTERM")')).toMatchObject({
      status: 'failed',
      stderr: expect.stringContaining('SIGTERM'),
    });
  });

  it('stops at the time bound', async () => {
    expect(await run('setInterval(() => {}, 1000)', { seconds: 0.2 })).toEqual({ status: 'exceeded', bound: 'time' });
  });

  it('stops at the output bound', async () => {
    const endless = 'setInterval(() => console.log("x".repeat(600)), 1)';
    expect(await run(endless)).toEqual({ status: 'exceeded', bound: 'output' });
  });
});

describe('findProgram', () => {
  it('searches the absolute folders of PATH only', () => {
    const [folder, name] = [dirname(process.execPath), basename(process.execPath)];
    vi.stubEnv('PATH', folder);
    expect(findProgram(name)).toBe(process.execPath);
    vi.stubEnv('PATH', relative('.', folder));
    expect(findProgram(name)).toBeUndefined();
  });
});
