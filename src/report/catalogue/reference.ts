import type { RuleRecord } from './record.ts';

export const REFERENCE_RULES = [
  {
    id: 'reference.missing',
    absentFrom: 'namespace',
    severity: 'error',
    circumstances: { destination: 'warning', unmounted: 'warning' },
    needs: 'state',
    reason:
      "A workload's ConfigMap, Secret, claim or ServiceAccount, or an object's namespace, exists neither in the sync nor in the cluster. The destination namespace only warns, since the host may create it.",
    remedy: 'Add the object, correct the name, or mark the reference optional.',
  },
  {
    id: 'reference.key',
    severity: 'error',
    circumstances: { unmounted: 'warning' },
    reason: 'A workload needs a key that a ConfigMap or Secret of the same app lacks, so its pods would not start.',
    remedy: 'Add the key, correct its name, or mark the reference optional.',
  },
  {
    id: 'reference.order',
    severity: 'warning',
    reason:
      'A hook or an early wave needs an object that is applied only after it has finished, so the sync would hang.',
    remedy: 'Move the object to the same phase and wave, or to an earlier one.',
  },
] as const satisfies readonly RuleRecord[];
