import type { RuleRecord } from './record.ts';

export const KATALOG_RULES = [
  {
    id: 'katalog.invalid',
    severity: 'error',
    fixed: true,
    reason:
      'A Katalog or Motif has an unknown list or field, or a value that does not fit, as written or once rendered.',
    remedy: 'Correct the field, or the field of the custom resource that its template reads.',
  },
  {
    id: 'katalog.profile-conflict',
    severity: 'error',
    fixed: true,
    reason: 'A Katalog and a Motif that it imports, or two such Motifs, define the same profile name in one class.',
    remedy: 'Rename or remove one of the two profiles.',
  },
  {
    id: 'katalog.profile-unknown',
    severity: 'error',
    fixed: true,
    reason: 'An entry names a profile that is neither defined nor built in, so its object would lack those settings.',
    remedy: 'Use one of the profiles that the finding lists, or define it under profiles.',
  },
  {
    id: 'katalog.import',
    severity: 'error',
    fixed: true,
    reason: "A Motif, a Komposer's Katalog, an include or a crdFile cannot be found, or an import does not fit.",
    remedy:
      'Commit the file, as nothing is fetched from a registry. Give each required input, and no other, under with.',
  },
  {
    id: 'katalog.template',
    severity: 'error',
    fixed: true,
    reason: 'A template cannot be parsed, calls a function that does not exist, or fails for a custom resource.',
    remedy: 'Correct the template, or set the field of the custom resource that it needs.',
  },
  {
    id: 'katalog.runtime-only',
    severity: 'error',
    fixed: 'unless-named',
    needs: 'state',
    reason: 'Part of a Katalog needs the cluster, the clock or randomness, so it cannot be computed from Git.',
    remedy:
      'Supply the object in the app or in the cluster, or leave it out with a waiver that names this rule and the object.',
  },
  {
    id: 'katalog.denied',
    severity: 'error',
    reason:
      "A custom resource fails one of its Katalog's validation rules, or uses a namespace that the Katalog forbids.",
    remedy: "Change the resource as the rule's message says.",
  },
  {
    id: 'katalog.profile-shadow',
    severity: 'warning',
    reason: 'A profile has the name of a built-in one, and is used in its place.',
    remedy: 'Rename it, unless it is meant to replace the built-in profile.',
  },
  {
    id: 'katalog.warned',
    severity: 'warning',
    reason:
      'A custom resource fails a validation rule whose action is warn, or its Katalog may not render what was meant.',
    remedy: 'Change the resource or the Katalog as the finding says.',
  },
  {
    id: 'katalog.shared-selector',
    severity: 'warning',
    reason:
      'A Service, a PodDisruptionBudget or an autoscaled workload has no selector of its own, and so covers pods that it may not be meant for.',
    remedy: 'Give the workload a selector of its own, and select the same labels.',
  },
  {
    id: 'katalog.not-expanded',
    severity: 'warning',
    reason: "An app holds one of Inrun's documents, which is emitted for that operator and expands no resource.",
    remedy: 'Move it to .presync/ or to platform policy, or turn this rule off if you run that operator.',
  },
  {
    id: 'katalog.reversed-default',
    severity: 'warning',
    reason: 'A template passes default its value first and its fallback second, so it always gives the fallback.',
    remedy: 'Write it as {{ .spec.field | default "fallback" }}.',
  },
] as const satisfies readonly RuleRecord[];
