import { CRD } from '../../kube/kinds.ts';
import { groupKindOf, groupOf, isKind, isSopsEncrypted, kindKey, versionOf } from '../../kube/object.ts';
import { kindDefinedBy } from '../../kube/schema/crd.ts';
import type { Finding, Problem } from '../../report/finding.ts';
import { findingIn, type Manifest, sourceOf } from '../../source/document.ts';
import { type KnownKind, nearMiss } from '../../source/near-miss.ts';
import { plainResource, type Resource } from '../../source/resource.ts';
import type { ExpandContext, Expansion } from '../expander.ts';
import { type Claim, type Claims, covers, declarationOf } from './claims.ts';
import { isBuiltInGroup } from './load/resource-type.ts';
import { describePlace, placeOf } from './part.ts';
import { distinct, isError, type Registered } from './registry.ts';
import { scaleTargetOf } from './render/link.ts';
import { expandResource, placed } from './render/resource.ts';

/** How many times a Katalog's output may itself be a resource of a Katalog. */
const MOST_LEVELS = 8;
const NOTHING: Expansion = { resources: [], findings: [] };

function refusal(manifest: Manifest, field: string, problem: Problem & Partial<Finding>): Expansion {
  return { resources: [], findings: [findingIn(manifest, [field], problem)] };
}

function joined(expansions: readonly Expansion[]): Expansion {
  return {
    resources: expansions.flatMap(({ resources }) => resources),
    findings: distinct(expansions.flatMap(({ findings }) => findings)),
    expected: expansions.flatMap(({ expected = [] }) => expected),
  };
}

/** The same however the file was reached. */
function fileKey({ home, value }: Manifest): string | undefined {
  const entry = home?.tree.entry(home.path);
  return entry?.type === 'file' ? `${home?.tree.directory} ${entry.real} ${value.metadata.name}` : undefined;
}

function hasVersion({ definition: { type } }: Claim, { value }: Manifest): boolean {
  return type.version === '' || type.version === versionOf(value.apiVersion);
}

/** Expands the resources of one app. */
export class KatalogExpander {
  readonly #claims: Claims['byKind'];
  readonly #context: ExpandContext;
  readonly #scaled: ReadonlySet<string>;
  readonly #crdFiles: ReadonlySet<string | undefined>;
  readonly #customKinds: readonly KnownKind[];
  /** Kinds that have a CRD in the app, and so are no typo. */
  readonly #definedKinds: ReadonlySet<string>;
  readonly #used = new Set<Registered>();
  /** Once one is reported, its other branches are not followed: with a forEach they multiply at each level. */
  #hasCycle = false;

