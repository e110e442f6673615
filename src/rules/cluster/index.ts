import { CLUSTER_PERSONA } from '../../api/cluster-persona.ts';
import type { RuleFamily } from '../rule.ts';
import { enforcedPodSecurity } from './namespace-label.ts';

export const clusterRules: RuleFamily = async (apps) => {
  if (!apps.some(({ policy }) => policy.objects(CLUSTER_PERSONA).length > 0)) return [enforcedPodSecurity];
  const [{ security }, { conventions }] = await Promise.all([import('./security.ts'), import('./conventions.ts')]);
  return [enforcedPodSecurity, security, conventions];
};
