import manifest from '#package' with { type: 'json' };
import { compareText } from '../kube/json.ts';
import type { GradedFinding, NotChecked, Severity, SourceLocation } from './finding.ts';
import type { PersonaStatus } from './persona-status.ts';
import type { UsageRow } from './usage.ts';
import { counted } from './wording.ts';

export const TOOL_VERSION: string = manifest.version;

/** Which policy governed. */
export interface PolicyIdentity {
  readonly source: 'platform' | 'repo' | 'none';
  readonly digest: string;
  /** `Config.spec.policyUrl`: where a developer gets a copy. */
  readonly url?: string;
}

/** A remote source that the run has read. */
export interface ResolvedSource {
  readonly type: 'chart' | 'git' | 'file';
  readonly url: string;
  /** A chart's. */
  readonly name?: string;
  /** A chart's version, or a branch or tag. */
  readonly version?: string;
  /** Of an archive, a file or an OCI manifest, or `sha1:` and a commit. Unknown for a folder that `--repo` names. */
  readonly digest?: string;
}

export interface Report {
  readonly version: 1;
  /** No finding is an error. */
  readonly ok: boolean;
  readonly tool: string;
  readonly policy: PolicyIdentity;
  readonly findings: readonly GradedFinding[];
  readonly notChecked: readonly NotChecked[];
  readonly personas: readonly PersonaStatus[];
  readonly usage: readonly UsageRow[];
  readonly sources: readonly ResolvedSource[];
}

const SEVERITY_ORDER: Readonly<Record<Severity, number>> = { error: 0, warning: 1, info: 2 };

export function compareLocations(a: SourceLocation | undefined, b: SourceLocation | undefined): number {
  return (
    compareText(a?.file ?? '', b?.file ?? '') || (a?.line ?? 0) - (b?.line ?? 0) || (a?.column ?? 0) - (b?.column ?? 0)
  );
}

/** Errors come first, so that a report that is cut short keeps what blocks the sync. */
function compareFindings(a: GradedFinding, b: GradedFinding): number {
  return (
    SEVERITY_ORDER[a.severity] - SEVERITY_ORDER[b.severity] ||
    compareLocations(a.source, b.source) ||
    compareText(a.rule, b.rule)
  );
}

export function buildReport(parts: Pick<Report, 'policy' | 'findings'> & Partial<Report>): Report {
  return {
    version: 1,
    ok: parts.findings.every(({ severity }) => severity !== 'error'),
    tool: TOOL_VERSION,
    policy: parts.policy,
    findings: parts.findings.toSorted(compareFindings),
    notChecked: parts.notChecked ?? [],
    personas: parts.personas ?? [],
    usage: parts.usage ?? [],
    sources: parts.sources ?? [],
  };
}

/** `app/orders.yaml:9:18`. */
export function formatLocation({ file, line, column }: SourceLocation): string {
  return [file, line, line && column].filter((part) => part !== undefined).join(':');
}

/** `2 errors, 1 warning`. */
export function summarise({ findings, notChecked }: Pick<Report, 'findings' | 'notChecked'>): string {
  const count = (wanted: Severity): number => findings.filter(({ severity }) => severity === wanted).length;
  const unchecked = new Set(notChecked.map(({ rule }) => rule)).size;
  const counts = [counted(count('error'), 'error'), counted(count('warning'), 'warning')];
  return [...counts, ...(unchecked > 0 ? [`${counted(unchecked, 'rule')} not checked`] : [])].join(', ');
}
