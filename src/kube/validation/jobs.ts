import { isDnsLabel } from '../names.ts';
import {
  all,
  atMostBytes,
  type Check,
  filled,
  type KindChecks,
  NOT_NEGATIVE,
  ofNew,
  oneOf,
  required,
  struct,
} from './checks.ts';
import type { Field } from './field.ts';
import { FAILURE_POLICY, SUCCESS_POLICY } from './job-policies.ts';
import { checkSelects, isMet, LABEL_SELECTOR, termsOf } from './labels.ts';
import { checkTemplate } from './pod/template.ts';
import { SCHEDULE, TIME_ZONE } from './schedule.ts';
import { DOMAIN_PREFIXED_PATH } from './values.ts';

const MOST_INDEXES = 100_000;
const MOST_IN_LARGE_JOB = 10_000;
const NAME_LABELS = ['job-name', 'batch.kubernetes.io/job-name'];
const UID_LABELS = ['controller-uid', 'batch.kubernetes.io/controller-uid'];

const TEMPLATE: Check = required((template) => {
  checkTemplate(template);
  const restart = template.at('spec', 'restartPolicy');
  if (restart.text === 'Always') restart.must('be Never or OnFailure in a Job');
  else if (restart.parent.isSet) restart.require('in a Job, as Never or OnFailure');
});

function limit(field: Field, most: number, reason: string): void {
  if ((field.number ?? 0) > most) field.conflict(`is ${field.number}, but must be at most ${most} ${reason}`);
}

function checkIndexes(spec: Field): void {
  const [completions, parallelism, failed] = [
    spec.at('completions'),
    spec.at('parallelism'),
    spec.at('maxFailedIndexes'),
  ];
  const perIndex = spec.at('backoffLimitPerIndex');
  if (spec.at('completionMode').text !== 'Indexed') {
    for (const it of [perIndex, failed, spec.at('successPolicy')])
      it.forbid('unless completionMode is Indexed', 'Set that mode, or remove it.');
    return;
  }
  // A Job with neither gets one of each. A CronJob's template gets no defaults.
  if (parallelism.isSet || spec.root.at('kind').text !== 'Job') completions.require('in an Indexed Job');
  if (failed.isSet) perIndex.require('beside maxFailedIndexes');
  const isLarge = perIndex.isSet && (completions.number ?? 0) > MOST_INDEXES;
  if (isLarge) failed.require(`with more than ${MOST_INDEXES} completions`);
  const most = isLarge ? MOST_IN_LARGE_JOB : MOST_INDEXES;
  limit(parallelism, most, 'in this Indexed Job');
  limit(failed, Math.min(most, completions.number ?? 1), 'with these completions');
}

const JOB_SPEC = struct(
  {
    template: TEMPLATE,
    parallelism: NOT_NEGATIVE,
    completions: NOT_NEGATIVE,
    activeDeadlineSeconds: NOT_NEGATIVE,
    backoffLimit: NOT_NEGATIVE,
    backoffLimitPerIndex: NOT_NEGATIVE,
    maxFailedIndexes: NOT_NEGATIVE,
    ttlSecondsAfterFinished: NOT_NEGATIVE,
    completionMode: filled(oneOf('NonIndexed Indexed')),
    podReplacementPolicy: filled(oneOf('Failed TerminatingOrFailed')),
    managedBy: filled(all(DOMAIN_PREFIXED_PATH, atMostBytes(63))),
    podFailurePolicy: FAILURE_POLICY,
    successPolicy: SUCCESS_POLICY,
  },
  checkIndexes,
);

/** The server makes the selector, and the labels that it goes by. A Job copied from a cluster has them already. */
const GENERATED_SELECTOR = ofNew((spec) => {
  const [name, labels] = [spec.root.at('metadata', 'name').text, spec.at('template', 'metadata', 'labels')];
  const unlessManual = 'unless manualSelector is true';
  for (const key of UID_LABELS) labels.at(key).forbid(unlessManual);
  for (const label of NAME_LABELS.map((key) => labels.at(key))) {
    if (label.isSet && label.text !== name) label.conflict("must be the Job's name", 'Remove it.');
  }
  const generated = (key: string): string | undefined =>
    NAME_LABELS.includes(key) ? name : UID_LABELS.includes(key) ? '?' : undefined;
  const terms = termsOf(spec.at('selector'));
  if (terms.every((it) => isMet(it, generated(it.key))))
    checkSelects(
      terms.filter(({ key }) => !generated(key)),
      spec.at('template'),
    );
  else spec.at('selector').forbid(unlessManual);
});

function checkSelector(spec: Field): void {
  const selector = spec.at('selector');
  LABEL_SELECTOR(selector);
  if (spec.at('manualSelector').value === true) {
    selector.require('with manualSelector');
    checkSelects(termsOf(selector), spec.at('template'));
  } else GENERATED_SELECTOR(spec);
}

function checkHostnames(spec: Field): void {
  const [name, completions] = [spec.root.at('metadata', 'name'), spec.at('completions').number ?? 1];
  if (spec.at('completionMode').text !== 'Indexed' || !name.text || completions < 1) return;
  if (isDnsLabel(`${name.text}-${completions - 1}`)) return;
  name.conflict('must make a host name with each index after it: at most 63 characters, and no "."');
}

export const KINDS: KindChecks = {
  Job: struct({ spec: required(all(JOB_SPEC, checkSelector, checkHostnames)) }),
  CronJob: struct({
    spec: required(
      struct({
        schedule: required(SCHEDULE),
        timeZone: TIME_ZONE,
        concurrencyPolicy: oneOf('Allow Forbid Replace'),
        startingDeadlineSeconds: NOT_NEGATIVE,
        successfulJobsHistoryLimit: NOT_NEGATIVE,
        failedJobsHistoryLimit: NOT_NEGATIVE,
        jobTemplate: required(
          struct({
            spec: required(
              all(JOB_SPEC, (spec) => {
                spec.at('selector').forbid('in a CronJob');
                if (spec.at('manualSelector').value === true) spec.at('manualSelector').forbid('in a CronJob');
              }),
            ),
          }),
        ),
      }),
    ),
  }),
};
