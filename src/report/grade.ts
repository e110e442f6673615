import { once } from '../api/kind.ts';
import { matchesGlob } from '../kube/glob.ts';
import { groupKindOf, identityKey, type KubeObject, refOf } from '../kube/object.ts';
import { type BaselineEntry, BaselineMatcher, type LocatedBaseline, outgrownRemark } from './baseline.ts';
import { type RuleId, ruleRecord } from './catalogue/index.ts';
import type { RuleRecord } from './catalogue/record.ts';
import type { Finding, Fingerprint, GradedFinding, NotChecked, Severity } from './finding.ts';
import { fingerprintOf, objectKey, publishable } from './fingerprint.ts';
import { endsSoon, expiringWaiver, hasExpired, type LocatedWaiver, type Waivers } from './waiver.ts';

export type Level = Severity | 'ignore';
export type Levels = Readonly<Record<string, Level>>;

/** What policy says about findings in one namespace. */
export interface Grading {
  readonly mode: 'enforce' | 'advisory';
  /** The governing policy's severities. */
  readonly levels: Levels;
  /** Those of layers that can only raise a severity. */
  readonly raised: readonly Levels[];
  readonly waivers: readonly Waivers[];
  readonly require: readonly string[];
}

export interface GradingContext {
  readonly app: string;
  /** Stands in for the namespace of a finding whose object has none. */
  readonly namespace: string;
  readonly now: number;
  readonly gradingFor: (namespace: string) => Grading;
  readonly baselinesFor: (namespace: string) => readonly LocatedBaseline[];
  /** The app's objects and their short sources, by `identityOf`. */
  readonly objects: () => ReadonlyMap<string, KubeObject>;
  /** Asks for fingerprints, and hides the secret variables in them. */
  readonly mask?: (text: string) => string;
}

export interface Grades {
  readonly findings: readonly GradedFinding[];
  readonly notChecked: readonly NotChecked[];
  /** The warnings that neither state nor the clock can change, which may therefore reach the output. */
  readonly stableWarnings: readonly Finding[];
  /** Every waiver that matches a finding, expired or not. */
  readonly matchedWaivers: ReadonlySet<LocatedWaiver>;
  readonly matchedEntries: ReadonlySet<BaselineEntry>;
}

const RANK: Readonly<Record<Level, number>> = { ignore: 0, info: 1, warning: 2, error: 3 };

export function isLower(level: Level, than: Level): boolean {
  return RANK[level] < RANK[than];
}

/** An exact id beats a glob, and a longer glob beats a shorter one. */
function configuredLevel(levels: Levels, rule: string): Level | undefined {
  if (Object.hasOwn(levels, rule)) return levels[rule];
  const globs = Object.keys(levels).filter((pattern) => matchesGlob(pattern, rule));
  const longest = globs.sort((a, b) => b.length - a.length)[0];
  return longest === undefined ? undefined : levels[longest];
}

/** The severity before mode and waivers. */
export function levelOf(finding: { rule: string; circumstance?: string }, grading: Grading): Level {
  const record = ruleRecord(finding.rule);
  if (record.fixed) return 'error';
  const byDefault = record.circumstances?.[finding.circumstance ?? ''] ?? record.severity;
  let level = configuredLevel(grading.levels, finding.rule) ?? byDefault;
  for (const levels of grading.raised) {
    const wanted = configuredLevel(levels, finding.rule);
    if (wanted && isLower(level, wanted)) level = wanted;
  }
  return level;
}

/** Lets a rule that is off by default skip its work. */
export function isEnabled(rule: RuleId, grading: Grading): boolean {
  return levelOf({ rule }, grading) !== 'ignore';
}

function mayWaive(record: RuleRecord, { waiver }: LocatedWaiver, finding: Finding): boolean {
  if (finding.unwaivable) return false;
  if (record.fixed !== 'unless-named') return !record.fixed;
  return waiver.rule === finding.rule && waiver.name !== undefined && waiver.name === finding.object?.name;
}

function graded(finding: Finding, severity: Severity, more: Partial<GradedFinding> = {}): GradedFinding {
  const {
    rule,
    circumstance: _circumstance,
    volatile: _volatile,
    unwaivable: _unwaivable,
    measure: _measure,
    ...rest
  } = finding;
  return { rule, severity, ...rest, ...more };
}

/** For findings about waivers, which no waiver may silence: `rule: "*"` would hide its own reminder. */
export function gradeByPolicy(findings: readonly Finding[], grading: Grading): GradedFinding[] {
  return findings.flatMap((finding) => {
    const level = levelOf(finding, grading);
    if (level === 'ignore') return [];
    return graded(finding, level === 'error' && grading.mode === 'advisory' ? 'warning' : level);
  });
}

/** For findings that no policy has a say in, such as those about a policy itself. */
export function gradeByDefault(findings: readonly Finding[]): GradedFinding[] {
  return gradeByPolicy(findings, { mode: 'enforce', levels: {}, raised: [], waivers: [], require: [] });
}

