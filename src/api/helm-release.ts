import * as z from 'zod';
import type { GroupKind } from '../kube/object.ts';
import { once } from './kind.ts';

// Only what decides a release's objects. Whether the rest is valid is for Flux's CRDs to say.

export const HELM_RELEASE: GroupKind = { group: 'helm.toolkit.fluxcd.io', kind: 'HelmRelease' };

const reference = once(() => z.object({ kind: z.string(), name: z.string(), namespace: z.string().optional() }));

/** The `spec` of a HelmChart, which a HelmRelease can also hold. */
export const helmChartSpec = once(() =>
  z.object({
    chart: z.string(),
    version: z.string().optional(),
    sourceRef: reference(),
    valuesFiles: z.array(z.string()).default([]),
    ignoreMissingValuesFiles: z.boolean().optional(),
  }),
);

export const helmReleaseSchema = once(() => {
  const flag = z.boolean().optional();
  const texts = z.record(z.string(), z.string()).optional();
  const action = z.object({
    disableHooks: flag,
    disableSchemaValidation: flag,
    skipCRDs: flag,
    crds: z.string().optional(),
  });
  const valuesReference = z.object({
    kind: z.enum(['ConfigMap', 'Secret']),
    name: z.string(),
    valuesKey: z.string().default('values.yaml'),
    targetPath: z.string().max(250).optional(),
    literal: flag,
    optional: flag,
  });
  const spec = z.object({
    chart: z.object({ spec: helmChartSpec() }).optional(),
    chartRef: reference().optional(),
    releaseName: z.string().optional(),
    targetNamespace: z.string().optional(),
    kubeConfig: z.unknown().optional(),
    valuesFrom: z.array(valuesReference).default([]),
    install: action.default({}),
    upgrade: action.default({}),
    test: z.object({ enable: flag }).default({}),
    postRenderers: z.array(z.unknown()).default([]),
    postRenderStrategy: z.string().optional(),
    commonMetadata: z.object({ labels: texts, annotations: texts }).default({}),
  });
  return z.object({ spec });
});

export type HelmChartSpec = z.output<ReturnType<typeof helmChartSpec>>;
export type HelmReleaseSpec = z.output<ReturnType<typeof helmReleaseSchema>>['spec'];
