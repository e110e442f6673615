import { type ArgoPlacement, type ArgoSource, IN_CLUSTER, placementOf, sourcesOf } from '../app/argocd/application.ts';
import { refIn } from '../app/argocd/helm-block.ts';
import { nativeSource, type SourceFiles } from '../app/argocd/native-source.ts';
import { appSettingsFrom } from '../app/argocd/parameters.ts';
import { helmFilesOf, pathIsFile, unknownRefs } from '../app/argocd/refusals.ts';
import { type EffectiveSource, effectiveSource } from '../app/argocd/source-type.ts';
import type { AppSource } from '../app/input.ts';
import { isOurs } from '../argocd/discover.ts';
import { stringAt } from '../kube/json.ts';
import type { Finding, Problem } from '../report/finding.ts';
import { sourceOf, subDocument } from '../source/document.ts';
import type { FileTree } from '../source/tree.ts';
import { DefinedApp, type Definition, type FollowContext, notFollowed } from './definition.ts';
import type { Omission } from './member.ts';
import { asClause, type Wanted } from './repositories.ts';
import { unfilledIn } from './unfilled.ts';

const PLUGIN_NAME = 'presync';

/** A source that Argo CD builds without presync. It is followed if it has its `files`. */
interface NativePart {
  readonly files?: AppSource;
  readonly findings: readonly Finding[];
}

interface SourceBuilder {
  readonly written: EffectiveSource;
  readonly by: 'presync' | 'argocd' | 'another plugin';
  readonly bypass: readonly Finding[];
}

function describeTool({ document, type }: EffectiveSource): string {
  if (type !== 'plugin') return `it ${type ? `is a ${type} source` : 'names no plugin'}`;
  const name = stringAt(document.value, 'plugin', 'name');
  return name ? `it names the plugin ${name}` : 'its plugin has no name, and discovery is off by default';
}

class Application {
  readonly #definition: Definition;
  readonly #context: FollowContext;
  readonly #placement: ArgoPlacement;
  readonly #app: DefinedApp;
  readonly #sources: readonly ArgoSource[];
  readonly #unpinned: Finding[] = [];

  constructor(definition: Definition, context: FollowContext) {
    const placement = placementOf(definition.manifest);
    const server = placement.server === IN_CLUSTER ? (definition.cluster ?? IN_CLUSTER) : placement.server;
    this.#definition = definition;
    this.#context = context;
    this.#placement = { ...placement, server };
    this.#app = new DefinedApp(definition, this.#placement, context);
    this.#sources = sourcesOf(definition.manifest);
  }

