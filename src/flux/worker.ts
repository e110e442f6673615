import { appFromRender } from '../app/flux/render.ts';
import type { AppInput } from '../app/input.ts';
import { localCommand } from '../app/local-command.ts';
import { folderFiles } from '../emit/folder.ts';
import { packTarball } from '../emit/tarball.ts';
import { run } from '../pipeline.ts';
import { ruleRecord } from '../report/catalogue/index.ts';
import { messageOf, PolicyError } from '../report/errors.ts';
import type { GradedFinding } from '../report/finding.ts';
import { formatBrief } from '../report/formats/brief.ts';
import { gradeByDefault } from '../report/grade.ts';
import { type Report, summarise } from '../report/report.ts';
import { answerJobs } from '../service/answer-jobs.ts';
import { keepPolicy } from '../service/kept-policy.ts';
import { tallyOf } from '../service/tally.ts';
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

/** Unknown is not a pass, so a success names the rules that lacked their facts. */
function remarksOn(report: Report): string | undefined {
  const reasons = new Map(report.notChecked.map(({ rule, reason }) => [rule, reason]));
  if (reasons.size === 0 && !report.findings.some(({ severity }) => severity === 'warning')) return undefined;
  // The names come first, since the reasons may be cut short.
  const unchecked = `Not checked: ${[...reasons.keys()].join(', ')}. ${[...new Set(reasons.values())].join(' ')}`;
  return brief(`${summarise(report)}.`, report.findings, reasons.size > 0 ? unchecked : undefined);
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

export async function runJob(job: Job, loadPolicy = keepPolicy()): Promise<JobResult> {
  try {
    const app = { ...appFromRender(job.render, folderTree(job.root)), ...job.app };
    const { report, objects, yaml } = await run({ ...job, policy: loadPolicy(job.policy), apps: [app] });
    const { findings } = report;
    const tally = tallyOf(report);
    if (!report.ok) {
      const message = brief(`${summarise(report)}.`, findings, howToReproduce(job, app, report));
      return {
        reason: 'Rejected',
        message,
        tally,
        provisional: findings.some((finding) => mayPassLater(job, finding)),
      };
    }
    return { tarball: packTarball(folderFiles(yaml)), objects: objects.length, remarks: remarksOn(report), tally };
  } catch (error) {
    return refusalFor(job, error);
  }
}

export function serveJobs(): void {
  const loadPolicy = keepPolicy();
  answerJobs((job: Job) => runJob(job, loadPolicy));
}
