import { alignColumns } from './table.ts';

/** One line of the table of usage against quotas. Amounts are Kubernetes quantities. */
export interface UsageRow {
  /** The name of the object that sets the limit. */
  readonly quota: string;
  readonly kind: 'Quota' | 'ResourceQuota' | 'ClusterPersona';
  readonly scope: 'app' | 'namespace' | 'team' | 'domain';
  readonly cluster?: string;
  /** Set for the scope of the same name. */
  readonly namespace?: string;
  readonly app?: string;
  /** A key of `hard`, or `workloads`; either after `pending.` for a pending limit. */
  readonly resource: string;
  /** By what is not in this render. */
  readonly used: string;
  /** By this render, in steady state. */
  readonly requested: string;
  readonly total: string;
  /** The total with this render's autoscalers at their maximum, during a rollout. */
  readonly peak: string;
  readonly limit: string;
  readonly exceeded: boolean;
  /** False when facts are missing, so that the amounts may be too low. */
  readonly complete: boolean;
}

const HEADINGS = ['QUOTA', 'FOR', 'RESOURCE', 'USED', 'REQUESTED', 'TOTAL', 'PEAK', 'LIMIT', ''];
const TEXT_COLUMNS = 3;

function cellsOf(row: UsageRow): string[] {
  const subject = [row.scope, row.app ?? row.namespace, row.cluster && `in ${row.cluster}`].filter(Boolean).join(' ');
  const notes = [row.exceeded && 'exceeded', !row.complete && 'at least'].filter(Boolean).join(', ');
  return [
    `${row.kind}/${row.quota}`,
    subject,
    row.resource,
    row.used,
    row.requested,
    row.total,
    row.peak,
    row.limit,
    notes,
  ];
}

/** The table as lines of plain text. */
export function formatUsage(rows: readonly UsageRow[]): string[] {
  return alignColumns(
    [HEADINGS, ...rows.map(cellsOf)],
    (column) => column >= TEXT_COLUMNS && column < HEADINGS.length - 1,
  );
}
