import { FLUX_KUSTOMIZATION } from '../api/flux-kustomization.ts';
import { RENDER } from '../api/render.ts';
import { APPLICATION_SET, IN_CLUSTER } from '../app/argocd/application.ts';
import type { FluxReference } from '../app/flux/surroundings.ts';
import type { AppInput } from '../app/input.ts';
import { toJson } from '../emit/serialise.ts';
import { listAt, stringAt, valueAt } from '../kube/json.ts';
import { identityOf, isKind } from '../kube/object.ts';
import { ruleRecord } from '../report/catalogue/index.ts';
import type { Finding } from '../report/finding.ts';
import { limitFinding } from '../source/budget.ts';
import { mapConcurrently } from '../source/concurrency.ts';
import { type Manifest, type Reading, sourceOf, withValue } from '../source/document.ts';
import type { Definition, FollowContext } from './definition.ts';
import { namespaceOf } from './flux-kustomization.ts';
import { definitionsAmong, follow } from './follow.ts';
import { isMember, type Omission, omissionOf } from './member.ts';

const DEEPEST_APP = 20;
const MOST_DEFINITIONS = 20_000;

export interface Builder {
  /** Adds what the command line says of every app. */
  readonly complete: (app: AppInput) => AppInput;
  readonly read: (app: AppInput) => Promise<Reading<Manifest>>;
}

/** An app that was built, and the definitions in its output. */
export interface BuiltApp {
  readonly definition: Definition;
  /** As paths of the repository. */
  readonly folders: readonly string[];
  /** The `exclude` of each folder that has one. */
  readonly excludes: readonly (readonly [folder: string, pattern: string])[];
  readonly made: readonly Definition[];
  readonly failed: boolean;
}

export function hasFailed({ findings }: { readonly findings: readonly Finding[] }): boolean {
  return findings.some(({ rule }) => rule === 'fleet.not-followed' || ruleRecord(rule).fixed);
}

export function lineageOf(definition: Definition): Definition[] {
  return definition.parent ? [definition, ...lineageOf(definition.parent)] : [definition];
}

export const identityIn = ({ manifest, cluster }: Definition): string => `${identityOf(manifest.value)}@${cluster}`;

/** What a Flux definition names that an app of its cluster may make: its variables, and then its source. */
function needsOf(definition: Definition): FluxReference[][] {
  const { value } = definition.manifest;
  if (!isKind(value, FLUX_KUSTOMIZATION) && !isKind(value, RENDER)) return [[], []];
  const referenceIn = (entry: Parameters<typeof stringAt>[0]): FluxReference => ({
    kind: stringAt(entry, 'kind') ?? '',
    namespace: stringAt(entry, 'namespace') ?? namespaceOf(definition),
    name: stringAt(entry, 'name') ?? '',
  });
  return [
    listAt(value.spec, 'postBuild', 'substituteFrom').map(referenceIn),
    [referenceIn(valueAt(value.spec, 'sourceRef'))],
  ];
}

/** Follows definitions to their apps, and on to the definitions that those make. */
export class Descent {
  readonly entries: Omission[] = [];
  readonly built: BuiltApp[] = [];
  /** Each definition that was taken, by its identity in its cluster. */
  readonly taken = new Map<string, Definition[]>();
  readonly #context: FollowContext;
  readonly #builder: Builder;
  readonly #seen = new Set<string>();

  constructor(context: FollowContext, builder: Builder) {
    this.#context = context;
    this.#builder = builder;
  }

  /** An app may make its own definition, or one that leads back to it. */
  #takes(definition: Definition): boolean {
    const identity = identityIn(definition);
    const [, ...ancestors] = lineageOf(definition);
    const key = `${identity} ${toJson(definition.manifest.value.spec ?? null)}`;
    // What a dump of the cluster has stands for what its parent makes.
    const namesakes = this.taken.get(identity) ?? [];
    if (namesakes.length > 0 && [definition, ...namesakes].some(({ manifest }) => manifest.value.metadata.uid))
      return false;
    if (this.#seen.has(key) || ancestors.some((it) => identityIn(it) === identity)) return false;
    if (ancestors.length > DEEPEST_APP || this.#seen.size >= MOST_DEFINITIONS) {
      const message = `Apps of apps go more than ${DEEPEST_APP} deep, or make more than 20,000 apps.`;
      this.entries.push(
        omissionOf(this.#context.repositories.own, limitFinding(message, sourceOf(definition.manifest))),
      );
      return false;
    }
    this.#seen.add(key);
    this.taken.set(identity, [...namesakes, definition]);
    return true;
  }

  /** 0 if it has all that it names. The higher, the more it may gain by waiting for other apps. */
  #patienceOf(definition: Definition): number {
    if (isKind(definition.manifest.value, APPLICATION_SET)) return 1;
    const lacks = (references: FluxReference[]): boolean =>
      references.some((it) => !this.#context.referenced.isSettled(it, definition));
    const [variables = [], source = []] = needsOf(definition);
    return lacks(variables) ? 2 : Number(lacks(source));
  }

  async descend(roots: readonly Definition[]): Promise<void> {
    let waiting = roots.filter((it) => this.#takes(it));
    while (waiting.length > 0) {
      const ranked = waiting.map((definition) => ({ definition, patience: this.#patienceOf(definition) }));
      const least = ranked.reduce((lowest, { patience }) => Math.min(lowest, patience), Infinity);
      const next = ranked.filter(({ patience }) => patience === least).map(({ definition }) => definition);
      const visits = await mapConcurrently(next, (definition) => this.#visit(definition));
      const made = visits.flatMap((record) => record()).filter((it) => this.#takes(it));
      waiting = [...ranked.filter(({ patience }) => patience > least).map(({ definition }) => definition), ...made];
    }
  }

  /** What it finds is recorded later, so that the result does not depend on which build ends first. */
  async #visit(definition: Definition): Promise<() => readonly Definition[]> {
    const { entries, generated } = await follow(definition, this.#context);
    const complete = entries.map((entry) => ({ ...entry, input: this.#builder.complete(entry.input) }));
    const members = complete.filter(isMember);
    const readings = await Promise.all(members.map(({ input }) => this.#builder.read(input)));
    return () => {
      this.entries.push(...complete);
      const made = members.flatMap(({ input }, at) => this.#record(definition, input, readings[at]));
      return [...generated, ...made];
    };
  }

  #record(parent: Definition, app: AppInput, reading: Reading<Manifest> | undefined): readonly Definition[] {
    if (!reading) return [];
    const { server: cluster, namespace, host } = app;
    const applied = reading.documents.filter(({ value }) => !host?.drops(value));
    for (const manifest of applied) this.#context.referenced.appliedTo(cluster).add(manifest, namespace);
    const made = definitionsAmong(applied).map((written) => {
      const { value } = written;
      const metadata = { ...value.metadata, namespace: value.metadata.namespace || namespace };
      return {
        manifest: withValue(written, { ...value, metadata }),
        cluster: cluster === IN_CLUSTER ? undefined : cluster,
        parent,
      };
    });
    const sources = [app, ...(app.otherSources ?? [])].filter(({ helm }) => !helm?.chart);
    const folders = sources.flatMap(({ tree, paths }) => paths.map((path) => tree.display(path)));
    const excludes = sources.flatMap(({ tree, paths: [path = '.'], directory }) =>
      directory?.exclude ? [[tree.display(path), directory.exclude] as const] : [],
    );
    this.built.push({ definition: parent, folders, excludes, made, failed: hasFailed(reading) });
    return made;
  }
}
