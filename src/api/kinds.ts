import { ADMISSION_KINDS } from './admission.ts';
import { APPLICATION, IDENTITY } from './application.ts';
import { BASELINE } from './baseline.ts';
import { CLUSTER_PERSONA_KINDS } from './cluster-persona.ts';
import { CONFIG } from './config.ts';
import { CRD_KINDS } from './crd.ts';
import { GIANT_SWARM_KINDS } from './giantswarm.ts';
import { KATALOG_KINDS } from './katalog.ts';
import type { PolicyKind, SourceKind } from './kind.ts';
import { APPLICATION_PERSONA } from './persona.ts';
import { QUOTA_KINDS } from './quota.ts';

/** Everything that a policy folder may hold. */
export const POLICY_KINDS: readonly PolicyKind[] = [
  CONFIG,
  BASELINE,
  APPLICATION_PERSONA,
  ...CLUSTER_PERSONA_KINDS,
  ...QUOTA_KINDS,
  ...KATALOG_KINDS,
  ...CRD_KINDS,
  ...ADMISSION_KINDS,
];

/** Kinds that are read and left out of the output. */
export const CONSUMED_KINDS: readonly SourceKind[] = [
  APPLICATION,
  IDENTITY,
  ...POLICY_KINDS.filter(({ inApp }) => inApp === 'policy'),
];

/** Kinds whose near miss is an error, because passing one through would skip its expansion or its checks. */
export const SOURCE_KINDS: readonly SourceKind[] = [...CONSUMED_KINDS, ...GIANT_SWARM_KINDS];