function requiredButUnchecked({ rule, reason, object }: NotChecked): Finding {
  return {
    rule: 'policy.unchecked',
    message: `Policy requires ${rule}, which could not be checked: ${reason}`,
    remedy: 'Supply the missing facts, usually with --state or --live.',
    object,
  };
}

class Grader {
  readonly findings: GradedFinding[] = [];
  readonly notChecked: NotChecked[] = [];
  readonly stableWarnings: Finding[] = [];
  readonly matchedWaivers = new Set<LocatedWaiver>();
  readonly expiring = new Set<LocatedWaiver>();
  readonly #context: GradingContext;
  readonly #seenUnchecked = new Set<string>();
  readonly #baseline: BaselineMatcher;

  constructor(context: GradingContext) {
    this.#context = context;
    this.#baseline = new BaselineMatcher(
      once(() => [...new Set([...context.objects().values()].map(refOf).map(objectKey))]),
    );
  }

  get matchedEntries(): ReadonlySet<BaselineEntry> {
    return this.#baseline.matched;
  }

  #fingerprint(finding: Finding): Fingerprint {
    const { object } = finding;
    const key = object && identityKey(groupKindOf(object), object.namespace, object.name);
    return fingerprintOf(finding, key ? this.#context.objects().get(key) : undefined, this.#context.app);
  }

  #matchBaselines(finding: Finding, namespace: string): true | string[] {
    const baselines = this.#context.baselinesFor(namespace);
    return baselines.length > 0 ? this.#baseline.match(this.#fingerprint(finding), baselines) : [];
  }

  #push(finding: Finding, severity: Severity, more: Partial<GradedFinding>): void {
    const { mask } = this.#context;
    const fingerprint = mask && publishable(this.#fingerprint(finding), finding, mask);
    this.findings.push(graded(finding, severity, fingerprint ? { ...more, fingerprint } : more));
  }

  add(finding: Finding): void {
    const { app, now, gradingFor } = this.#context;
    const namespace = finding.object?.namespace ?? this.#context.namespace;
    const grading = gradingFor(namespace);
    const level = levelOf(finding, grading);
    if (level === 'ignore') return;

    const record = ruleRecord(finding.rule);
    const subject = { rule: finding.rule, app, namespace, kind: finding.object?.kind, name: finding.object?.name };
    const matched = grading.waivers.flatMap((it) => it.covering(subject)).filter((it) => mayWaive(record, it, finding));
    for (const waiver of matched) this.matchedWaivers.add(waiver);
    const accepted = record.fixed ? [] : this.#matchBaselines(finding, namespace);
    if (accepted === true) {
      this.#push(finding, 'info', { baseline: true });
      return;
    }

    const active = matched.filter(({ waiver }) => !hasExpired(waiver, now));
    const chosen = active.find(({ waiver }) => !endsSoon(waiver, now)) ?? active[0];
    if (chosen) {
      this.#addWaived(finding, chosen);
      return;
    }

    const advisory = level === 'error' && grading.mode === 'advisory' && !record.fixed;
    const ended = matched[0] ? ` Its waiver ended at ${matched[0].waiver.expires}.` : '';
    const message = finding.message + ended + outgrownRemark(accepted);
    this.#push(finding, advisory ? 'warning' : level, { ...(advisory && { advisory }), message });
    // An expired waiver still keeps a warning out of the output, or the clock would change the bytes.
    const isStable = !record.needs && !finding.volatile && matched.length === 0;
    if (isStable && (advisory || level === 'warning')) this.stableWarnings.push(finding);
  }

  #addWaived(finding: Finding, located: LocatedWaiver): void {
    const { owner, reason, expires } = located.waiver;
    this.#push(finding, 'info', { waiver: { owner, reason, expires } });
    if (endsSoon(located.waiver, this.#context.now)) this.expiring.add(located);
  }

  addUnchecked(entry: NotChecked): void {
    const grading = this.#context.gradingFor(entry.namespace ?? entry.object?.namespace ?? this.#context.namespace);
    const required = grading.require.some((pattern) => matchesGlob(pattern, entry.rule));
    const key = JSON.stringify([entry.rule, entry.reason, entry.object]);
    if (this.#seenUnchecked.has(key) || (!required && levelOf(entry, grading) === 'ignore')) return;
    this.#seenUnchecked.add(key);
    this.notChecked.push(entry);
    if (required) this.add(requiredButUnchecked(entry));
  }
}

/** The one place where severities, the mode, waivers and baselines apply. */
export function grade(
  findings: readonly Finding[],
  notChecked: readonly NotChecked[],
  context: GradingContext,
): Grades {
  const grader = new Grader(context);
  for (const finding of findings) grader.add(finding);
  for (const entry of notChecked) grader.addUnchecked(entry);
  const reminders = [...grader.expiring].map(expiringWaiver);
  grader.findings.push(...gradeByPolicy(reminders, context.gradingFor(context.namespace)));
  return grader;
}
