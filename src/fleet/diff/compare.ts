import { describeRef } from '../../kube/object.ts';
import { append } from '../../rules/collections.ts';
import { variableMask } from '../../source/substitution/secrets.ts';
import type { EmittedApp } from '../../stages/emit.ts';
import type { FleetEvaluation } from '../judge.ts';
import { isUnread } from '../member.ts';
import type { AppChange, Comparison } from './comparison.ts';
import { compareFindings } from './findings.ts';
import { compareObjects } from './objects.ts';
import { type Key, pair } from './pair.ts';

/** What a host syncs and prunes as one: an object that moves between an Application's sources stays. */
interface Unit {
  readonly id: string;
  readonly definedIn?: string;
  readonly name: string;
  readonly parts: EmittedApp[];
}

interface Side {
  readonly units: readonly Unit[];
  /** By id, how many apps are defined, but were left out. */
  readonly omitted: ReadonlyMap<string | undefined, number>;
  /** A file of definitions is broken, so any app that seems absent may be in it. */
  readonly hasUnreadDefinitions: boolean;
}

/** What one side has of an app. */
interface View {
  readonly unit?: Unit;
  readonly omitted: number;
  readonly hasUnreadDefinitions: boolean;
}

interface Match {
  readonly name: string;
  readonly before: View;
  readonly after: View;
}

/** A Kustomization keeps its objects when a Render takes over its build. `migrate` may add to the Render's name. */
function acrossMigration({ id, parts }: Unit): (string | undefined)[] {
  const input = parts[0]?.app.input;
  return input?.host?.name === 'flux' ? [input.server, input.project, input.name.replace(/-presync$/, '')] : [id];
}

const KEYS: readonly Key<Unit>[] = [({ id, definedIn }) => [id, definedIn], ({ id }) => [id], acrossMigration];

function sideOf({ fleet, apps }: FleetEvaluation): Side {
  const units = new Map<string, Unit>();
  for (const [index, app] of apps.entries()) {
    const { id = '', definedIn } = fleet.members[index] ?? {};
    const key = JSON.stringify([id, definedIn]);
    const unit = units.get(key) ?? { id, definedIn, name: app.app.name, parts: [] };
    unit.parts.push(app);
    units.set(key, unit);
  }
  const omitted = new Map<string | undefined, number>();
  for (const { id } of fleet.omissions) omitted.set(id, (omitted.get(id) ?? 0) + 1);
  const hasUnreadDefinitions = fleet.omissions.some(isUnread);
  return { units: [...units.values()], omitted, hasUnreadDefinitions };
}

function matchesOf(base: Side, head: Side): Match[] {
  const match = ({ id, name }: Unit, before?: Unit, after?: Unit): Match => {
    const view = (side: Side, unit?: Unit): View => ({ ...side, unit, omitted: side.omitted.get(id) ?? 0 });
    return { name, before: view(base, before), after: view(head, after) };
  };
  const pairs = pair(base.units, head.units, KEYS);
  const kept = new Set(pairs.values());
  return [
    ...head.units.map((unit) => match(unit, pairs.get(unit), unit)),
    ...base.units.filter((unit) => !kept.has(unit)).map((unit) => match(unit, unit)),
  ];
}

/** Why a side does not tell what the app's objects are. A source that both sides leave out hides no change. */
function blindnessOf({ unit, omitted, hasUnreadDefinitions }: View, other: View): string | undefined {
  const broken = unit?.parts.find(({ app }) => !app.whole)?.app;
  if (broken)
    return broken.findings.some(({ rule }) => rule === 'fleet.not-followed') ? 'cannot be followed' : 'does not render';
  const hasLostSource = unit ? other.unit && omitted > other.omitted : omitted > 0;
  if (hasLostSource) return 'bypasses presync or cannot be followed';
  return !unit && hasUnreadDefinitions ? 'may be defined in a file that cannot be read' : undefined;
}

function immutableFields(parts: readonly EmittedApp[]): Map<string, string[]> {
  const fields = new Map<string, string[]>();
  for (const { rule, object, field } of parts.flatMap(({ findings }) => findings)) {
    if (rule === 'output.immutable' && object && field) append(fields, describeRef(object), field);
  }
  return fields;
}

function compareApp({ name, before, after }: Match): AppChange {
  const [now, then] = [blindnessOf(after, before), blindnessOf(before, after)];
  if (now || then)
    return { name, change: 'unknown', reason: now ? `it ${now}` : `at the base, it ${then}`, objects: [] };

  const [was, is] = [before.unit?.parts ?? [], after.unit?.parts ?? []];
  const mask = variableMask([...was, ...is].map(({ app }) => app.input));
  const isSame = was.length === is.length && was.every(({ yaml }, index) => yaml === is[index]?.yaml);
  const host = (is[0] ?? was[0])?.app.host;
  // To the host, an object that becomes local-config or a test has left the output.
  const current = is.flatMap((part) => part.objects).filter((object) => !host?.ignores(object));
  const old = was.flatMap((part) => part.objects).filter((object) => !host?.ignores(object));
  const objects = isSame ? [] : compareObjects(old, current, { app: name, host, mask, immutable: immutableFields(is) });
  if (!before.unit) return { name, change: 'added', objects };
  return { name, change: after.unit ? 'changed' : 'removed', objects };
}

export function compare(before: FleetEvaluation, after: FleetEvaluation, revision: string | undefined): Comparison {
  const matches = matchesOf(sideOf(before), sideOf(after));
  const unjudged = matches.flatMap((it) =>
    it.before.unit && blindnessOf(it.after, it.before) ? it.before.unit.name : [],
  );
  const earlier = before.report.findings.filter(({ rule }) => rule !== 'fleet.empty');
  const { ok, tool, policy, findings } = after.report;
  return {
    version: 1,
    ok,
    tool,
    policy,
    base: { revision, policy: before.report.policy, ok: before.report.ok },
    appsCompared: matches.length,
    apps: matches.map(compareApp).filter((it) => it.change !== 'changed' || it.objects.length > 0),
    findings: compareFindings(earlier, findings, new Set(unjudged)),
  };
}
