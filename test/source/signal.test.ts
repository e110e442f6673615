import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync, readdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { delimiter } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { cli, repo } from '../support/repo.ts';

/** It runs for as long as its connection to the test is open, and so shows when it ends. */
const PROGRAM = (socket) => `#!/bin/sh\nexec '${process.execPath}' -e '
  require("net").connect(${JSON.stringify(socket)}).on("close", () => process.exit());'`;

test.each(['SIGTERM', 'SIGINT', 'SIGHUP'])('%s ends a running program, and removes its copies', async (signal) => {
  const { root, path, write } = repo({ 'app/a.jsonnet': '{}' });
  const server = createServer().listen(path('../alive'));
  onTestFinished(() => void server.close());
  write({ '../bin/jsonnet': PROGRAM(path('../alive')) });
  chmodSync(path('../bin/jsonnet'), 0o755);
  mkdirSync(path('../tmp'));
  const env = { PATH: [path('../bin'), process.env.PATH].join(delimiter), TMPDIR: path('../tmp') };
  const command = spawn(process.execPath, [cli, 'render', 'app'], { cwd: root, env, stdio: 'ignore' });

  const [program] = await once(server, 'connection');
  onTestFinished(() => void program.destroy());
  expect(readdirSync(env.TMPDIR)).toHaveLength(1);
  command.kill(signal);
  const [ending] = await Promise.all([once(command, 'exit'), once(program.resume(), 'close')]);
  expect([ending, readdirSync(env.TMPDIR)]).toEqual([[null, signal], []]);
});