  constructor({ byKind }: Claims, context: ExpandContext, manifests: readonly Manifest[]) {
    const types = [...byKind.values()].flat().map(({ definition }) => definition.type);
    this.#claims = byKind;
    this.#context = context;
    this.#scaled = new Set(manifests.flatMap(({ value }) => scaleTargetOf(value, context.namespace) ?? []));
    this.#crdFiles = new Set(types.flatMap(({ crdFile }) => (crdFile && fileKey(crdFile)) ?? []));
    this.#customKinds = types
      .filter(({ builtIn }) => !builtIn)
      .map((type) => ({ ...type, versions: [type.version || 'v1'] }));
    this.#definedKinds = new Set(
      manifests
        .filter(({ value }) => isKind(value, CRD))
        .flatMap(({ value }) => kindDefinedBy(value) ?? [])
        .map(kindKey),
    );
  }

  expand(manifest: Manifest, level = 0): Expansion | undefined {
    const { value } = manifest;
    if (isKind(value, CRD) && this.#crdFiles.has(fileKey(manifest))) return NOTHING;
    const { namespace } = this.#context;
    const claims = this.#claims.get(kindKey(groupKindOf(value)));
    if (!claims) return this.#misspelt(manifest);
    const covering = claims.filter((claim) => covers(claim, placed(manifest, claim.definition, namespace), namespace));
    const [first] = covering;
    if (!first) return undefined;
    const matching = covering.filter((claim) => hasVersion(claim, manifest));
    if (first.definition.type.builtIn) {
      // It is an object in its own right. What a Katalog generates is not watched again.
      const generated = level === 0 ? matching.map((claim) => this.#generate(manifest, claim, level)) : [];
      return level === 0 ? joined([{ resources: [plainResource(manifest)], findings: [] }, ...generated]) : undefined;
    }
    return (
      this.#refused(manifest, first, matching) ??
      joined(matching.map((claim) => this.#generate(manifest, claim, level)))
    );
  }

  #misspelt(manifest: Manifest): Expansion | undefined {
    const { value } = manifest;
    if (isBuiltInGroup(groupOf(value.apiVersion)) || this.#definedKinds.has(kindKey(groupKindOf(value))))
      return undefined;
    const finding = nearMiss(manifest, this.#customKinds);
    return finding && { resources: [], findings: [finding] };
  }

  #refused(manifest: Manifest, { definition }: Claim, [first, second]: readonly Claim[]): Expansion | undefined {
    const { kind, apiVersion } = manifest.value;
    const { group, version } = definition.type;
    if (!first) {
      const message = `The Katalog expands ${kind} in ${group}/${version}, not in ${apiVersion}.`;
      return refusal(manifest, 'apiVersion', {
        rule: 'input.invalid',
        message,
        remedy: `Write "apiVersion: ${group}/${version}".`,
        related: placeOf(definition.part),
      });
    }
    if (second) {
      const message = `Two Katalog entries expand this ${kind}: ${describePlace(declarationOf(first))} and ${describePlace(declarationOf(second))}.`;
      const remedy = 'Remove one, or tell them apart with labelSelector or presync.dev/for-namespaces.';
      return refusal(manifest, 'kind', {
        rule: 'katalog.invalid',
        message,
        remedy,
        related: placeOf(declarationOf(second)),
      });
    }
    if (!isSopsEncrypted(manifest.value)) return undefined;
    const message = `This ${kind} is encrypted with SOPS, and its Katalog has to read it.`;
    return refusal(manifest, 'sops', {
      rule: 'input.unsupported',
      message,
      remedy: 'Move its secret values to an encrypted Secret.',
    });
  }

  #generate(manifest: Manifest, { registered, definition }: Claim, level: number): Expansion {
    // The errors of a Katalog were reported when it was loaded.
    if (registered.findings.some(isError) || (level > 0 && this.#hasCycle)) return NOTHING;
    if (!manifest.value.metadata.name) {
      const message = `The objects of this ${manifest.value.kind} are named and selected by its name, and it has none.`;
      return refusal(manifest, 'metadata', { rule: 'input.invalid', message, remedy: 'Set metadata.name.' });
    }
    if (level > MOST_LEVELS) {
      this.#hasCycle = true;
      const message = `Katalogs generate each other's resources more than ${MOST_LEVELS} levels deep.`;
      return refusal(manifest, 'kind', {
        rule: 'katalog.invalid',
        message,
        remedy: 'Remove the cycle among their custom entries.',
        related: placeOf(definition.part),
      });
    }
    // Warnings about a shared Katalog concern only the apps that use it.
    const warnings = registered.source.layer === 'app' || this.#used.has(registered) ? [] : registered.findings;
    this.#used.add(registered);
    const { resources, findings, expected } = expandResource(manifest, definition, {
      ...this.#context,
      scaled: this.#scaled,
    });
    const nested = resources.map((resource) => this.#nested(resource, level));
    return joined([{ resources: [], findings: [...warnings, ...findings], expected }, ...nested]);
  }

  /** No operator runs, so a generated resource that has a Katalog is expanded here and now. */
  #nested(resource: Resource, level: number): Expansion {
    const kept = { resources: [resource], findings: [] };
    if (!this.#claims.has(kindKey(groupKindOf(resource.object)))) return kept;
    const generated = { value: resource.object, locate: () => ({ source: sourceOf(resource.manifest) }) };
    return this.expand(generated, level + 1) ?? kept;
  }
}
