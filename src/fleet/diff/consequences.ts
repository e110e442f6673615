import type { Host } from '../../host/host.ts';
import { possibleHosts } from '../../host/index.ts';
import { stringAt, valueAt } from '../../kube/json.ts';
import { groupKindOf, type KubeObject, kindKey } from '../../kube/object.ts';
import { decodeBuiltIn } from '../../kube/schema/decoded.ts';
import { differences } from '../../kube/update/difference.ts';

const ROLLED_OUT = ['Deployment.apps', 'StatefulSet.apps', 'DaemonSet.apps', 'Rollout.argoproj.io'];

export function restarts(before: KubeObject, after: KubeObject): boolean {
  const waits = stringAt(after, 'spec', 'updateStrategy', 'type') === 'OnDelete' || valueAt(after, 'spec', 'paused');
  const hasPods = valueAt(after, 'spec', 'replicas') !== 0;
  const rollsOut = ROLLED_OUT.includes(kindKey(groupKindOf(after))) && hasPods && !waits;
  const [was, is] = [before, after].map((object) => valueAt(decodeBuiltIn(object) ?? object, 'spec', 'template'));
  return rollsOut && !differences({ path: [], oldPath: [], was, is }).next().done;
}

export function isExemptFromPruning(object: KubeObject, known: Host | undefined): boolean {
  return possibleHosts(known).some((host) => host.keeps(object));
}
