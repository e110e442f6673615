import * as z from 'zod';
import { once } from '../../api/kind.ts';
import type { Problem } from '../../report/finding.ts';
import { closestWord, quoteValue } from '../../report/wording.ts';
import type { AppInput } from '../input.ts';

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

export type AppSettings = Pick<AppInput, 'variables' | 'jsonnet' | 'allowEmpty'>;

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

/** Reads a source's `plugin.parameters`. A name may repeat; later values win. */
export function appSettingsFrom(parameters: unknown): AppSettings & Pick<AppInput, 'findings'> {
  if (parameters === null || parameters === undefined) return {};
  const parsed = parameterList().safeParse(parameters);
  if (!parsed.success) {
    return {
      findings: [
        invalid(
          'The plugin parameters are malformed.',
          'Make them a list of names, each with a string, an array or a map of strings.',
        ),
      ],
    };
  }
  const all = parsed.data ?? [];
  const named = (name: string): Parameter[] => all.filter((parameter) => parameter.name === name);
  const mapOf = (name: string): Record<string, string> =>
    Object.fromEntries(named(name).flatMap(({ map }) => Object.entries(map ?? {})));
  return {
    variables: { values: mapOf('vars') },
    jsonnet: {
      externalVariables: mapOf('jsonnet-ext-vars'),
      topLevelArguments: mapOf('jsonnet-tlas'),
      libraries: named('jsonnet-libs').flatMap(({ array }) => array ?? []),
    },
    allowEmpty: named('allow-empty').at(-1)?.string === 'true',
    findings: all.flatMap(problemsOf),
  };
}
