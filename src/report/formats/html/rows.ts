import { describeRef } from '../../../kube/object.ts';
import type { FleetReport } from '../../fleet-report.ts';
import { formatLocation } from '../../report.ts';
import { leniencyOf, printable } from '../text.ts';
import { COLUMNS, type Packed, type Row, STATUSES, type Status } from './browser/data.ts';

export type FindingRow = Row & { readonly status: Status };

/** In the order of `STATUSES`, and otherwise of the report. */
export function rowsOf({ apps, findings }: FleetReport): FindingRow[] {
  const destinations = new Map(apps.map(({ name, namespace }) => [name, namespace]));
  const rows = findings.map((finding): FindingRow => {
    const { rule, message, remedy, object, source, related } = finding;
    const app = finding.app ?? (apps.length === 1 ? apps[0]?.name : undefined) ?? '';
    return {
      ...{ rule, message, remedy, app },
      status: (finding.baseline && 'baseline') ?? (finding.waiver && 'waived') ?? finding.severity,
      namespace: object?.namespace ?? destinations.get(app) ?? '',
      object: object ? describeRef(object) : '',
      note: leniencyOf(finding) ?? '',
      file: source?.file ?? '',
      line: `${source?.line ?? ''}`,
      excerpt: source?.excerpt?.trim().slice(0, 300) ?? '',
      related: related ? formatLocation(related) : '',
    };
  });
  return rows.sort((a, b) => STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status));
}

/** JSON that cannot end the script element that holds it. */
export function pack(rows: readonly Row[]): string {
  const positions = new Map<string, number>();
  const positionOf = (text: string): number => positions.get(text) ?? positions.set(text, positions.size).size - 1;
  const packed = rows.map((row) => COLUMNS.map((name) => positionOf(row[name])));
  const data: Packed = { texts: [...positions.keys()].map(printable), rows: packed };
  return JSON.stringify(data).replaceAll('<', '\\u003c');
}
