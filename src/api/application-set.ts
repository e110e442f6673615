import * as z from 'zod';
import { anyObject } from './fields.ts';
import { once } from './kind.ts';

/** Their parameters come from a service, so presync reads nothing of them. */
export const SERVICE_GENERATORS = ['scmProvider', 'pullRequest', 'clusterDecisionResource', 'plugin'] as const;

const texts = once(() => z.record(z.string(), z.string()).nullish());

const selector = once(() =>
  z
    .object({
      matchLabels: texts(),
      matchExpressions: z
        .array(
          z.object({
            key: z.string(),
            operator: z.enum(['In', 'NotIn', 'Exists', 'DoesNotExist']),
            values: z.array(z.string()).nullish(),
          }),
        )
        .nullish(),
    })
    .nullish(),
);

const leafGenerators = once(() => {
  const template = anyObject().nullish();
  const paths = z.array(z.object({ path: z.string(), exclude: z.boolean().nullish() })).nullish();
  return {
    list: z
      .object({ elements: z.array(anyObject()).nullish(), elementsYaml: z.string().nullish(), template })
      .nullish(),
    clusters: z.object({ selector: selector(), values: texts(), flatList: z.boolean().nullish(), template }).nullish(),
    git: z
      .object({
        repoURL: z.string(),
        revision: z.string().nullish(),
        directories: paths,
        files: paths,
        pathParamPrefix: z.string().nullish(),
        values: texts(),
        template,
      })
      .nullish(),
    ...(Object.fromEntries(SERVICE_GENERATORS.map((name) => [name, template])) as Record<
      (typeof SERVICE_GENERATORS)[number],
      typeof template
    >),
    selector: selector(),
  };
});

type LeafGenerator = z.output<z.ZodObject<ReturnType<typeof leafGenerators>>>;

export interface CombiningGenerator {
  readonly generators: readonly Generator[];
  readonly mergeKeys?: readonly string[] | null;
  readonly template?: NonNullable<LeafGenerator['list']>['template'];
}

export interface Generator extends LeafGenerator {
  readonly matrix?: CombiningGenerator | null;
  readonly merge?: CombiningGenerator | null;
}

const generator: () => z.ZodType<Generator> = once(() => {
  const combining = z
    .object({
      generators: z.array(z.lazy(generator)),
      mergeKeys: z.array(z.string()).nullish(),
      template: anyObject().nullish(),
    })
    .nullish();
  return z.object({ ...leafGenerators(), matrix: combining, merge: combining });
});

/** What decides which Applications Argo CD makes. Other fields are the CRD's to check. */
export const applicationSet = once(() =>
  z.object({
    spec: z.object({
      generators: z.array(generator()),
      template: anyObject(),
      templatePatch: z.string().nullish(),
      goTemplate: z.boolean().nullish(),
      goTemplateOptions: z
        .array(z.enum(['missingkey=default', 'missingkey=invalid', 'missingkey=zero', 'missingkey=error']))
        .nullish(),
    }),
  }),
);

export type ApplicationSetSpec = z.output<ReturnType<typeof applicationSet>>['spec'];
