import { CUSTOM_RESOURCE_DEFINITION } from '../../api/crd.ts';
import { KINDS_BY_ROLE, katalogRoleOf } from '../../api/katalog.ts';
import { jsonEquals, valueAt } from '../../kube/json.ts';
import { type GroupKind, kindKey, nameOf } from '../../kube/object.ts';
import { kindDefinedBy } from '../../kube/schema/crd.ts';
import type { PolicyObject } from '../../policy/object.ts';
import type { Policy } from '../../policy/policy.ts';
import { ruleRecord } from '../../report/catalogue/index.ts';
import type { Finding } from '../../report/finding.ts';
import { Budget, LimitExceeded, limitFinding } from '../../source/budget.ts';
import { type Manifest, sourceOf } from '../../source/document.ts';
import { loadKatalog, loadMotif } from './load/katalog.ts';
import type { Loading } from './load/loading.ts';
import type { Katalog } from './model.ts';

/** A Katalog, Motif or Komposer of the policy, with what is wrong in it. */
export interface Registered {
  readonly source: PolicyObject;
  readonly katalog?: Katalog;
  readonly findings: readonly Finding[];
  /** The Komposers that take this Katalog's place in some namespaces. */
  readonly komposers?: readonly PolicyObject[];
}

interface Visible {
  readonly importable: readonly Manifest[];
  readonly crds: readonly Manifest[];
}

/** Many apps share a policy, and its Katalogs are loaded again only for an app that shows them something else. */
const loaded = new WeakMap<PolicyObject, { readonly seen: readonly Manifest[]; readonly result: Registered }>();

export function isError({ rule }: Finding): boolean {
  return ruleRecord(rule).severity === 'error';
}

/** A Motif is checked with each Katalog that imports it, and a rule may fail for each item of a loop. */
export function distinct(findings: readonly Finding[]): Finding[] {
  const keyOf = ({ rule, message, object, source, related }: Finding): string =>
    JSON.stringify([rule, message, object, source, related]);
  return [...new Map(findings.map((finding) => [keyOf(finding), finding])).values()];
}

/** Runs `load`, and turns a spent budget into a finding. */
export function loadWith<T>(
  manifest: Manifest,
  visible: Visible,
  budget: Budget,
  load: (loading: Loading) => T | undefined,
): { readonly result?: T; readonly findings: Finding[] } {
  const findings: Finding[] = [];
  const crdOf = (type: GroupKind): Manifest | undefined =>
    visible.crds.find(({ value }) => kindKey(kindDefinedBy(value) ?? { group: '', kind: '' }) === kindKey(type));
  try {
    const result = budget.exhausted
      ? undefined
      : load({ importable: visible.importable, crdOf, budget, findings, outlines: new Map() });
    return { result, findings: distinct(findings) };
  } catch (error) {
    if (!(error instanceof LimitExceeded)) throw error;
    return { findings: [limitFinding(error.message, sourceOf(manifest))] };
  }
}

function register(source: PolicyObject, visible: Visible, budget: Budget): Registered {
  const { manifest } = source;
  if (katalogRoleOf(manifest.value) === 'Motif') {
    return {
      source,
      findings: loadWith(manifest, visible, budget, (loading) => loadMotif(loading, manifest, false)).findings,
    };
  }
  const { result, findings } = loadWith(manifest, visible, budget, (loading) => loadKatalog(loading, manifest));
  return { source, katalog: result, findings };
}

const LAYERS = ['platform', 'repo', 'app'];

function rankOf({ layer }: PolicyObject): number {
  return LAYERS.indexOf(layer);
}

/** By content, since a file that is imported is read apart from the folder that holds it. */
export function gathers(komposer: Katalog | undefined, { value }: Manifest): boolean {
  return (komposer?.gathered ?? []).some(
    ({ owner, document }) => owner.name === nameOf(value) && jsonEquals(valueAt(document.value, 'spec'), value.spec),
  );
}

/** A Komposer takes the place of the Katalogs that it imports, but never of an earlier layer's. */
function withoutGathered(all: readonly Registered[]): Registered[] {
  const gathering = all.filter(({ katalog }) => katalog?.gathered.length);
  return all.flatMap((registered) => {
    const komposers = gathering
      .filter(
        ({ source, katalog }) =>
          rankOf(source) <= rankOf(registered.source) && gathers(katalog, registered.source.manifest),
      )
      .map(({ source }) => source);
    return komposers.some(({ scope }) => !scope.namespaces) ? [] : { ...registered, komposers };
  });
}

/** The platform's Katalogs see only the platform's Motifs and CRDs, so no team can change what they render. */
export function registerAll(policy: Policy, appCrds: readonly Manifest[], deadline?: number): Registered[] {
  const importable = Object.values(KINDS_BY_ROLE)
    .flat()
    .flatMap((type) => policy.objects(type))
    .sort((a, b) => rankOf(a) - rankOf(b));
  const crds = policy.objects(CUSTOM_RESOURCE_DEFINITION);
  const manifests = (objects: readonly PolicyObject[]): Manifest[] => objects.map(({ manifest }) => manifest);
  const ofPlatform = (objects: readonly PolicyObject[]): Manifest[] =>
    manifests(objects.filter(({ layer }) => layer === 'platform'));
  const toPlatform = { importable: ofPlatform(importable), crds: ofPlatform(crds) };
  const toOthers = { importable: manifests(importable), crds: [...manifests(crds), ...appCrds] };
  const [seenByPlatform = [], seenByOthers = []] = [toPlatform, toOthers].map((it) => [...it.importable, ...it.crds]);
  const budgets = { platform: new Budget(deadline), repo: new Budget(deadline), app: new Budget(deadline) };

  const all = importable.map((source) => {
    const [visible, seen] = source.layer === 'platform' ? [toPlatform, seenByPlatform] : [toOthers, seenByOthers];
    const known = loaded.get(source);
    if (known?.seen.length === seen.length && known.seen.every((manifest, index) => manifest === seen[index]))
      return known.result;
    const result = register(source, visible, budgets[source.layer]);
    loaded.set(source, { seen, result });
    return result;
  });
  return withoutGathered(all);
}
