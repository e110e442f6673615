import { always, type Check, each, type KindChecks, NOT_NEGATIVE, ofNew, oneOf, required, struct } from './checks.ts';
import { CLAIM_SPEC } from './claim.ts';
import type { Field } from './field.ts';
import { checkSelects, LABEL_SELECTOR, termsOf } from './labels.ts';
import { checkTemplate, POD } from './pod/template.ts';
import { amountIn, COUNT_OR_PERCENT, DNS_LABEL, SHARE } from './values.ts';

const DEFAULT_PROGRESS_SECONDS = 600;

const SELECTOR: Check = required((selector) => {
  LABEL_SELECTOR(selector);
  if (termsOf(selector).length === 0)
    selector
      .at('matchLabels')
      .report({ type: 'missing-field', message: 'is required, as an empty selector would take every pod' });
  checkSelects(termsOf(selector), selector.parent.at('template'));
});

/** The template of pods that run for ever. */
const TEMPLATE: Check = required((template) => {
  const claims = template.parent.at('volumeClaimTemplates').items;
  checkTemplate(
    template,
    claims.map((claim) => claim.at('metadata', 'name').text),
  );
  const [restart, kind] = [template.at('spec', 'restartPolicy'), template.root.at('kind').text];
  if (restart.text === 'Never' || restart.text === 'OnFailure')
    restart.must(`be Always in a ${kind}`, 'Remove it, or use a Job.');
  template.at('spec', 'activeDeadlineSeconds').forbid(`in a ${kind}`);
});

const REPLICATED = { replicas: NOT_NEGATIVE, minReadySeconds: NOT_NEGATIVE, selector: SELECTOR, template: TEMPLATE };

function strategy(types: string, rolling: Check): Check {
  return struct({ type: oneOf(types) }, (it) => {
    const [type, update] = [it.at('type').text || 'RollingUpdate', it.at('rollingUpdate')];
    if (type === 'RollingUpdate') rolling(update);
    // A DaemonSet ignores it.
    else if (it.root.at('kind').text !== 'DaemonSet') update.forbid(`when the type is ${type}`);
  });
}

function bothZero(update: Field): void {
  update.at('maxUnavailable').conflict('is 0 and so is maxSurge, so no pod could be replaced', 'Raise one of the two.');
}

const DEPLOYMENT_ROLLING = struct({ maxUnavailable: SHARE, maxSurge: COUNT_OR_PERCENT }, (update) => {
  if (amountIn(update.at('maxUnavailable')) === 0 && amountIn(update.at('maxSurge')) === 0) bothZero(update);
});

const DAEMON_ROLLING = struct({ maxUnavailable: SHARE, maxSurge: SHARE }, (update) => {
  const [unavailable = 1, surge = 0] = [amountIn(update.at('maxUnavailable')), amountIn(update.at('maxSurge'))];
  if (unavailable === 0 && surge === 0) bothZero(update);
  if (unavailable > 0 && surge > 0) {
    update
      .at('maxSurge')
      .conflict('must be 0 unless maxUnavailable, which is 1 by default, is 0', 'Set one of the two to 0.');
  }
});

function checkProgressDeadline(spec: Field): void {
  const [deadline, ready] = [spec.at('progressDeadlineSeconds'), spec.at('minReadySeconds')];
  const [seconds, least] = [deadline.number ?? DEFAULT_PROGRESS_SECONDS, ready.number ?? 0];
  if (seconds > least) return;
  (deadline.isSet ? deadline : ready).conflict(
    `leaves no time: progressDeadlineSeconds is ${seconds}, and must be above the minReadySeconds of ${least}`,
    'Raise progressDeadlineSeconds.',
  );
}

const RETENTION = oneOf('Retain Delete');

function withSpec(spec: Check): Check {
  return struct({ spec: required(spec) });
}

export const KINDS: KindChecks = {
  Pod: POD,
  PodTemplate: struct({ template: required(checkTemplate) }),
  ReplicaSet: withSpec(struct(REPLICATED)),
  ReplicationController: withSpec(
    struct({
      ...REPLICATED,
      // It is a plain map, which defaults to the template's labels.
      selector: always((selector) => {
        const [terms, template] = [
          selector.members.map((term) => ({ key: String(term.key), term })),
          selector.parent.at('template'),
        ];
        if (terms.length + template.at('metadata', 'labels').members.length === 0)
          template.at('metadata', 'labels').require('without a selector');
        checkSelects(terms, template);
      }),
    }),
  ),
  Deployment: withSpec(
    struct(
      {
        ...REPLICATED,
        revisionHistoryLimit: NOT_NEGATIVE,
        strategy: strategy('RollingUpdate Recreate', DEPLOYMENT_ROLLING),
      },
      checkProgressDeadline,
    ),
  ),
  DaemonSet: withSpec(
    struct({
      ...REPLICATED,
      revisionHistoryLimit: NOT_NEGATIVE,
      updateStrategy: strategy('RollingUpdate OnDelete', DAEMON_ROLLING),
    }),
  ),
  StatefulSet: withSpec(
    struct({
      ...REPLICATED,
      serviceName: ofNew(DNS_LABEL, '1.33'),
      podManagementPolicy: oneOf('OrderedReady Parallel'),
      updateStrategy: strategy('RollingUpdate OnDelete', struct({ partition: NOT_NEGATIVE })),
      persistentVolumeClaimRetentionPolicy: struct({ whenDeleted: RETENTION, whenScaled: RETENTION }),
      ordinals: struct({ start: NOT_NEGATIVE }),
      volumeClaimTemplates: each(
        struct({ spec: ofNew(required(CLAIM_SPEC)) }, (claim) => required(DNS_LABEL)(claim.at('metadata', 'name'))),
      ),
    }),
  ),
};
