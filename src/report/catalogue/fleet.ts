import type { RuleRecord } from './record.ts';

export const FLEET_RULES = [
  {
    id: 'fleet.empty',
    severity: 'error',
    fixed: true,
    reason: '--all or --fleet found no app to check, and a check of nothing must not pass.',
    remedy:
      'Use --fleet for apps that do not use presync. Run it where the definitions are kept, or pass --apps and --repo.',
  },
  {
    id: 'fleet.not-followed',
    severity: 'warning',
    reason: "An app's sources, variables or tools are not at hand, so it is neither checked nor counted in quotas.",
    remedy: 'Pass --fetch, name its checkout with --repo URL=DIR, or pass what the cluster holds with --apps.',
  },
  {
    id: 'fleet.bypass',
    severity: 'warning',
    circumstances: { '--fleet': 'info' },
    reason:
      'An Argo CD Application or a Flux Kustomization can sync without presync, or change objects after it, so policy does not hold for it.',
    remedy: 'Move it behind presync with "plugin migrate". Until then, --fleet checks it as it is.',
  },
  {
    id: 'fleet.shared-object',
    severity: 'warning',
    reason: 'Two apps of one cluster apply the same object. Each sync undoes the other, and either can prune it.',
    remedy: 'Keep the object in one app, or give each app its own name for it.',
  },
] as const satisfies readonly RuleRecord[];
