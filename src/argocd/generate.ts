import type { Environment } from '../app/argocd/destination.ts';
import { appFromEnvironment } from '../app/argocd/environment.ts';
import { describeError, EXIT, type ExitCode, exitCodeOf, exitCodeOfError } from '../cli/exit.ts';
import { cacheFolderFrom, platformFrom } from '../cli/run-input.ts';
import { evaluate } from '../pipeline.ts';
import { PolicyError } from '../report/errors.ts';
import { formatFindings } from '../report/formats/text.ts';
import { gradeByDefault } from '../report/grade.ts';
import type { PolicyLoader } from '../service/kept-policy.ts';
import { type ReportTally, tallyOf } from '../service/tally.ts';
import { abortReport, failureReport } from './failure.ts';

/** How Argo CD started the plugin's command. */
export interface GenerateRequest {
  readonly cwd: string;
  readonly env: Environment;
}

/** What that command prints and exits with, whether it rendered by itself or asked the resident process. */
export interface GenerateAnswer {
  readonly code: ExitCode;
  readonly stdout: string;
  readonly stderr: string;
  /** Only if a verdict was reached. */
  readonly tally?: ReportTally;
}

/** Half of Argo CD's own, which would kill us without a report. */
const DEADLINE_MS = 30_000;
/** The stages watch the deadline themselves; this is for a wait that does not. */
export const BACKSTOP_MS: number = DEADLINE_MS + 2000;

export function noVerdict(reason: string): GenerateAnswer {
  return { code: EXIT.tool, stdout: '', stderr: abortReport(reason, []) };
}

export function tooLate(): GenerateAnswer {
  return noVerdict(`The render did not finish within ${DEADLINE_MS / 1000} seconds.`);
}

async function render({ cwd, env }: GenerateRequest, loadPolicy: PolicyLoader): Promise<GenerateAnswer> {
  const deadline = Date.now() + DEADLINE_MS;
  const { cluster, policy, state } = platformFrom({}, env);
  const app = { ...appFromEnvironment(cwd, env), cluster };
  const remotes = { cache: cacheFolderFrom(env), downloads: 'policy' } as const;
  const input = { policy: loadPolicy(policy), state, remotes, apps: [app], deadline, skipsInfos: true };
  const evaluation = await evaluate(input);
  const { report, apps } = evaluation;
  const stdout = report.ok ? apps.map(({ yaml }) => yaml).join('') : '';
  // The warnings of a pass reach only the sidecar's log.
  const stderr = report.ok
    ? formatFindings(report.findings.filter(({ severity }) => severity === 'warning'))
    : failureReport(app, input, evaluation);
  return { code: exitCodeOf(report), stdout, stderr, tally: tallyOf(report) };
}

export async function generate(request: GenerateRequest, loadPolicy: PolicyLoader): Promise<GenerateAnswer> {
  try {
    return await render(request, loadPolicy);
  } catch (error) {
    const findings = gradeByDefault(error instanceof PolicyError ? error.findings : []);
    return { code: exitCodeOfError(error), stdout: '', stderr: abortReport(describeError(error), findings) };
  }
}
