import { statSync } from 'node:fs';
import type { Finding } from '../report/finding.ts';
import { findProgram, runProgram } from './program.ts';

/** A version of a program that gives other output than the hosts' own, and no error. */
interface Divergence {
  readonly args: readonly string[];
  /** Finds such a version in what the program prints. */
  readonly version: RegExp;
  readonly effect: string;
  /** As in the Dockerfile. */
  readonly wanted: string;
}

const DIVERGENCES = {
  helm: {
    args: ['version', '--short'],
    version: /\bv[23]\.\d+\.\d+/,
    effect: 'can merge values and report capabilities otherwise',
    wanted: 'Helm 4.2',
  },
  kustomize: {
    args: ['version'],
    version: /\bv(?:[1-4]\.\d+|5\.[0-7])\.\d+/,
    effect: 'passes over a replacements target that is a pattern, and fails on some patches that are valid',
    wanted: 'kustomize 5.8',
  },
  jsonnet: {
    args: ['--version'],
    version: /(?<=interpreter )v0\.\d+\.\d+|(?<=\(Go implementation\) )v0\.(?:1?\d)\.\d+/,
    effect: 'lacks some functions of std, or encodes text otherwise in std.base64',
    wanted: 'go-jsonnet 0.22',
  },
} as const satisfies Record<string, Divergence>;

const BOUNDS = { seconds: 5, memoryBytes: 2 ** 30, outputBytes: 4096 };

const printedBy = new Map<string, Promise<string>>();

/** Asked once for each file. A program that cannot tell is left for the build to report. */
function versionText(executable: string, args: readonly string[]): Promise<string> {
  const key = `${executable} ${statSync(executable).mtimeMs}`;
  const printed =
    printedBy.get(key) ??
    runProgram({ executable, args, cwd: '/', bounds: BOUNDS }).then(
      (result) => (result.status === 'done' ? result.stdout.toString() : ''),
      () => '',
    );
  printedBy.set(key, printed);
  return printed;
}

/** A warning at `file`, if the program on PATH may build it otherwise than a host would. */
export async function checkVersion(program: keyof typeof DIVERGENCES, file: string): Promise<Finding[]> {
  const { args, version, effect, wanted } = DIVERGENCES[program];
  const executable = findProgram(program);
  const [found] = (executable && version.exec(await versionText(executable, args))) || [];
  if (!found) return [];
  return [
    {
      rule: 'input.tool-version',
      message: `This was built with ${program} ${found}, which ${effect}. A host may get other objects.`,
      remedy: `Put ${wanted} on PATH, or run presync's image.`,
      source: { file },
    },
  ];
}
