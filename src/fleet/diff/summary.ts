import { describeRef } from '../../kube/object.ts';
import type { GradedFinding } from '../../report/finding.ts';
import { summarise } from '../../report/report.ts';
import { counted } from '../../report/wording.ts';
import type { Comparison, ObjectChange } from './comparison.ts';

export interface Section<Item> {
  readonly title: string;
  readonly items: readonly Item[];
}

export interface Notice {
  readonly subject: string;
  /** Follows the subject directly. */
  readonly remark: string;
}

function filled<Item>(sections: readonly Section<Item>[]): Section<Item>[] {
  return sections.filter(({ items }) => items.length > 0);
}

/** What a reviewer must not miss, the most harmful first. */
export function noticesOf({ apps, appsCompared }: Comparison): Section<Notice>[] {
  const about = (remarkOn: (change: ObjectChange) => string | false | undefined): Notice[] =>
    apps.flatMap(({ name, objects }) =>
      objects.flatMap((change) => {
        const remark = remarkOn(change);
        if (typeof remark !== 'string') return [];
        return { subject: describeRef(change.object), remark: (appsCompared > 1 ? ` (app ${name})` : '') + remark };
      }),
    );
  const unknown = apps.flatMap(({ name, reason }) => (reason ? { subject: name, remark: `: ${reason}` } : []));
  return filled([
    {
      title: 'Pruned',
      items: about(({ change, kept }) => change === 'pruned' && (kept ? ': annotated to stay in the cluster' : '')),
    },
    {
      title: 'Immutable fields change, so these must be deleted and made again',
      items: about(({ immutable }) => immutable && `: ${immutable.join(', ')}`),
    },
    { title: 'Will restart', items: about(({ restarts }) => restarts && '') },
    { title: 'Not compared', items: unknown },
  ]);
}

/** What needs attention. Of unchanged findings that is only the errors, which explain a failure. */
export function openFindingsOf({ findings }: Comparison): Section<GradedFinding>[] {
  return filled([
    { title: 'New findings', items: findings.new },
    { title: 'Changed findings', items: findings.changed },
    { title: 'Errors that remain', items: findings.unchanged.filter(({ severity }) => severity === 'error') },
  ]);
}

/** `2 of 40 apps change. Objects: 1 added, 2 changed, 0 pruned. Findings: 1 new, 0 fixed.` */
export function totalsOf({ apps, appsCompared, findings }: Comparison): string {
  const objects = apps.flatMap((app) => app.objects);
  const counts = ['added', 'changed', 'pruned'].map(
    (wanted) => `${objects.filter(({ change }) => change === wanted).length} ${wanted}`,
  );
  const changing = apps.filter(({ change }) => change !== 'unknown').length;
  const unknown = apps.length > changing ? `; ${counted(apps.length - changing, 'app')} not compared` : '';
  return [
    ...(appsCompared > 1 ? [`The output of ${changing} of ${appsCompared} apps changes.`] : []),
    `Objects: ${counts.join(', ')}${unknown}.`,
    `Findings: ${findings.new.length} new, ${findings.fixed.length} fixed.`,
  ].join(' ');
}

/** The errors and warnings of the work tree, old and new. */
export function countsOf({ ok, findings }: Comparison): string {
  const open = [...findings.new, ...findings.changed, ...findings.unchanged];
  const isExcused = ok && open.some(({ severity }) => severity === 'error');
  return `${summarise({ findings: open, notChecked: [] })}${isExcused ? '; no error is new' : ''}`;
}
