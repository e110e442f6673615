import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { appFromCommandLine } from '../../src/app/command-line.ts';
import { evaluate } from '../../src/pipeline.ts';
import { loadPlatformPolicy } from '../../src/policy/platform.ts';

export const projectRoot = join(import.meta.dirname, '../..');
export const cli = join(projectRoot, 'dist/plugin.cjs');

function contentOf(content) {
  if (typeof content === 'string' || content instanceof Uint8Array) return content;
  return [content]
    .flat()
    .map((object) => `---\n${JSON.stringify(object, null, 2)}\n`)
    .join('');
}

/** Runs the built command with only PATH and `env` in its environment. */
export function plugin(args, { cwd = projectRoot, env = {}, input = '' } = {}) {
  const options = { cwd, input, env: { PATH: process.env.PATH, ...env }, encoding: 'utf8', maxBuffer: 2 ** 30 };
  return spawnSync(process.execPath, [cli, ...args], options);
}

function summarise({ report, apps }) {
  const rules = (severity) =>
    [...new Set(report.findings.filter((it) => it.severity === severity).map((it) => it.rule))].sort();
  const objects = apps.flatMap((app) => app.objects);
  return {
    ...report,
    errors: rules('error'),
    warnings: rules('warning'),
    infos: rules('info'),
    /** Without `output.immutable`, which nearly every app lacks the state for. `notChecked` has it. */
    unchecked: [...new Set(report.notChecked.map((it) => it.rule))].filter((it) => it !== 'output.immutable').sort(),
    finding: (rule) => report.findings.find((it) => it.rule === rule),
    /** What was expanded, even if the verdict is a failure. */
    objects,
    kinds: objects.map((object) => object.kind).sort(),
    object: (kind, name) => objects.find((it) => it.kind === kind && (!name || it.metadata.name === name)),
    yaml: apps.map((app) => app.yaml).join(''),
    apps,
  };
}

/**
 * A scratch repository that lasts as long as the test. `files` maps a path to text, bytes, an object or several.
 * A path that starts with `../` lies beside the repository.
 */
export function repo(files = {}) {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'presync-test-')));
  onTestFinished(() => rmSync(scratch, { recursive: true, force: true }));
  const root = join(scratch, 'repo');
  mkdirSync(root);
  const path = (relative) => join(root, relative);
  const write = (more) => {
    for (const [relative, content] of Object.entries(more)) {
      mkdirSync(dirname(path(relative)), { recursive: true });
      writeFileSync(path(relative), contentOf(content));
    }
  };
  write(files);

  return {
    root,
    path,
    write,
    /**
     * The whole pipeline, in this process. Takes the fields of an `AppInput` (by default the folder `app` for
     * namespace `shop`) or a list of them in `apps`, with `policy` and `state` as paths relative to the repository.
     */
    async check({ policy, state, live, waitMs, now, wholeFleet, expectPolicy, deadline, remotes, apps, ...app } = {}) {
      const input = {
        apps: (apps ?? [{}]).map((own) =>
          appFromCommandLine({ root, paths: ['app'], namespace: 'shop', ...app, ...own }),
        ),
        policy: loadPlatformPolicy(policy && path(policy)),
        state: { paths: state && [state].flat().map(path), live, waitMs },
        now: now && Date.parse(now),
      };
      return summarise(await evaluate({ ...input, wholeFleet, expectPolicy, deadline, remotes }));
    },
    /** The built command, run in the repository. `npm run build` first. */
    plugin: (args, { cwd = '.', ...options } = {}) => plugin(args, { ...options, cwd: path(cwd) }),
    git(...args) {
      const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
      const result = spawnSync('git', [...identity, ...args], { cwd: root, encoding: 'utf8' });
      if (result.status !== 0) throw new Error(`git ${args.join(' ')}: ${result.stderr}`);
      return result.stdout;
    },
  };
}

/** Checks an app that holds `objects`, under repo policy that holds `policy`. */
export function checkApp(objects, policy, options) {
  return repo({ 'app/all.yaml': objects, ...(policy && { '.presync/policy.yaml': policy }) }).check(options);
}
