import { ARGO_CD } from '../host/argocd.ts';
import { stringAt } from '../kube/json.ts';
import { nameOf } from '../kube/object.ts';
import { Budget } from '../source/budget.ts';
import type { Manifest } from '../source/document.ts';
import { DefinedApp, type Definition, type FollowContext, notFollowed } from './definition.ts';
import type { Omission } from './member.ts';

export interface FollowedSet {
  readonly applications: readonly Manifest[];
  readonly omissions: readonly Omission[];
}

/** `--all` runs no generator. */
export async function followSet(definition: Definition, context: FollowContext): Promise<FollowedSet> {
  const { manifest, cluster: server } = definition;
  const template = (...path: string[]): string | undefined =>
    stringAt(manifest.value.spec, 'template', 'spec', ...path)?.replace(/.*\{\{.*/s, '') || undefined;
  const project = template('project');
  const unguarded = template('source', 'plugin', 'name') === 'presync' ? undefined : (true as const);
  const placement = { name: nameOf(manifest.value), namespace: template('destination', 'namespace'), project };
  const set = new DefinedApp(definition, { ...placement, server, host: ARGO_CD, unguarded }, context);
  if (context.scope === 'guarded') {
    const remedy = 'Use --fleet, or save them with "kubectl get applications.argoproj.io -A -o yaml" for --apps.';
    const problem = notFollowed('it is an ApplicationSet, whose apps --all does not generate', remedy, 'generator');
    return { applications: [], omissions: [set.omission([set.finding(problem, [])])] };
  }

  const { expandApplicationSet } = await import('../app/argocd/application-set/index.ts');
  const secrets = context.referenced.ofKind('Secret', definition).map(({ value }) => value);
  const { documents, findings, cause } = await expandApplicationSet(manifest, {
    repository: (url, revision) => context.repositories.get({ url, revision, project }),
    clusters: [...new Map(secrets.toReversed().map((it) => [nameOf(it), it])).values()].reverse(),
    budget: new Budget(),
  });
  const omission = set.omission(findings.map((it) => (it.rule === 'fleet.not-followed' ? { ...it, cause } : it)));
  // A notice about a set that was expanded makes no entry of the set.
  return {
    applications: documents,
    omissions: findings.length === 0 ? [] : [cause ? omission : { input: omission.input }],
  };
}
