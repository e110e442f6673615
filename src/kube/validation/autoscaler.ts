import { CONTAINER_RESOURCE_FORM, isContainerResource } from '../names.ts';
import {
  atLeast,
  atLeastOne,
  atMostOne,
  between,
  type Check,
  each,
  exactlyOne,
  filled,
  having,
  type KindChecks,
  ofNew,
  oneOf,
  required,
  struct,
  text,
  unlessGate,
} from './checks.ts';
import type { Field } from './field.ts';
import { DNS_LABEL, PATH_SEGMENT, POSITIVE_QUANTITY } from './values.ts';

const NAMED = { kind: required(PATH_SEGMENT), name: required(PATH_SEGMENT) };

const TARGET_VERSION = ofNew((target) => {
  const [version, isCore] = [target.at('apiVersion'), target.at('kind').text === 'ReplicationController'];
  const slashes = version.text.split('/').length - 1;
  if (slashes > 1 || (!isCore && (slashes === 0 || version.text.startsWith('/')))) {
    if (version.isFilled) version.must('be a group and a version, such as apps/v1');
    else version.require();
  }
}, '1.34');

function target(...relations: Check[]): Check {
  const members = {
    type: required(oneOf('Utilization Value AverageValue')),
    value: POSITIVE_QUANTITY,
    averageValue: POSITIVE_QUANTITY,
    averageUtilization: atLeast(1),
  };
  return required(struct(members, ...relations));
}

const CONTAINER_RESOURCE = text(isContainerResource, `be ${CONTAINER_RESOURCE_FORM}`);
const METRIC = required(struct({ name: required(PATH_SEGMENT) }));
const RESOURCE = { name: required(), target: target(exactlyOne('averageUtilization averageValue')) };

const SOURCES: Readonly<Record<string, Check>> = {
  resource: struct(RESOURCE),
  containerResource: struct({ ...RESOURCE, name: required(CONTAINER_RESOURCE), container: required(DNS_LABEL) }),
  pods: struct({ metric: METRIC, target: target(having('averageValue')) }),
  object: struct({
    describedObject: required(struct(NAMED)),
    metric: METRIC,
    target: target(atLeastOne('value averageValue')),
  }),
  external: struct({ metric: METRIC, target: target(exactlyOne('value averageValue')) }),
};

const METRIC_SPEC = struct(
  { ...SOURCES, type: required(oneOf('Resource ContainerResource Pods Object External')) },
  atMostOne(Object.keys(SOURCES).join(' ')),
  (metric) => {
    const type = metric.at('type').text;
    const source = type.replace(/^./, (first) => first.toLowerCase());
    if (Object.hasOwn(SOURCES, source)) metric.at(source).require(`with the type ${type}`);
  },
);

const RULES = struct({
  stabilizationWindowSeconds: between(0, 3600),
  selectPolicy: filled(oneOf('Max Min Disabled')),
  policies: filled(
    each(
      struct({
        type: required(oneOf('Pods Percent')),
        value: required(atLeast(1)),
        periodSeconds: required(between(1, 1800)),
      }),
    ),
  ),
});

function checkBounds(spec: Field): void {
  const [least, most] = [spec.at('minReplicas'), spec.at('maxReplicas').number];
  // Without pods, only these metrics could say when to start one.
  const couldWake = spec.at('metrics').items.some((it) => ['Object', 'External'].includes(it.at('type').text));
  atLeast(1)(least.number === 0 && couldWake ? unlessGate('HPAScaleToZero', least) : least);
  if (most && most > 0 && (least.number ?? 1) > most) least.conflict(`is ${least.number}, but maxReplicas is ${most}`);
}

export const KINDS: KindChecks = {
  HorizontalPodAutoscaler: struct({
    spec: required(
      struct(
        {
          scaleTargetRef: required(struct(NAMED, TARGET_VERSION)),
          maxReplicas: required(atLeast(1)),
          targetCPUUtilizationPercentage: atLeast(1),
          metrics: each(METRIC_SPEC),
          behavior: struct({ scaleUp: RULES, scaleDown: RULES }),
        },
        checkBounds,
      ),
    ),
  }),
};
