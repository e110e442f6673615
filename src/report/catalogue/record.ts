import type { Severity } from '../finding.ts';

/** What users are told about a rule. `plugin rules`, `plugin explain` and docs/rules.md all come from these. */
export interface RuleRecord {
  /** `custom.*` stands for every id in that family. */
  readonly id: string;
  readonly severity: Severity | 'ignore';
  /** Other default severities, by the `circumstance` that a finding names. */
  readonly circumstances?: Readonly<Record<string, Severity>>;
  /**
   * The output would be incomplete or wrong, so no mode, severity or waiver lowers it.
   * `unless-named` admits a waiver that names both this rule and the object.
   */
  readonly fixed?: true | 'unless-named';
  /** Such a rule can change the verdict but never the output, so it stays out of the warnings annotation. */
  readonly needs?: 'state' | 'clock';
  /** It finds that an object is missing there, so it is not checked where a chart was not seen. */
  readonly absentFrom?: 'namespace' | 'cluster';
  /** What it finds, and why that matters. */
  readonly reason: string;
  readonly remedy: string;
}
