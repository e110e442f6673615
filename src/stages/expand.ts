import { type AppInput, lacksVariables } from '../app/input.ts';
import { expand as expandManifests, loadExpanders } from '../expand/index.ts';
import { refusedForStandIns } from '../expand/stand-ins.ts';
import { policyKindOf } from '../policy/layer.ts';
import type { PolicyResolver, ResolvedPolicy } from '../policy/resolve.ts';
import { ruleRecord } from '../report/catalogue/index.ts';
import type { Finding } from '../report/finding.ts';
import type { App, UnseenChart } from '../rules/rule.ts';
import type { Manifest, Reading } from '../source/document.ts';
import { plainResource, type Resource } from '../source/resource.ts';
import type { BuildContext } from '../source/tool.ts';

/** An app after the stages that need no other app and no cluster. */
export interface ExpandedApp extends App {
  readonly input: AppInput;
  /** The output. The rules see `resources`. */
  readonly emitted: readonly Resource[];
  readonly context: BuildContext;
  /** Helm values that came from Secrets. */
  readonly secrets?: readonly string[];
  readonly findings: readonly Finding[];
  /** False when it was not followed, or its policy is broken or out of scope; it is then neither expanded nor judged. */
  readonly judged: boolean;
  readonly policyState: ResolvedPolicy['state'];
}

function isOwnPolicy(manifest: Manifest): boolean {
  return policyKindOf(manifest)?.inApp === 'policy';
}

/** Layers the app's policy, and turns its short sources into objects. */
export async function expand(
  read: Reading<Manifest>,
  input: AppInput,
  context: BuildContext,
  policies: PolicyResolver,
): Promise<ExpandedApp> {
  const { name, namespace, destination, budget } = context;
  const { project, host, syncOptions } = input;
  const unfollowed = input.unfollowed || read.findings.some(({ rule }) => rule === 'fleet.not-followed');
  const placement = { name, namespace, project, cluster: input.cluster };
  const { tree, paths } = input.policyNear ?? input;
  const resolved = policies.resolve({ ...placement, tree, paths, manifests: read.documents.filter(isOwnPolicy) });
  const { policy, cluster, state: policyState } = resolved;
  const judged = resolved.usable && !unfollowed;
  const app = {
    ...placement,
    context,
    unseen: [],
    cluster,
    destination,
    host,
    syncOptions,
    policy,
    budget,
    input,
    judged,
    policyState,
  };
  const earlier = [...(input.findings ?? []), ...read.findings, ...(unfollowed ? [] : resolved.findings)];
  if (!judged) return { ...app, emitted: [], resources: [], expected: [], whole: false, findings: earlier };

  const manifests = read.documents.filter((manifest) => !isOwnPolicy(manifest));
  const loaded = await loadExpanders(manifests, app);
  const { resources, expected, ...expanded } = expandManifests(manifests, loaded.expanders, app);
  const refused = refusedForStandIns(lacksVariables(input.variables) ? manifests : [], expanded.findings);
  const excused = new Set([...refused.values()].flat());
  const unseen = [...refused].map(
    ([manifest, [first]]): UnseenChart => ({
      resource: plainResource(manifest),
      namespace: manifest.value.metadata.namespace ?? namespace,
      cause: 'variables',
      reason: `${first?.field} comes from a variable that is not at hand.`,
    }),
  );
  const findings = [...earlier, ...loaded.findings, ...expanded.findings.filter((it) => !excused.has(it))];
  const whole = !findings.some(({ rule }) => ruleRecord(rule).fixed || rule === 'fleet.not-followed');
  const reaching = host ? resources.filter(({ object }) => !host.drops(object)) : resources;
  return { ...app, emitted: resources, resources: reaching, expected, unseen, findings, whole };
}