  /** Argo CD runs the plugin once for each source, so each that uses it is an app here. The others are one together. */
  async follow(): Promise<Omission[]> {
    if (this.#context.scope !== 'guarded' && !this.#sources.some(({ renders }) => renders)) {
      const problem = notFollowed('its sources only lend their files', 'Give one a path or a chart.', 'definition');
      return [this.#app.omission([this.#app.finding(problem, ['spec', 'sources'])], { unguarded: true })];
    }
    const entries: Omission[] = [];
    const parts: NativePart[] = [];
    for (const source of this.#sources.filter(({ renders }) => renders)) {
      const followed = await this.#followSource(source);
      if ('input' in followed) entries.push(followed);
      else parts.push(followed);
    }
    if (this.#context.scope === 'guarded') return [...entries, ...parts.map((it) => this.#app.omission(it.findings))];
    const [first, ...otherSources] = parts.flatMap(({ files }) => files ?? []);
    const all = parts.flatMap((part) => part.findings);
    const findings = all.filter((it) => it.rule !== 'fleet.bypass' || it === all.find(({ rule }) => rule === it.rule));
    if (first) entries.push(this.#app.member({ ...first, otherSources, findings, unguarded: true }));
    else if (parts.length > 0) entries.push(this.#app.omission(findings, { unguarded: true }));
    return entries;
  }

  #wanted({ url, revision, path, renders, at }: ArgoSource): Wanted {
    const { project } = this.#placement;
    const onUnpinned = (problem: Problem): void => {
      this.#unpinned.push(this.#app.finding(problem, [...at, 'targetRevision']));
    };
    return {
      url,
      revision,
      project,
      onUnpinned,
      path: renders ? path : undefined,
      isChild: Boolean(this.#definition.parent),
    };
  }

  /** Who builds a source, as far as can be told without a download. */
  async #builderOf(source: ArgoSource): Promise<SourceBuilder> {
    const { scope, repositories } = this.#context;
    const near = source.url === '' || source.chart ? undefined : await repositories.atHand(this.#wanted(source));
    const written = effectiveSource(source.document, this.#placement.name, near && { tree: near, path: source.path });
    const plugin = stringAt(written.document.value, 'plugin', 'name');
    if (plugin === PLUGIN_NAME) return { written, by: 'presync', bypass: [] };
    const place = sourceOf(written.document, written.type === 'plugin' ? ['plugin', 'name'] : []);
    const bypass = scope === 'chosen' ? [] : [this.#app.bypass(describeTool(written), place)];
    if (written.type !== 'plugin') return { written, by: 'argocd', bypass };
    const isOursToo = scope === 'chosen' || (!plugin && near !== undefined && isOurs(near, source.path));
    return { written, by: isOursToo ? 'presync' : 'another plugin', bypass };
  }

  #obstacleTo(source: ArgoSource, { written, by }: SourceBuilder): Problem | undefined {
    if (source.url === '') {
      const remedy = 'Add one. If this is a kustomize patch, use --fleet, which builds the kustomization.';
      return notFollowed('it has no source with a repoURL', remedy, 'definition');
    }
    if (by !== 'another plugin') return unfilledIn(source.url, source.path, source.revision);
    const name = stringAt(written.document.value, 'plugin', 'name');
    const why = `${name ? `the plugin ${name}` : by} builds it`;
    return notFollowed(why, 'Pipe what that plugin prints into "plugin check -".', 'plugin');
  }

  async #followSource(source: ArgoSource): Promise<Omission | NativePart> {
    const builder = await this.#builderOf(source);
    const { written, by, bypass } = builder;
    if (source.url !== '' && this.#context.scope === 'guarded' && by !== 'presync') return { findings: bypass };
    const files = this.#obstacleTo(source, builder) ?? (await this.#filesOf(source, written));
    if ('rule' in files) {
      const finding = this.#app.finding(files, [...source.at, 'repoURL']);
      return by === 'presync' || source.url === '' ? this.#app.omission([finding]) : { findings: [finding, ...bypass] };
    }
    const { tree, chart } = files;
    const effective = chart ? written : effectiveSource(source.document, this.#placement.name, { ...source, tree });
    if (chart?.unpinned) this.#wanted(source).onUnpinned?.(chart.unpinned);
    const refused = [...unknownRefs(source, this.#sources), ...(chart ? [] : pathIsFile(source, tree))];
    const findings = [...effective.findings, ...refused, ...this.#unpinned.splice(0), ...bypass];
    if (by === 'presync') return this.#underPlugin(source, effective, files, findings);
    const native = nativeSource(source, effective, files, this.#placement);
    return Array.isArray(native) ? { findings: [...findings, ...native] } : { files: native, findings };
  }

  #underPlugin(source: ArgoSource, { document }: EffectiveSource, files: SourceFiles, found: Finding[]): Omission {
    const { findings = [], ...settings } = appSettingsFrom(
      subDocument(document, ['plugin', 'parameters']),
      source.path,
    );
    const { tree, chart } = files;
    return this.#app.member({
      ...{ ...settings, tree, paths: [chart ? '.' : source.path], named: source.named },
      ...(chart && { helm: { ...settings.helm, chart } }),
      findings: [...found, ...findings],
    });
  }

  async #filesOf(source: ArgoSource, { document }: EffectiveSource): Promise<SourceFiles | Problem> {
    const { repositories } = this.#context;
    // An OCI artifact may hold plain files, and not a chart.
    const checkout =
      source.chart && !stringAt(document.value, 'chart') ? await repositories.checkoutOf(source.url) : undefined;
    const chart = checkout
      ? undefined
      : source.chart && (await repositories.remotesFor(this.#placement.project).get(source.chart));
    if (chart && 'rule' in chart) return notFollowed(asClause(chart.message), chart.remedy, 'remote-chart');
    const tree = checkout ?? (chart ? repositories.own : await repositories.get(this.#wanted(source)));
    if ('rule' in tree) return tree;

    const used = new Set(helmFilesOf(document).map(({ file }) => refIn(file)));
    const lent = new Map<string, FileTree>();
    for (const lender of this.#sources.filter(
      (it) => it.ref && used.has(it.ref) && !stringAt(it.document.value, 'chart'),
    )) {
      const files = await repositories.get({ ...this.#wanted(lender), path: undefined });
      if ('rule' in files) return files;
      lent.set(lender.ref ?? '', files);
    }
    return { tree, chart, lent };
  }
}

export function followApplication(definition: Definition, context: FollowContext): Promise<Omission[]> {
  return new Application(definition, context).follow();
}
