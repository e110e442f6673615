import { posix } from 'node:path';
import type { Report } from '../report/report.ts';
import type { HelmOptions } from '../source/helm/options.ts';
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

/** Undefined where only the definition can say it, or should: values may be secret, and a report is widely read. */
function helmOptions(
  { values = [], parameters = [], releaseName, ...skips }: HelmOptions,
  chart: string,
): string[] | undefined {
  const files = values.flatMap((it) => ('file' in it && !/[*?[]|:\/\//.test(it.file) ? it.file : []));
  const isPrivate = parameters.some(({ name }) => /pass|secret|token|key|cred|auth|url|dsn/i.test(name));
  if (files.length < values.length || isPrivate || Object.values(skips).some(Boolean)) return undefined;
  return [
    ...files.flatMap((file) => option('--values', posix.join(file.startsWith('/') ? '.' : chart, file))),
    ...parameters.flatMap(({ name, value, isString }) =>
      option(isString ? '--set-string' : '--set', `${name}=${value}`),
    ),
    ...option('--release-name', releaseName),
  ];
}

function parameterOptions({ paths, variables, jsonnet, helm = {}, kustomize, allowEmpty, host }: AppInput): string[] {
  const definition = ['--app', host?.name === 'flux' ? 'RENDER.yaml' : 'APPLICATION.yaml'];
  const forHelm = helmOptions(helm, paths[0] ?? '.');
  if (!forHelm || kustomize) return definition;
  const words = [
    ...forHelm,
    ...assignments('--var', variables?.values),
    ...assignments('--ext-str', jsonnet?.externalVariables),
    ...assignments('--tla-str', jsonnet?.topLevelArguments),
    ...(jsonnet?.libraries ?? []).flatMap((folder) => option('--jpath', folder)),
    ...(allowEmpty ? ['--allow-empty'] : []),
  ];
  return words.join(' ').length <= LONGEST_VARIABLES ? words : definition;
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
