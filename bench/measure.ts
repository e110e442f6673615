import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const PROJECT = join(import.meta.dirname, '..');
const PATH = [join(PROJECT, '.tools/bin'), process.env.PATH].join(delimiter);

/** A shell word for the built command. */
export const PLUGIN = `'${process.execPath}' '${join(PROJECT, 'dist/plugin.cjs')}'`;

/** Runs a shell command that has to succeed, and gives its stdout. */
export function runIn(folder: string, command: string, env: Readonly<Record<string, string>> = {}): string {
  // On stdin, because a command with thousands of paths is too long for one argument.
  const options = { cwd: folder, input: command, env: { PATH, HOME: folder, ...env }, maxBuffer: 2 ** 30 };
  const { status, stdout, stderr } = spawnSync('bash', ['-o', 'pipefail'], options);
  if (status !== 0)
    throw new Error(`${command.slice(0, 200)} exited with ${status}: ${stderr}${stdout.subarray(0, 2000)}`);
  return stdout.toString();
}

/** The median milliseconds of each command. They take turns, so that a busy moment hits them alike. */
export function timeInTurns(
  folder: string,
  commands: readonly string[],
  rounds: number,
  env: Readonly<Record<string, string>> = {},
): number[] {
  const times = commands.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, command] of commands.entries()) {
      const start = performance.now();
      runIn(folder, command, env);
      times[index]?.push(performance.now() - start);
    }
  }
  return times.map((all) => all.sort((a, b) => a - b)[rounds >> 1] ?? Number.NaN);
}

/** The peak resident megabytes of a Node command. Linux only: `maxRSS` would count the process that forked it. */
export function peakMegabytes(folder: string, command: string): number {
  const [hook, result] = [join(folder, '.peak.cjs'), join(folder, '.peak')];
  const copy = `fs.writeFileSync(${JSON.stringify(result)}, fs.readFileSync('/proc/self/status'))`;
  writeFileSync(hook, `const fs = require('node:fs'); process.on('exit', () => ${copy});`);
  runIn(folder, command, { NODE_OPTIONS: `--require ${hook}` });
  return (Number(/VmHWM:\s+(\d+)/.exec(readFileSync(result, 'utf8'))?.[1]) * 1024) / 1e6;
}

/** Of a process and all that it has started. Shared pages count once for each. */
export function residentMegabytes(pid: number | string): number {
  try {
    const kilobytes = Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0);
    const children = readdirSync(`/proc/${pid}/task`).flatMap(
      (task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [],
    );
    return children.reduce((sum, child) => sum + residentMegabytes(child), (kilobytes * 1024) / 1e6);
  } catch {
    // It has just ended.
    return 0;
  }
}
