import { KATALOG_KINDS, katalogRoleOf } from '../api/katalog.ts';
import { CONSUMED_KINDS, SOURCE_KINDS } from '../api/kinds.ts';
import { APPLICATION_PERSONA } from '../api/persona.ts';
import { groupOf, isKind } from '../kube/object.ts';
import type { Finding } from '../report/finding.ts';
import { LimitExceeded, limitFinding } from '../source/budget.ts';
import { findingIn, type Manifest, sourceOf } from '../source/document.ts';
import { nearMiss } from '../source/near-miss.ts';
import { findingAt, plainResource, type Resource } from '../source/resource.ts';
import { expandApplication, expandIdentity } from './application/index.ts';
import type { ExpandContext, Expander, Expansion } from './expander.ts';
import { expandGiantSwarmApp } from './giantswarm/index.ts';
import { placeInNamespaces } from './namespaces.ts';

export interface Loaded {
  readonly expanders: readonly Expander[];
  readonly findings: readonly Finding[];
}

const refuseNearMiss: Expander = (manifest) => {
  const finding = nearMiss(manifest, SOURCE_KINDS);
  return finding && { resources: [], findings: [finding] };
};

/** A Render is the only kind of ours that a cluster serves. The policy kinds never get this far. */
const refuseOwnGroup: Expander = (manifest) => {
  const { apiVersion, kind } = manifest.value;
  if (groupOf(apiVersion) !== 'presync.dev' || kind === 'Render') return undefined;
  const [message, remedy] =
    kind === 'Snapshot'
      ? [
          'A snapshot is state, not a manifest.',
          "Move it out of the app, and pass it with --state or put it in the policy's state/.",
        ]
      : [
          `There is no kind ${kind} in ${apiVersion}.`,
          'Use Config, Quota or Render. Waivers and severities are fields of a Config.',
        ];
  return { resources: [], findings: [findingIn(manifest, ['kind'], { rule: 'input.invalid', message, remedy })] };
};

/** Only Inrun's kinds get this far. Whoever runs that operator needs them in the output. */
const leaveToOperator: Expander = (manifest) => {
  const { kind } = manifest.value;
  const role = katalogRoleOf(manifest.value);
  if (!role) return undefined;
  const resource = plainResource(manifest);
  const finding = findingAt(resource, ['kind'], {
    rule: 'katalog.not-expanded',
    message: `This ${kind} is emitted as it is, for the Inrun operator. In an app, presync expands nothing with it.`,
    remedy: `To have it read as a ${role}, move it to .presync/ or to platform policy. If you run that operator, turn this rule off.`,
  });
  return { resources: [resource], findings: [finding] };
};

const BUILT_IN: readonly Expander[] = [
  refuseNearMiss,
  refuseOwnGroup,
  leaveToOperator,
  expandApplication,
  expandIdentity,
  expandGiantSwarmApp,
];

/** The load stage: the expanders that this app's policy calls for. */
export async function loadExpanders(manifests: readonly Manifest[], context: ExpandContext): Promise<Loaded> {
  if (KATALOG_KINDS.every((type) => context.policy.objects(type).length === 0))
    return { expanders: BUILT_IN, findings: [] };
  const { loadKatalogs } = await import('./katalog/index.ts');
  const { expander, findings } = loadKatalogs(context, manifests);
  return { expanders: [...BUILT_IN, expander], findings };
}

/** Emitting a generated source would put an object in the cluster that no rule has seen expanded. */
function generatedSources(resources: readonly Resource[]): Finding[] {
  const isSource = ({ object }: Resource): boolean => CONSUMED_KINDS.some((type) => isKind(object, type));
  return resources.filter(isSource).map((resource) => {
    const message = `This generates a ${resource.object.kind}, which is itself a source; sources are expanded only once.`;
    return findingAt(resource, ['kind'], {
      rule: 'input.unsupported',
      message,
      remedy: 'Commit that object directly.',
    });
  });
}

function expandOne(manifest: Manifest, expanders: readonly Expander[], context: ExpandContext): Expansion {
  try {
    for (const expander of expanders) {
      const expansion = expander(manifest, context);
      if (!expansion) continue;
      context.budget.spend('objects', expansion.resources.length);
      return { ...expansion, findings: [...expansion.findings, ...generatedSources(expansion.resources)] };
    }
    context.budget.spend('objects');
    return { resources: [plainResource(manifest)], findings: [] };
  } catch (error) {
    if (!(error instanceof LimitExceeded)) throw error;
    return { resources: [], findings: [limitFinding(error.message, sourceOf(manifest))] };
  }
}

function emittedPersonas({ policy, namespace }: ExpandContext): Resource[] {
  const own = policy.objectGroups(APPLICATION_PERSONA).find(([first]) => first?.layer === 'app') ?? [];
  return own
    .filter(({ value }) => policy.settings(value.metadata.namespace ?? namespace).emitPersonas)
    .map(({ manifest }) => plainResource(manifest));
}

/** The expand stage. Whatever is no source passes through. */
export function expand(
  manifests: readonly Manifest[],
  expanders: readonly Expander[],
  context: ExpandContext,
): Required<Expansion> {
  const expansions = manifests.flatMap((manifest) =>
    context.budget.exhausted ? [] : expandOne(manifest, expanders, context),
  );
  const resources = context.budget.exhausted
    ? []
    : [...expansions.flatMap((it) => it.resources), ...emittedPersonas(context)];
  return {
    resources: placeInNamespaces(resources, context),
    findings: expansions.flatMap((it) => it.findings),
    expected: expansions.flatMap((it) => it.expected ?? []),
  };
}
