import { printable } from './formats/text.ts';
import type { Report } from './report.ts';
import { counted, listed } from './wording.ts';

const MOST_NAMED = 20;

/** `partial`: something that it implies, such as a HelmRelease's objects, could not be seen. */
export type AppStatus = 'checked' | 'partial' | 'not-followed';

/** Why an app was not seen whole, and what would mend it. */
export const GAP_CAUSES = {
  'remote-chart': { what: 'a chart is not at hand', mend: 'pass --fetch, or --repo URL=DIR' },
  'other-repository': { what: 'files are in another repository', mend: 'pass --repo URL=DIR, or --fetch' },
  plugin: { what: 'another plugin builds it', mend: 'pipe what that plugin prints into "plugin check -"' },
  generator: { what: 'a generator needs a service or a cluster', mend: 'pass its Applications with --apps FILE' },
  variables: { what: 'variables are encrypted or not in Git', mend: 'pass --var NAME=VALUE, or --var-file FILE' },
  values: { what: 'Helm values are encrypted or not in Git', mend: 'pass their objects, in the clear, with --apps' },
  operator: { what: 'an operator renders a chart', mend: 'pipe what it makes into "plugin check -"' },
  nested: { what: "a HelmRelease's chart defines apps", mend: 'pass what it makes with --apps' },
  definition: { what: 'its definition cannot be followed', mend: 'see its finding' },
} as const satisfies Record<string, { readonly what: string; readonly mend: string }>;

export type GapCause = keyof typeof GAP_CAUSES;

export interface CheckedApp {
  readonly name: string;
  /** The destination. */
  readonly namespace: string;
  readonly project?: string;
  readonly cluster?: string;
  readonly paths: readonly string[];
  readonly ok: boolean;
  /** Absent for an app that only the command line defines. */
  readonly host?: 'argocd' | 'flux';
  /** Its host runs presync. */
  readonly guarded: boolean;
  readonly objects: number;
  readonly workloads: number;
  readonly status: AppStatus;
  /** Both are set unless it is `checked`. The reason is a sentence about this app. */
  readonly cause?: GapCause;
  readonly reason?: string;
}

/** What `check` prints. */
export interface FleetReport extends Report {
  readonly apps: readonly CheckedApp[];
}

/** An app's name, with its cluster where the name alone would not tell. */
export function appLabels(apps: readonly CheckedApp[]): (app: CheckedApp) => string {
  const counts = new Map<string, number>();
  for (const { name } of apps) counts.set(name, (counts.get(name) ?? 0) + 1);
  return ({ name, cluster }) => (cluster && counts.get(name) !== 1 ? `${name} in ${cluster}` : name);
}

/** `Checked 12 apps; 2 failed: cart and orders.` Nothing for a single app, of which the verdict says it all. */
export function describeApps({ apps }: FleetReport): string | undefined {
  if (apps.length < 2) return undefined;
  const failed = apps
    .filter(({ ok }) => !ok)
    .map(appLabels(apps))
    .map(printable);
  const more = failed.length > MOST_NAMED ? [`${failed.length - MOST_NAMED} more`] : [];
  const which =
    failed.length > 0 ? `; ${failed.length} failed: ${listed([...failed.slice(0, MOST_NAMED), ...more])}` : '';
  const count = (wanted: AppStatus): number => apps.filter(({ status }) => status === wanted).length;
  const seen = count('not-followed') > 0 ? `${apps.length - count('not-followed')} of ` : '';
  const partly = count('partial') > 0 ? `, ${count('partial')} only in part` : '';
  return `Checked ${seen}${counted(apps.length, 'app')}${partly}${which}.`;
}
