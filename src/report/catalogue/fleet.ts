import type { RuleRecord } from './record.ts';

export const FLEET_RULES = [
  {
    id: 'fleet.empty',
    severity: 'error',
    fixed: true,
    reason: '--all found no app to check, and a check of nothing must not pass.',
    remedy: 'Run it where the Argo CD Applications or Renders are kept, or pass them with --apps and --repo.',
  },
  {
    id: 'fleet.not-followed',
    severity: 'warning',
    reason: "--all cannot reach an app's sources or variables, so the app is neither checked nor counted in quotas.",
    remedy: 'Name its checkout with --repo URL=DIR, or pass what the cluster holds with --apps.',
  },
  {
    id: 'fleet.bypass',
    severity: 'warning',
    reason: 'An Argo CD Application or a Flux Kustomization can sync without presync, so policy does not hold for it.',
    remedy: 'Set spec.source.plugin.name to presync, or apply the ExternalArtifact of a Render.',
  },
  {
    id: 'fleet.shared-object',
    severity: 'warning',
    reason: 'Two apps of one cluster apply the same object. Each sync undoes the other, and either can prune it.',
    remedy: 'Keep the object in one app, or give each app its own name for it.',
  },
] as const satisfies readonly RuleRecord[];
