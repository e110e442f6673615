import { statSync } from 'node:fs';
import type { Finding } from '../../report/finding.ts';
import { Budget } from '../../source/budget.ts';
import { folderTree } from '../../source/tree.ts';
import { walk } from '../../source/walk.ts';

const CONFIG_MAP_BYTES = 2 ** 20;

function bytesAt(location: string): number {
  const stats = statSync(location);
  if (!stats.isDirectory()) return stats.size;
  const tree = folderTree(location);
  const { claims } = walk(tree, ['.'], { budget: new Budget(), ignoreFiles: false });
  return claims.map(({ path }) => tree.entry(path)).reduce((sum, it) => sum + (it.type === 'file' ? it.size : 0), 0);
}

/** Both hosts mount the policy from ConfigMaps. */
export function sizeFindings(location: string): Finding[] {
  const bytes = bytesAt(location);
  if (bytes <= CONFIG_MAP_BYTES) return [];
  return [
    {
      rule: 'policy.size',
      message: `The policy's files hold ${bytes.toLocaleString('en-US')} bytes, and one ConfigMap takes 1,048,576.`,
      remedy:
        'Spread them over several ConfigMaps, and mount those with the component argocd/large-policy or flux/large-policy.',
      source: { file: location },
    },
  ];
}
