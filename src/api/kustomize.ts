import * as z from 'zod';
import { isObject, type JsonObject } from '../kube/json.ts';
import { dnsLabel } from './fields.ts';
import { once } from './kind.ts';

/** `z.object` for the hosts' own kinds, which keep growing, and `z.strictObject` for ours. */
type MapOf = <Shape extends z.ZodRawShape>(shape: Shape) => z.ZodObject<Shape, z.core.$strip | z.core.$strict>;

const text = (): z.ZodOptional<z.ZodString> => z.string().optional();
const flag = (): z.ZodOptional<z.ZodBoolean> => z.boolean().optional();
const texts = (): z.ZodOptional<z.ZodArray<z.ZodString>> => z.array(z.string()).optional();
const pairs = (): z.ZodOptional<z.ZodRecord<z.ZodString, z.ZodString>> => z.record(z.string(), z.string()).optional();

function target(map: MapOf): z.ZodType {
  const fields = ['group', 'version', 'kind', 'name', 'namespace', 'labelSelector', 'annotationSelector'];
  return map(Object.fromEntries(fields.map((field) => [field, text()]))).optional();
}

function fluxFields(map: MapOf): z.ZodRawShape {
  return {
    namePrefix: text(),
    nameSuffix: text(),
    images: z.array(map({ name: z.string(), newName: text(), newTag: text(), digest: text() })).optional(),
    patches: z.array(map({ patch: z.string(), target: target(map) })).optional(),
    components: texts(),
    ignoreMissingComponents: flag(),
    commonMetadata: map({ labels: pairs(), annotations: pairs() }).optional(),
  };
}

/** What a Flux Kustomization's `spec` says about the build. */
export const fluxBuildSchema = once(
  (): z.ZodType =>
    z.object({
      ...fluxFields(z.object),
      targetNamespace: text(),
      buildMetadata: texts(),
      decryption: z.object({ provider: text() }).optional(),
    }),
);

/** A Render's `spec.kustomize`. Keep in step with flux/crd.yaml. */
export const renderKustomizeSchema = once(
  (): z.ZodType<{ readonly namespace?: string }> =>
    z.strictObject({ namespace: dnsLabel().optional(), ...fluxFields(z.strictObject) }),
);

function argoBlock(map: MapOf): z.ZodType {
  const count = z.union([z.int(), z.string().regex(/^[-+]?\d{1,15}$/, 'must be a whole number')]);
  const options = z.record(z.string(), z.boolean()).optional();
  return map({
    namespace: text(),
    namePrefix: text(),
    nameSuffix: text(),
    images: texts(),
    replicas: z.array(map({ name: z.string(), count })).optional(),
    patches: z.array(map({ path: text(), patch: text(), target: target(map), options })).optional(),
    components: texts(),
    ignoreMissingComponents: flag(),
    commonLabels: pairs(),
    forceCommonLabels: flag(),
    labelWithoutSelector: flag(),
    labelIncludeTemplates: flag(),
    commonAnnotations: pairs(),
    forceCommonAnnotations: flag(),
    commonAnnotationsEnvsubst: flag(),
    kubeVersion: text(),
    apiVersions: texts(),
    version: text(),
  });
}

/** The `kustomize` block of an Argo CD Application's source. */
export const argoKustomizeSchema = once(() => argoBlock(z.object));

/** The same, as the plugin parameter, which no API server has checked for misspelt fields. */
export const kustomizeParameterSchema = once(() => argoBlock(z.strictObject));

/** An entry of a kustomization's `helmCharts`. */
export const helmChartSchema = once(() =>
  z.strictObject({
    name: z.string().min(1),
    repo: text(),
    version: text(),
    devel: flag(),
    releaseName: text(),
    nameTemplate: text(),
    namespace: text(),
    valuesFile: text(),
    valuesInline: z.custom<JsonObject>(isObject, 'must be a map').optional(),
    valuesMerge: z.enum(['', 'merge', 'override', 'replace']).optional(),
    additionalValuesFiles: texts(),
    includeCRDs: flag(),
    skipHooks: flag(),
    skipTests: flag(),
    kubeVersion: text(),
    apiVersions: texts(),
    debug: flag(),
  }),
);

export type HelmChartEntry = z.output<ReturnType<typeof helmChartSchema>>;
