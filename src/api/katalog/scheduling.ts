import * as z from 'zod';
import type { JsonObject } from '../../kube/json.ts';
import { count, integer, oneOf, optional, required, textMap, texts, word } from './scalars.ts';

// Kubernetes' own fields for where a pod may run.

function expressions(...operators: string[]): z.ZodOptional<z.ZodType<JsonObject[]>> {
  const operator = oneOf('In', 'NotIn', 'Exists', 'DoesNotExist', ...operators);
  return z.array(z.strictObject({ key: required, operator, values: texts })).optional();
}

const weight = integer(1, 100);
const labelSelector = z.strictObject({ matchLabels: textMap, matchExpressions: expressions() }).optional();
const nodeTerm = z.strictObject({ matchExpressions: expressions('Gt', 'Lt'), matchFields: expressions() });

const podTerm = z.strictObject({
  topologyKey: required,
  labelSelector,
  namespaceSelector: labelSelector,
  namespaces: texts,
  matchLabelKeys: texts,
  mismatchLabelKeys: texts,
});

const podAffinity = z
  .strictObject({
    requiredDuringSchedulingIgnoredDuringExecution: z.array(podTerm).optional(),
    preferredDuringSchedulingIgnoredDuringExecution: z
      .array(z.strictObject({ weight, podAffinityTerm: podTerm }))
      .optional(),
  })
  .optional();

const nodeAffinity = z
  .strictObject({
    requiredDuringSchedulingIgnoredDuringExecution: z.strictObject({ nodeSelectorTerms: z.array(nodeTerm) }).optional(),
    preferredDuringSchedulingIgnoredDuringExecution: z
      .array(z.strictObject({ weight, preference: nodeTerm }))
      .optional(),
  })
  .optional();

const toleration = z.strictObject({
  // A key that came out empty would tolerate every taint, so it is an error rather than absent.
  key: required.optional(),
  operator: optional(oneOf('Equal', 'Exists')),
  value: word,
  effect: optional(oneOf('NoSchedule', 'PreferNoSchedule', 'NoExecute')),
  tolerationSeconds: count,
});

const inclusion = optional(oneOf('Honor', 'Ignore'));

const spreadConstraint = z.strictObject({
  maxSkew: integer(1),
  topologyKey: required,
  whenUnsatisfiable: oneOf('DoNotSchedule', 'ScheduleAnyway'),
  labelSelector,
  matchLabelKeys: texts,
  minDomains: optional(integer(1)),
  nodeAffinityPolicy: inclusion,
  nodeTaintsPolicy: inclusion,
});

export const SCHEDULING_FIELDS = {
  nodeSelector: textMap,
  tolerations: z.array(toleration).optional(),
  affinity: z.strictObject({ nodeAffinity, podAffinity, podAntiAffinity: podAffinity }).optional(),
  topologySpreadConstraints: z.array(spreadConstraint).optional(),
};
