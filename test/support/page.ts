import { spawnSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect } from 'vitest';
import { cli, projectRoot, repo } from './repo.ts';

/** A scratch repository, and a shell in it that has `plugin` on its PATH. */
export function withShell(files = {}) {
  const scratch = repo({
    ...files,
    '../bin/plugin': `#!/bin/sh\nexec "${process.execPath}" "${cli}" "$@"\n`,
    '../.gitconfig': '[user]\nname = test\nemail = test@example.com\n',
  });
  chmodSync(scratch.path('../bin/plugin'), 0o755);
  const env = { PATH: scratch.path('../bin') + delimiter + process.env.PATH, HOME: scratch.path('..') };
  const shell = (script, more = {}, program = 'sh') =>
    spawnSync(program, ['-ec', script], { cwd: scratch.root, env: { ...env, ...more }, encoding: 'utf8' });
  return { ...scratch, env, shell };
}

/** A page's edits are `--- FILE` and one hunk. */
export function edit({ path, write }, diff) {
  const [header, ...lines] = diff.trimEnd().split('\n');
  const side = (other) => lines.flatMap((line) => (line.startsWith(other) ? [] : `${line.slice(1)}\n`)).join('');
  const file = header.slice('--- '.length);
  const text = readFileSync(path(file), 'utf8');
  expect(text).toContain(side('+'));
  write({ [file]: text.replace(side('+'), side('-')) });
}

const squeezed = (text) => text.replace(/\s+/g, ' ').trim();

/**
 * Runs a page's `sh` blocks, makes its `diff` blocks' edits, and requires each `text` block to be in the last output,
 * with `...` for what is left out. Returns how many blocks there were.
 */
export function runPage(page, scratch) {
  const blocks = [...readFileSync(join(projectRoot, page), 'utf8').matchAll(/^```(sh|diff|text)\n(.*?)^```$/gms)];
  let output = '';
  for (const [, language, text] of blocks) {
    if (language === 'diff') edit(scratch, text);
    else if (language === 'text')
      for (const part of text.split('...\n')) expect(squeezed(output)).toContain(squeezed(part));
    else {
      const { status, stdout, stderr } = scratch.shell(text);
      output = stdout + stderr;
      expect(status, text + output).toBe(Number(/# exit code (\d)/.exec(text)?.[1] ?? 0));
      for (const [, name, value] of text.matchAll(/^export (\w+)=(.*)$/gm)) scratch.env[name] = value;
    }
  }
  return blocks.length;
}
