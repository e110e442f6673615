import type { RuleRecord } from './record.ts';

export const DEPENDENCY_RULES = [
  {
    id: 'dependency.missing',
    absentFrom: 'namespace',
    severity: 'error',
    needs: 'state',
    reason: 'Something that presync.dev/depends-on or a persona requires is neither in this render nor in the cluster.',
    remedy: 'Sync the dependency first, or correct its name.',
  },
  {
    id: 'dependency.not-running',
    severity: 'error',
    circumstances: { 'already-deployed': 'warning' },
    needs: 'state',
    reason:
      'A dependency exists but is neither running nor complete. For a workload that already exists this is a warning, so that an outage never blocks its fix.',
    remedy: 'Wait for the dependency, or mend it first.',
  },
  {
    id: 'dependency.cycle',
    severity: 'error',
    needs: 'state',
    reason: 'Dependencies lead back to where they start, so none of them could be deployed first.',
    remedy: 'Remove one dependency from the cycle, or mark it required: false in the persona.',
  },
  {
    id: 'schedule.not-before',
    severity: 'error',
    needs: 'clock',
    reason: 'The start time that presync.dev/not-before reserves has not come yet.',
    remedy: 'Sync again at that time, or change or remove the annotation.',
  },
] as const satisfies readonly RuleRecord[];
