import type { Report } from '../report/report.ts';
import type { StateOptions } from '../state/fetch.ts';
import type { AppInput } from './input.ts';

const LONGEST_VARIABLES = 1200;
const SHORT_DIGEST = 'sha256:'.length + 16;

function shellWord(word: string): string {
  if (/^[\w./:=@%+,-]+$/.test(word)) return word;
  if (/^[ -~]*$/.test(word) && !word.includes('  ')) return `'${word.replaceAll("'", "'\\''")}'`;
  // The report is ASCII and its blanks collapse, so anything else is spelt in bytes.
  const escaped = [...Buffer.from(word)].map((byte) => {
    const character = String.fromCharCode(byte);
    return /[\w./:=-]/.test(character) ? character : `\\x${byte.toString(16).padStart(2, '0')}`;
  });
  return `$'${escaped.join('')}'`;
}

function option(flag: string, value: string | undefined): string[] {
  return value === undefined ? [] : [flag, shellWord(value)];
}

function assignments(flag: string, values: Readonly<Record<string, string>> = {}): string[] {
  return Object.entries(values).flatMap(([name, value]) => option(flag, `${name}=${value}`));
}

function parameterOptions({ variables, jsonnet, allowEmpty }: AppInput): string[] {
  const words = [
    ...assignments('--var', variables?.values),
    ...assignments('--ext-str', jsonnet?.externalVariables),
    ...assignments('--tla-str', jsonnet?.topLevelArguments),
    ...(jsonnet?.libraries ?? []).flatMap((folder) => option('--jpath', folder)),
    ...(allowEmpty ? ['--allow-empty'] : []),
  ];
  return words.join(' ').length <= LONGEST_VARIABLES ? words : ['--app', 'APPLICATION.yaml'];
}

/** The command that gives a host's result on a laptop, from the repository's root. */
export function localCommand(app: AppInput, { state }: { readonly state?: StateOptions }, { policy }: Report): string {
  const [path = '.'] = app.paths;
  return [
    'plugin render',
    shellWord(path.startsWith('-') ? `./${path}` : path),
    ...option('-n', app.namespace),
    ...option('--name', app.name),
    ...option('--project', app.project),
    ...option('--cluster', app.cluster),
    ...option('--kube-version', app.destination?.kubeVersion),
    ...parameterOptions(app),
    ...(state?.live ? ['--live'] : []),
    ...option('--expect-policy', policy.digest.slice(0, SHORT_DIGEST)),
  ].join(' ');
}
