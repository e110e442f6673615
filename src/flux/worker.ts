import { appFromRender } from '../app/flux/render.ts';
import type { AppInput } from '../app/input.ts';
import { localCommand } from '../app/local-command.ts';
import { folderFiles } from '../emit/folder.ts';
import { packTarball } from '../emit/tarball.ts';
import { run } from '../pipeline.ts';
import { loadPlatformPolicy } from '../policy/platform.ts';
import { ruleRecord } from '../report/catalogue/index.ts';
import { messageOf, PolicyError, UsageError } from '../report/errors.ts';
import type { GradedFinding } from '../report/finding.ts';
import { formatBrief } from '../report/formats/brief.ts';
import { gradeByDefault } from '../report/grade.ts';
import { type Report, summarise } from '../report/report.ts';
import { Redaction } from '../source/redaction.ts';
import { secretsOf } from '../source/substitution/secrets.ts';
import { folderTree } from '../source/tree.ts';
import type { Job, JobResult, Refused } from './job.ts';

// The message also goes to chat services and to commit statuses.
const REPORT_BYTES = 4096;

function brief(summary: string, findings: readonly GradedFinding[], ending?: string): string {
  return formatBrief({ summary, findings, ending, maxBytes: REPORT_BYTES }).trimEnd();
}

/** Variables are left out: some may be secret, and the rest are often a whole cluster's settings. */
function howToReproduce(job: Job, { variables, ...app }: AppInput, report: Report): string {
  const { source, url = 'the platform policy' } = report.policy;
  const policy = source === 'platform' ? `, with PRESYNC_POLICY set to a copy of ${url}` : '';
  const adding = variables ? ", adding the Render's variables with --var" : '';
  const command = localCommand(app, job, report);
  return `To reproduce, run this in the source's root${policy}${adding}: ${command}`;
}

function mayPassLater({ state }: Job, { severity, rule, transient }: GradedFinding): boolean {
  const { needs } = ruleRecord(rule);
  return severity === 'error' && (needs === 'clock' || (Boolean(state?.live) && (transient || needs === 'state')));
}

function refusalFor(job: Job, error: unknown): Refused {
  if (error instanceof PolicyError) {
    return { reason: 'InvalidPolicy', message: brief(error.message, gradeByDefault(error.findings)) };
  }
  // The pipeline masks its findings, but not its exceptions.
  return { reason: 'RenderFailed', message: new Redaction(secretsOf(job.app.variables)).apply(messageOf(error)) };
}

export async function runJob(job: Job): Promise<JobResult> {
  try {
    const app = { ...appFromRender(job.render, folderTree(job.root)), ...job.app };
    const { report, objects, yaml } = await run({ ...job, policy: loadPlatformPolicy(job.policy), apps: [app] });
    const { findings } = report;
    if (!report.ok) {
      const message = brief(`${summarise(report)}.`, findings, howToReproduce(job, app, report));
      return { reason: 'Rejected', message, provisional: findings.some((finding) => mayPassLater(job, finding)) };
    }
    const warned = findings.some(({ severity }) => severity === 'warning');
    const warnings = warned ? brief(`${summarise(report)}.`, findings) : undefined;
    return { tarball: packTarball(folderFiles(yaml)), objects: objects.length, warnings };
  } catch (error) {
    return refusalFor(job, error);
  }
}

/** Answers the pool's jobs, one at a time, until the controller goes. */
export function serveJobs(): void {
  if (!process.send) throw new UsageError('Only "plugin flux serve" can start a worker.');
  process.on('disconnect', () => process.exit());
  process.on('message', async (job: Job) => {
    const result = await runJob(job);
    if (process.connected) process.send?.(result);
  });
}
