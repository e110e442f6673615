import { posix } from 'node:path';
import type { AppInput } from '../app/input.ts';
import { identityOf } from '../kube/object.ts';
import type { Finding, Problem } from '../report/finding.ts';
import type { GapCause } from '../report/fleet-report.ts';
import { type Manifest, sourceOf } from '../source/document.ts';
import { withoutExcerpt } from '../source/excerpt.ts';
import type { Variables } from '../source/substitution/index.ts';
import { leavesRoot } from '../source/tree.ts';
import type { Member, Omission } from './member.ts';
import type { ReferencedObjects } from './referenced-objects.ts';
import type { Repositories } from './repositories.ts';

/** An Argo CD Application or ApplicationSet, a Flux Kustomization, or a Render. */
export interface Definition {
  readonly manifest: Manifest;
  /** The cluster that holds it, if that can be told from the others. */
  readonly cluster?: string;
  /** The one whose app or generator made it. */
  readonly parent?: Definition;
}

/** What definitions are followed with. */
export interface FollowContext {
  /** `guarded` is `--all`, `every` is `--fleet`, and `chosen` is `--app`. */
  readonly scope: 'guarded' | 'every' | 'chosen';
  readonly repositories: Repositories;
  readonly referenced: ReferencedObjects;
  /** The command line's, which stand in for the objects that a definition reads its own from. */
  readonly variables?: Variables;
}

export type Placement = Omit<AppInput, 'tree' | 'paths'> & Partial<Pick<AppInput, 'paths'>>;

/** `why` goes on from "NAME is not checked:". */
export function notFollowed(why: string, remedy: string, cause: GapCause): Problem {
  return { rule: 'fleet.not-followed', message: why, remedy, cause };
}

/** Makes the entries of one definition. */
export class DefinedApp {
  readonly #definition: Definition;
  readonly #placement: Placement;
  readonly #context: FollowContext;

  constructor(definition: Definition, placement: Placement, context: FollowContext) {
    this.#definition = definition;
    this.#placement = placement;
    this.#context = context;
  }

  /** The line is left out, because a URL in it may carry a token. */
  finding(problem: Problem, at: Parameters<Manifest['locate']>[0]): Finding {
    const isClause = problem.rule === 'fleet.not-followed';
    const message = isClause ? `${this.#placement.name} is not checked: ${problem.message}.` : problem.message;
    return { ...problem, message, source: withoutExcerpt(sourceOf(this.#definition.manifest, at)) };
  }

  /** An info under `--fleet`, which checks the app all the same. `how` goes on from "NAME bypasses presync:". */
  bypass(how: string, place: Finding['source']): Finding {
    const { scope } = this.#context;
    return {
      rule: 'fleet.bypass',
      message: `${this.#placement.name} bypasses presync, so nothing checks it before a sync: ${how}.`,
      remedy: `Move it behind presync with "plugin migrate", or waive this rule for the app.${scope === 'guarded' ? ' --fleet checks it as it is.' : ''}`,
      source: place && withoutExcerpt(place),
      ...(scope === 'every' && { circumstance: '--fleet' }),
    };
  }

  member(app: Pick<AppInput, 'tree' | 'paths'> & Partial<AppInput>): Member {
    const { manifest } = this.#definition;
    const { scope, repositories } = this.#context;
    const definedIn = sourceOf(manifest).file;
    const input = { ...this.#placement, ...app, ...(scope !== 'chosen' && { inFleet: true as const }) };
    // Only presync looks for policy beside an app's files. For any other app it is that of this repository.
    const { own } = repositories;
    const shown = app.helm?.chart ? '..' : app.tree.display(app.paths[0] ?? '..');
    const near = [shown, posix.dirname(definedIn)].find((it) => !leavesRoot(it) && own.entry(it).type !== 'missing');
    const policyNear = input.unguarded || input.unfollowed ? { tree: own, paths: [near ?? '.'] } : undefined;
    return {
      id: `${identityOf(manifest.value)}@${input.server ?? ''}`,
      definedIn,
      definition: this.#definition,
      input: { ...input, policyNear },
    };
  }

  omission(findings: readonly Finding[], more: Partial<AppInput> = {}): Omission {
    const { own: tree } = this.#context.repositories;
    return this.member({ tree, paths: this.#placement.paths ?? [], ...more, findings, unfollowed: true });
  }
}
