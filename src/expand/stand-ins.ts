import { parsePath, valueAt } from '../kube/json.ts';
import { describeObject, describeRef } from '../kube/object.ts';
import { holdsStandIn, pathsOfUnknown } from '../kube/unknown.ts';
import type { Finding } from '../report/finding.ts';
import type { Manifest } from '../source/document.ts';

/** The sources that were refused for a stand-in, each with those findings. The real value may well do. */
export function refusedForStandIns(
  manifests: readonly Manifest[],
  findings: readonly Finding[],
): Map<Manifest, Finding[]> {
  const sources = new Map(manifests.map((manifest) => [describeObject(manifest.value), manifest]));
  const refused = new Map<Manifest, Finding[]>();
  for (const finding of findings) {
    const manifest = finding.object && sources.get(describeRef(finding.object));
    if (!manifest || finding.field === undefined) continue;
    if (pathsOfUnknown(valueAt(manifest.value, ...parsePath(finding.field)), holdsStandIn).length === 0) continue;
    if (!refused.get(manifest)?.push(finding)) refused.set(manifest, [finding]);
  }
  return refused;
}
