import { validateKatalogs } from '../../expand/katalog/index.ts';
import { futileSeverities, isConfig } from '../../policy/config-checks.ts';
import { readPlatformPolicy } from '../../policy/platform.ts';
import { Policy } from '../../policy/policy.ts';
import { waiversOf } from '../../policy/settings.ts';
import type { Finding } from '../../report/finding.ts';
import { gradeByDefault } from '../../report/grade.ts';
import { buildReport, type Report } from '../../report/report.ts';
import { endsSoon, expiringWaiver, hasExpired, type LocatedWaiver, unusedWaiver } from '../../report/waiver.ts';
import { validateAdmissionPolicies } from '../../rules/custom/validate.ts';
import { sizeFindings } from './size.ts';

export interface PolicySummary {
  readonly report: Report;
  /** How many objects of each kind it holds. */
  readonly kinds: ReadonlyMap<string, number>;
}

function waiverFindings(located: LocatedWaiver, now: number): Finding[] {
  if (hasExpired(located.waiver, now)) {
    return [
      {
        ...unusedWaiver(located),
        message: `This waiver ended at ${located.waiver.expires}.`,
        remedy: 'Remove or extend it.',
      },
    ];
  }
  return endsSoon(located.waiver, now) ? [expiringWaiver(located)] : [];
}

/** All that can be said of a policy before any app meets it. */
export function checkPolicy(location: string, now: number): PolicySummary {
  const { objects, findings, digest } = readPlatformPolicy(location);
  const policy = new Policy('platform', objects);
  const configs = objects.filter(isConfig);
  const all = [
    ...findings,
    ...sizeFindings(location),
    ...configs.flatMap(futileSeverities),
    ...configs.flatMap((config) => waiversOf(config).all).flatMap((waiver) => waiverFindings(waiver, now)),
    ...validateKatalogs(policy),
    ...validateAdmissionPolicies(policy),
  ];
  const kinds = new Map<string, number>();
  for (const { type } of objects) kinds.set(type.kind, (kinds.get(type.kind) ?? 0) + 1);
  return { report: buildReport({ policy: { source: 'platform', digest }, findings: gradeByDefault(all) }), kinds };
}
