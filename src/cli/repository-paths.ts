import { existsSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import type { SourceLocation } from '../report/finding.ts';
import type { FleetReport } from '../report/fleet-report.ts';
import { repositoryOf, STDIN_LABEL } from '../source/root.ts';
import { leavesRoot, treePath } from '../source/tree.ts';

/** A report's paths start at the root, but GitHub looks for them from the top of the repository. */
export function withRepositoryPaths(report: FleetReport, root: string): FleetReport {
  const top = repositoryOf(resolve(root));
  if (top === undefined) return report;
  const moved = (file: string): string => {
    if (file === STDIN_LABEL || isAbsolute(file) || file.includes('://')) return file;
    // Policy and other checkouts are named as they were typed.
    const isTyped = !existsSync(resolve(root, file)) && existsSync(file);
    const path = treePath(top, isTyped ? resolve(file) : resolve(root, file));
    return leavesRoot(path) ? file : path;
  };
  const place = (it: SourceLocation | undefined): SourceLocation | undefined => it && { ...it, file: moved(it.file) };
  return {
    ...report,
    findings: report.findings.map((it) => ({ ...it, source: place(it.source), related: place(it.related) })),
    apps: report.apps.map((app) => ({ ...app, paths: app.paths.map((path) => (path === '-' ? path : moved(path))) })),
  };
}
