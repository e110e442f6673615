import type { Path } from '../kube/json.ts';
import type { KubeObject } from '../kube/object.ts';
import { UsageError } from '../report/errors.ts';
import type { Severity } from '../report/finding.ts';
import type { UsageRow } from '../report/usage.ts';
import { findingAt } from '../source/resource.ts';
import type { Extent, State } from '../state/world.ts';
import type { AppRule } from './rule.ts';

export interface RuleContext {
  readonly app: {
    readonly name: string;
    readonly namespace: string;
    readonly project?: string;
    readonly cluster?: string;
  };
  /** The app's objects, expanded. */
  readonly objects: readonly KubeObject[];
  readonly state: State;
  /** Usage against each quota, as in the report. */
  readonly usage: readonly UsageRow[];
  readonly now: Date;
}

export interface Violation {
  readonly message: string;
  readonly remedy: string;
  /** One of `objects`. With `path`, it places the finding at the line that set that field. */
  readonly object?: KubeObject;
  readonly path?: Path;
}

/** A rule written in code. Policy can change its severity or waive it like any other. */
export interface ExtraRule {
  /** Its findings have the id `custom.<name>`. */
  readonly name: string;
  /** Default: `error`. */
  readonly severity?: Severity;
  /** What it asks of `state`, so that a live read lists it. */
  readonly reads?: readonly Extent[];
  /** Gives `{ notChecked: reason }` where it lacks the facts for a verdict. */
  readonly check: (context: RuleContext) => Iterable<Violation | { readonly notChecked: string }>;
}

const BINDING_ACTIONS: Readonly<Record<Severity, string>> = { error: 'Deny', warning: 'Warn', info: 'Audit' };

export function asRule({ name, severity = 'error', reads = [], check }: ExtraRule): AppRule {
  if (!/^[a-z0-9][a-z0-9.-]*$/.test(name))
    throw new UsageError(`A rule cannot be named "${name}": use lower-case letters, digits, "-" and ".".`);
  const rule = `custom.${name}` as const;
  return {
    scope: 'app',
    ids: [rule],
    reads: () => reads,
    *check({ name: appName, namespace, project, cluster, resources }, { state, usage, now }) {
      const byObject = new Map(resources.map((resource) => [resource.object, resource]));
      const app = { name: appName, namespace, project, cluster };
      for (const outcome of check({ app, objects: [...byObject.keys()], state, usage, now: new Date(now) })) {
        if ('notChecked' in outcome) {
          yield { rule, reason: outcome.notChecked };
          continue;
        }
        const { message, remedy, object, path = [] } = outcome;
        const problem = { rule, message, remedy, circumstance: BINDING_ACTIONS[severity], volatile: true } as const;
        const resource = object && byObject.get(object);
        yield resource ? findingAt(resource, path, problem) : problem;
      }
    },
  };
}
