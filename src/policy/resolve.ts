import { posix } from 'node:path';
import { BASELINE } from '../api/baseline.ts';
import { CONFIG } from '../api/config.ts';
import type { Finding } from '../report/finding.ts';
import type { PolicyIdentity } from '../report/report.ts';
import type { Manifest } from '../source/document.ts';
import { REPO_POLICY_FOLDER, STDIN } from '../source/root.ts';
import { type FileTree, leavesRoot } from '../source/tree.ts';
import { ignoredBaseline } from './baselines.ts';
import { ignoredSettings, isConfig } from './config-checks.ts';
import { digestOf, isBroken, type PolicyFolder, parseLayer, readPolicyFolder } from './layer.ts';
import type { PolicyObject } from './object.ts';
import type { Policy } from './policy.ts';
import { clusterOf, declaredClusters, isInScope, type Placement, unnamedCluster, unscopedFindings } from './scope.ts';
import { ScopedPolicies } from './scoped.ts';
import type { Settings } from './settings.ts';

export interface PolicyRequest extends Placement {
  readonly tree: FileTree;
  readonly paths: readonly string[];
  readonly namespace: string;
  /** The policy objects in the app's own folder. */
  readonly manifests: readonly Manifest[];
}

export interface ResolvedPolicy {
  readonly policy: Policy;
  readonly cluster?: string;
  readonly findings: readonly Finding[];
  /** False when the policy is broken or out of scope, so that any verdict would mislead. */
  readonly usable: boolean;
  /** The governing policy's `state/`. */
  readonly state?: PolicyFolder['state'];
}

/** Platform and repo policy together, which many apps share. */
interface Shared {
  readonly repo?: PolicyFolder;
  readonly scoped: ScopedPolicies;
  readonly clusters: Settings['clusters'];
  readonly findings: readonly Finding[];
}

function commonFolder(paths: readonly string[]): string {
  const [first = '.', ...rest] = paths.filter((path) => path !== STDIN && !leavesRoot(path)).map(posix.normalize);
  let folder = first;
  while (folder !== '.' && !rest.every((path) => `${path}/`.startsWith(`${folder}/`))) folder = posix.dirname(folder);
  return folder;
}

function nearestRepoPolicy(tree: FileTree, paths: readonly string[]): string | undefined {
  for (let folder = commonFolder(paths); ; folder = posix.dirname(folder)) {
    const candidate = posix.join(folder, REPO_POLICY_FOLDER);
    if (tree.entry(candidate).type !== 'missing') return candidate;
    if (folder === '.') return undefined;
  }
}

function ignoredState({ tree, path }: NonNullable<PolicyFolder['state']>): Finding {
  return {
    rule: 'policy.ignored',
    message: "The repository's state/ is ignored: only the governing policy may state facts about the cluster.",
    remedy: 'Remove it, or pass it with --state for a local check.',
    source: { file: tree.display(path) },
  };
}

/** Layers the policy of each app, reading every folder once however many apps it serves. */
export class PolicyResolver {
  readonly #platform: PolicyFolder | undefined;
  readonly #shared = new Map<string, Shared>();

  constructor(platform: PolicyFolder | undefined) {
    this.#platform = platform;
  }

  /** Every object of the policies that governed the apps so far. */
  get governingObjects(): readonly PolicyObject[] {
    return this.#governing().flatMap(({ objects }) => objects);
  }

  get identity(): PolicyIdentity {
    const governing = this.#governing();
    const [only] = governing;
    const digest = only && governing.length === 1 ? only.digest : digestOf(governing.map((it) => it.digest));
    const url = this.governingObjects.filter(isConfig).find(({ value }) => value.spec.policyUrl)?.value.spec.policyUrl;
    return { source: this.#sourceWith(only), digest, ...(url && { url }) };
  }

  #governing(): PolicyFolder[] {
    return this.#platform ? [this.#platform] : [...this.#shared.values()].flatMap(({ repo }) => repo ?? []);
  }

  #sourceWith(repo: PolicyFolder | undefined): PolicyIdentity['source'] {
    if (this.#platform) return 'platform';
    return repo ? 'repo' : 'none';
  }

  #sharedFor({ tree, paths }: PolicyRequest): Shared {
    const folder = nearestRepoPolicy(tree, paths);
    const key = folder === undefined ? '' : `${tree.directory}\0${folder}`;
    let shared = this.#shared.get(key);
    if (!shared) {
      const standing = { layer: 'repo', governing: !this.#platform } as const;
      const repo = folder === undefined ? undefined : readPolicyFolder(tree, folder, standing);
      const objects = [...(this.#platform?.objects ?? []), ...(repo?.objects ?? [])];
      const scoped = new ScopedPolicies(this.#sourceWith(repo), objects);
      const clusters = declaredClusters(objects);
      const uselessState = this.#platform && repo?.state ? [ignoredState(repo.state)] : [];
      const findings = [...(this.#platform?.findings ?? []), ...(repo?.findings ?? []), ...uselessState];
      shared = { repo, scoped, clusters, findings };
      this.#shared.set(key, shared);
    }
    return shared;
  }

  resolve(request: PolicyRequest): ResolvedPolicy {
    const shared = this.#sharedFor(request);
    const { repo } = shared;
    const placement = { name: request.name, project: request.project, cluster: clusterOf(request, shared.clusters) };
    const own = parseLayer(request.manifests, { layer: 'app', governing: false });
    const policy = shared.scoped.of(placement).with(own.objects.filter((object) => isInScope(object, placement)));

    const unscoped = unscopedFindings([...shared.scoped.examples, ...own.objects], placement);
    const governing = { ...policy.grading(request.namespace), raised: [] };
    const ignored = policy
      .objects(CONFIG)
      .flatMap((config) => (config.governing ? [] : ignoredSettings(config, governing)))
      .concat(policy.objects(BASELINE).flatMap((baseline) => (baseline.governing ? [] : ignoredBaseline(baseline))));
    return {
      policy,
      cluster: placement.cluster,
      findings: [
        ...shared.findings,
        ...own.findings,
        ...unscoped,
        ...unnamedCluster(shared.scoped.byCluster, shared.clusters, placement),
        ...ignored,
      ],
      usable: unscoped.length === 0 && !(repo && !this.#platform && isBroken(repo)),
      state: (this.#platform ?? repo)?.state,
    };
  }
}
