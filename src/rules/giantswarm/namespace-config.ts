import { APP } from '../../api/giantswarm.ts';
import { clusterIdOf, isInCluster, isInOrganisation, specText } from '../../api/giantswarm-app.ts';
import { objectAt, type Path } from '../../kube/json.ts';
import { type KubeObject, nameOf } from '../../kube/object.ts';
import { quoteValue } from '../../report/wording.ts';
import { findingAt } from '../../source/resource.ts';
import { type AppCheck, unknown } from './check.ts';
import { knowsAppsIn, type PeerSetting, rivalFinder } from './peers.ts';

const RULE = 'giantswarm.namespace-conflict';

interface Setting {
  readonly noun: string;
  readonly path: Path;
  readonly claim: PeerSetting;
}

/** The Apps of one organisation that go to different clusters do not share their target namespaces. */
function settingsOf(app: KubeObject): Setting[] {
  const cluster = isInOrganisation(app) && isInCluster(app) ? '' : clusterIdOf(app);
  if (cluster === undefined) return [];
  const target = [app.metadata.namespace, cluster, specText(app, 'namespace')];
  return ['annotation', 'label'].flatMap((noun) => {
    const map = ['spec', 'namespaceConfig', `${noun}s`];
    return Object.entries(objectAt(app, ...map) ?? {}).flatMap(([key, value]): Setting[] =>
      typeof value === 'string' ? [{ noun, path: [...map, key], claim: [[...target, noun, key], value] }] : [],
    );
  });
}

const findRival = rivalFinder((app) => settingsOf(app).map(({ claim }) => claim));

export const namespaceConfigCheck: AppCheck = {
  reads: ({ metadata }) => [{ ...APP, namespace: metadata.namespace }],
  check(subject) {
    const { resource, object, namespace, state } = subject;
    const settings = settingsOf(object);
    const findings = settings.flatMap(({ noun, path, claim }) => {
      const rival = findRival(state.possible, claim);
      if (!rival) return [];
      return findingAt(resource, path, {
        rule: RULE,
        message: `This sets the ${noun} ${path.at(-1)} of namespace ${specText(object, 'namespace')} to ${quoteValue(claim[1])}, but App ${nameOf(rival.app)} sets it to ${quoteValue(rival.value)}.`,
        remedy: `Give it the same value in both Apps, or keep the ${noun} in only one.`,
      });
    });
    if (settings.length === 0 || findings.length > 0 || knowsAppsIn(state.before, namespace)) return findings;
    return [unknown(subject, RULE, 'what other Apps set on its target namespace', { ...APP, namespace })];
  },
};
