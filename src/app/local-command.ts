import { posix } from 'node:path';
import type { Report } from '../report/report.ts';
import type { HelmOptions } from '../source/helm/options.ts';
import type { Resource } from '../source/resource.ts';
import type { StateOptions } from '../state/fetch.ts';
import type { AppInput } from './input.ts';
import { apisThatMatter } from './served-apis.ts';

const LONGEST_OPTIONS = 1200;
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

function parameterOptions(app: AppInput): string[] {
  const { paths, variables, jsonnet, helm = {}, kustomize, directory, allowEmpty, host, findings } = app;
  const definition = ['--app', host?.name === 'flux' ? 'RENDER.yaml' : 'APPLICATION.yaml'];
  const forHelm = helmOptions(helm, paths[0] ?? '.');
  // No option can say a misspelt parameter.
  if (!forHelm || kustomize || directory || findings?.length) return definition;
  const words = [
    ...forHelm,
    ...assignments('--var', variables?.values),
    ...assignments('--ext-str', jsonnet?.externalVariables),
    ...assignments('--tla-str', jsonnet?.topLevelArguments),
    ...(jsonnet?.libraries ?? []).flatMap((folder) => option('--jpath', folder)),
    ...(allowEmpty ? ['--allow-empty'] : []),
  ];
  return words.join(' ').length <= LONGEST_OPTIONS ? words : definition;
}

/** What the command needs of a host's run. */
interface Outcome {
  readonly report: Report;
  readonly apps: readonly { readonly app: { readonly resources: readonly Resource[] } }[];
}

function apiVersionsOption({ destination, tree, paths }: AppInput, { apps }: Outcome, room: number): string[] {
  if (!destination?.apiVersions?.length) return [];
  const resources = apps.flatMap(({ app }) => app.resources);
  const isChart = (path: string): boolean => tree.entry(posix.join(path, 'Chart.yaml')).type === 'file';
  const forChart = paths.some(isChart) || resources.some(({ implied }) => implied);
  const objects = resources.map(({ object }) => object);
  return option('--api-versions', apisThatMatter(destination.apiVersions, objects, { room, forChart }).join());
}

/** The command that gives a host's result on a laptop, from the repository's root. */
export function localCommand(app: AppInput, { state }: { readonly state?: StateOptions }, outcome: Outcome): string {
  const [path = '.'] = app.paths;
  const { policy, sources } = outcome.report;
  const parameters = parameterOptions(app);
  return [
    'plugin render',
    shellWord(path.startsWith('-') ? `./${path}` : path),
    ...option('-n', app.namespace),
    ...option('--name', app.name),
    ...option('--project', app.project),
    ...option('--cluster', app.cluster),
    ...option('--kube-version', app.destination?.kubeVersion),
    ...apiVersionsOption(app, outcome, LONGEST_OPTIONS - parameters.join(' ').length),
    ...parameters,
    ...(sources.length > 0 ? ['--fetch'] : []),
    ...(state?.live ? ['--live'] : []),
    ...option('--expect-policy', policy.digest.slice(0, SHORT_DIGEST)),
  ].join(' ');
}
