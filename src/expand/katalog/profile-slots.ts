import { PROFILE_FIELDS, type ProfileClass } from '../../api/katalog/profiles.ts';
import type { ListName } from '../../api/katalog/resources.ts';
import type { Path } from '../../kube/json.ts';
import type { Problem } from '../../report/finding.ts';
import { closestWord, quoteValue } from '../../report/wording.ts';
import { BUILT_IN_PROFILES } from './built-in-profiles.ts';
import type { Profiles } from './model.ts';

/** A place in an entry where a profile can be named. */
export interface ProfileSlot {
  readonly profileClass: ProfileClass;
  readonly reference: Path;
  /** The map that the profile's fields go into. */
  readonly target: Path;
  /** Fields of the entry that may not be set beside the profile. Any other overrides it. */
  readonly exclusive: readonly Path[];
  /** Used when the target is there and names no profile. */
  readonly fallback?: string;
}

function slot(profileClass: ProfileClass, target: Path, changes: Partial<ProfileSlot> = {}): ProfileSlot {
  // No built-in profile has a seccompProfile, and giving them one would restart pods.
  const keys = Object.keys(PROFILE_FIELDS[profileClass]).filter((key) => key !== 'seccompProfile');
  const exclusive = keys.map((key) => [...target, key]);
  return { profileClass, reference: [...target, 'profile'], target, exclusive, ...changes };
}

const BEHAVIOR: Path = ['behavior', 'profile'];

const WORKLOAD: readonly ProfileSlot[] = [
  slot('resources', ['resources']),
  slot('containerSecurity', ['securityContext']),
  slot('podSecurity', ['podSecurity']),
  slot('rollingUpdate', ['rollingUpdate']),
  ...['startup', 'liveness', 'readiness'].map((probe) =>
    slot('probes', ['probes', probe], { exclusive: [], fallback: 'standard' }),
  ),
];

export const PROFILE_SLOTS: Readonly<Partial<Record<ListName, readonly ProfileSlot[]>>> = {
  deployments: WORKLOAD,
  replicaSets: WORKLOAD,
  statefulSets: WORKLOAD,
  pods: WORKLOAD,
  jobs: WORKLOAD,
  cronJobs: WORKLOAD,
  networkPolicies: [slot('networkPolicies', [], { exclusive: [['ingress'], ['egress'], ['policyTypes']] })],
  resourceQuotas: [slot('resourceQuotas', [])],
  limitRanges: [slot('limitRanges', [])],
  hpa: [
    slot('hpa', [], { reference: BEHAVIOR, exclusive: ['scaleUp', 'scaleDown'].map((side) => ['behavior', side]) }),
  ],
  pdb: [slot('pdb', [], { reference: BEHAVIOR })],
};

export function unknownProfile(profiles: Profiles, profileClass: ProfileClass, name: string): Problem {
  const known = [
    ...new Set([...(profiles.get(profileClass)?.keys() ?? []), ...Object.keys(BUILT_IN_PROFILES[profileClass])]),
  ];
  const meant = closestWord(name, known);
  const choice = known.length > 0 ? `Use one of ${known.slice(0, 30).join(', ')}, or define` : 'Define';
  return {
    rule: 'katalog.profile-unknown',
    message: `There is no ${profileClass} profile named ${quoteValue(name)}.${meant ? ` Did you mean ${meant}?` : ''}`,
    remedy: `${choice} it under profiles.${profileClass} in the Katalog or a Motif that it imports.`,
  };
}
