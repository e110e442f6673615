import type { RuleRecord } from './record.ts';

export const CUSTOM_RULES = [
  {
    id: 'custom.*',
    severity: 'error',
    circumstances: { Deny: 'error', Warn: 'warning', Audit: 'info' },
    reason:
      'An object fails a ValidatingAdmissionPolicy in policy, or a rule given to the library. The binding sets the severity.',
    remedy: "Follow the policy's message.",
  },
] as const satisfies readonly RuleRecord[];
