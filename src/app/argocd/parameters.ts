import * as z from 'zod';
import { once } from '../../api/kind.ts';
import type { Finding, Problem } from '../../report/finding.ts';
import { closestWord, quoteValue } from '../../report/wording.ts';
import { type Document, sourceOf, subDocument } from '../../source/document.ts';
import { parseEmbedded } from '../../source/embedded.ts';
import { mergedJsonnet } from '../../source/jsonnet/options.ts';
import type { AppInput } from '../input.ts';
import { directoryOptionsFrom } from './directory-block.ts';
import { HELM_SKIPS, helmOptionsFrom } from './helm-parameters.ts';

interface Announcement {
  readonly name: string;
  readonly collectionType: 'string' | 'array' | 'map';
  readonly title: string;
  readonly tooltip: string;
}

/** Anyone who can commit can set these, so none of them may loosen policy. */
export const ANNOUNCEMENTS: readonly Announcement[] = [
  { name: 'vars', collectionType: 'map', title: 'Variables', tooltip: 'Values for ${name} in the manifests' },
  { name: 'jsonnet-ext-vars', collectionType: 'map', title: 'Jsonnet variables', tooltip: 'Strings for std.extVar' },
  { name: 'jsonnet-tlas', collectionType: 'map', title: 'Jsonnet arguments', tooltip: 'For a top-level function' },
  { name: 'jsonnet-libs', collectionType: 'array', title: 'Jsonnet libraries', tooltip: 'Folders, from the root' },
  {
    name: 'helm-values-files',
    collectionType: 'array',
    title: 'Helm values files',
    tooltip: "From the chart's folder",
  },
  { name: 'helm-values', collectionType: 'string', title: 'Helm values', tooltip: 'YAML that wins over the files' },
  { name: 'helm-parameters', collectionType: 'map', title: 'Helm parameters', tooltip: 'As with --set' },
  { name: 'helm-string-parameters', collectionType: 'map', title: 'Helm strings', tooltip: 'As with --set-string' },
  { name: 'helm-file-parameters', collectionType: 'map', title: 'Helm files', tooltip: 'As with --set-file' },
  { name: 'helm-release-name', collectionType: 'string', title: 'Helm release', tooltip: "Default: the app's name" },
  { name: 'helm-skip', collectionType: 'array', title: 'Helm skips', tooltip: HELM_SKIPS.join(', ') },
  {
    name: 'kustomize',
    collectionType: 'string',
    title: 'Kustomize',
    tooltip: "An Application's kustomize block, as YAML",
  },
  {
    name: 'directory',
    collectionType: 'string',
    title: 'Directory',
    tooltip: "YAML, as an Application's directory block",
  },
  {
    name: 'allow-empty',
    collectionType: 'string',
    title: 'Allow an empty app',
    tooltip: '"true" can prune everything',
  },
];

const parameterList = once(() =>
  z
    .array(
      z.object({
        name: z.string(),
        string: z.string().nullish(),
        array: z.array(z.string()).nullish(),
        map: z.record(z.string(), z.string()).nullish(),
      }),
    )
    .nullish(),
);

type Parameter = NonNullable<z.output<ReturnType<typeof parameterList>>>[number];

export type PlacedParameter = Parameter & { readonly document: Document };

export type AppSettings = Pick<AppInput, 'variables' | 'directory' | 'jsonnet' | 'helm' | 'kustomize' | 'allowEmpty'>;

const SHAPES = new Map(ANNOUNCEMENTS.map(({ name, collectionType }) => [name, collectionType]));

function invalid(message: string, remedy: string): Problem {
  return {
    rule: 'input.invalid',
    message,
    remedy: `${remedy} It is in spec.source.plugin.parameters of the Argo CD Application.`,
  };
}

function problemsOf(parameter: Parameter): Problem[] {
  const { name } = parameter;
  const shape = SHAPES.get(name);
  if (!shape) {
    const meant = closestWord(name, SHAPES.keys());
    const message = `The plugin parameter ${quoteValue(name)} is not known, and has no effect.`;
    const remedy = meant ? `Rename it to ${meant}.` : `Remove it. The parameters are ${[...SHAPES.keys()].join(', ')}.`;
    // Only a near miss is an error: its variables would otherwise go unsubstituted without a word.
    return [{ ...invalid(message, remedy), rule: meant ? 'input.invalid' : 'policy.ignored' }];
  }
  const misshapen = (['string', 'array', 'map'] as const).some(
    (key) => key !== shape && Object.keys(parameter[key] ?? {}).length > 0,
  );
  if (misshapen)
    return [invalid(`The plugin parameter ${name} takes only "${shape}".`, `Give its value under "${shape}".`)];
  if (name === 'allow-empty' && !/^(?:true|false|)$/.test(parameter.string ?? '')) {
    return [
      invalid(`The plugin parameter allow-empty is ${quoteValue(parameter.string)}.`, 'Set it to "true" or "false".'),
    ];
  }
  const badSkip = name === 'helm-skip' ? parameter.array?.find((it) => !HELM_SKIPS.includes(it)) : undefined;
  if (badSkip !== undefined)
    return [invalid(`Helm cannot skip ${quoteValue(badSkip)}.`, `Use ${HELM_SKIPS.join(', ')}.`)];
  const badName =
    name === 'vars' ? Object.keys(parameter.map ?? {}).find((key) => !/^[A-Za-z_]\w*$/.test(key)) : undefined;
  if (badName === undefined) return [];
  return [
    {
      ...invalid(`${quoteValue(badName)} cannot name a variable.`, 'Use letters, digits and "_".'),
      rule: 'input.variable',
    },
  ];
}

/** Reads the `plugin.parameters` of the source in `folder`. A name may repeat; later values win. */
export function appSettingsFrom(parameters: Document, folder?: string): AppSettings & Pick<AppInput, 'findings'> {
  if (parameters.value === null) return {};
  const placed = (problems: readonly Problem[], document: Document): Finding[] =>
    problems.map((problem) => ({ ...problem, ...(sourceOf(document).line && { source: sourceOf(document) }) }));
  const parsed = parameterList().safeParse(parameters.value);
  if (!parsed.success) {
    return {
      findings: placed(
        [
          invalid(
            'The plugin parameters are malformed.',
            'Make them a list of names, each with a string, an array or a map of strings.',
          ),
        ],
        parameters,
      ),
    };
  }
  const all = (parsed.data ?? []).map((it, at) => ({ ...it, document: subDocument(parameters, [at]) }));
  const { helm, findings } = helmOptionsFrom(all);
  const named = (name: string): PlacedParameter[] => all.filter((parameter) => parameter.name === name);
  const mapOf = (name: string): Record<string, string> =>
    Object.fromEntries(named(name).flatMap(({ map }) => Object.entries(map ?? {})));
  const [kustomize, directory] = ['kustomize', 'directory'].map((name) => {
    const block = named(name).at(-1);
    return block && parseEmbedded(block.string?.trim() ? block.string : '{}', block.document, ['string']);
  });
  const [settings] = kustomize?.documents ?? [];
  const surplus = [kustomize, directory].flatMap((it) => it?.documents.slice(1) ?? []);
  const oneBlock = invalid('A plugin parameter holds more than one YAML document.', 'Remove the "---".');
  const chosen = directory?.documents[0] ? directoryOptionsFrom(directory.documents[0], folder, (text) => text) : {};
  const [native, faults]: [AppSettings, Finding[]] = Array.isArray(chosen) ? [{}, chosen] : [chosen, []];
  return {
    variables: { values: mapOf('vars') },
    directory: native.directory,
    jsonnet: mergedJsonnet(native.jsonnet, {
      externalVariables: mapOf('jsonnet-ext-vars'),
      topLevelArguments: mapOf('jsonnet-tlas'),
      libraries: named('jsonnet-libs').flatMap(({ array }) => array ?? []),
    }),
    helm,
    kustomize: settings && { as: 'argocd-plugin', settings },
    allowEmpty: named('allow-empty').at(-1)?.string === 'true',
    findings: [
      ...all.flatMap((it) => placed(problemsOf(it), it.document)),
      ...findings,
      ...[kustomize, directory].flatMap((it) => it?.findings ?? []),
      ...surplus.flatMap((it) => placed([oneBlock], it)),
      ...faults,
    ],
  };
}
