import { appFromRender } from '../app/flux/render.ts';
import type { Surroundings } from '../app/flux/surroundings.ts';
import type { AppInput } from '../app/input.ts';
import { localCommand } from '../app/local-command.ts';
import { folderFiles } from '../emit/folder.ts';
import { packTarball } from '../emit/tarball.ts';
import { type KubeObject, nameOf } from '../kube/object.ts';
import { type Evaluation, evaluate } from '../pipeline.ts';
import { ruleRecord } from '../report/catalogue/index.ts';
import { messageOf, PolicyError } from '../report/errors.ts';
import type { GradedFinding } from '../report/finding.ts';
import { formatBrief } from '../report/formats/brief.ts';
import { gradeByDefault } from '../report/grade.ts';
import { type Report, summarise } from '../report/report.ts';
import { answerJobs } from '../service/answer-jobs.ts';
import { keepPolicy, type PolicyLoader } from '../service/kept-policy.ts';
import { tallyOf } from '../service/tally.ts';
import { Redaction } from '../source/redaction.ts';
import { secretsOf } from '../source/substitution/secrets.ts';
import { folderTree } from '../source/tree.ts';
import { Failure } from './failure.ts';
import type { Job, JobResult, Refused, Rendered } from './job.ts';
import { isEncryptedSecret, SEALED_FOLDER, sealedFiles } from './sealed.ts';
import { ClusterSurroundings } from './surroundings.ts';

// The message also goes to chat services and to commit statuses.
const REPORT_BYTES = 4096;

function brief(summary: string, findings: readonly GradedFinding[], ending?: string): string {
  return formatBrief({ summary, findings, ending, maxBytes: REPORT_BYTES }).trimEnd();
}

/** Variables are left out: some may be secret, and the rest are often a whole cluster's settings. */
function howToReproduce(job: Job, { variables, ...app }: AppInput, evaluation: Evaluation): string {
  const { source, url = 'the platform policy' } = evaluation.report.policy;
  const policy = source === 'platform' ? `, with PRESYNC_POLICY set to a copy of ${url}` : '';
  const adding = variables ? ", adding the Render's variables with --var" : '';
  // The Kustomization's findings are about nothing that the command reads.
  const command = localCommand({ ...app, findings: [] }, job, evaluation);
  return `To reproduce, run this in the source's root${policy}${adding}: ${command}`;
}

/** Unknown is not a pass, so a success names the rules that lacked their facts. */
function notCheckedIn({ notChecked }: Report): string[] {
  if (notChecked.length === 0) return [];
  const rules = new Set(notChecked.map(({ rule }) => rule));
  // The names come first, since the reasons may be cut short.
  return [`Not checked: ${[...rules].join(', ')}.`, ...new Set(notChecked.map(({ reason }) => reason))];
}

/** Nothing tells whether ciphertext holds a placeholder, and Flux would write one over the live value. */
function unfilledIn(secret: KubeObject | undefined, job: Job): string[] {
  if (!secret || !job.app.variables || job.wantsSealed) return [];
  return [
    `Variables inside encrypted Secrets, such as ${nameOf(secret)}, are not filled in. If they have any, keep postBuild on the Kustomization too, and set its path to ./${SEALED_FOLDER}.`,
  ];
}

function rendered(job: Job, { report, apps }: Evaluation): Rendered {
  const objects = apps.flatMap((app) => app.objects);
  const secret = objects.find(isEncryptedSecret);
  const files = [
    ...folderFiles(apps.map(({ yaml }) => yaml).join('')),
    ...(secret || job.wantsSealed ? sealedFiles(objects) : []),
  ];
  const ending = [...unfilledIn(secret, job), ...notCheckedIn(report)].join(' ');
  const isRemarkable = ending !== '' || report.findings.some(({ severity }) => severity === 'warning');
  const remarks = isRemarkable ? brief(`${summarise(report)}.`, report.findings, ending) : undefined;
  return { tarball: packTarball(new Map(files)), objects: objects.length, remarks, tally: tallyOf(report) };
}

function mayPassLater({ state }: Job, { severity, rule, transient }: GradedFinding): boolean {
  const { needs } = ruleRecord(rule);
  return (
    severity === 'error' &&
    (needs === 'clock' || rule === 'output.unknown-kind' || (Boolean(state?.live) && (transient || needs === 'state')))
  );
}

function refusalFor(job: Job, error: unknown): Refused {
  if (error instanceof PolicyError) {
    return { reason: 'InvalidPolicy', message: brief(error.message, gradeByDefault(error.findings)) };
  }
  // The pipeline masks its findings, but not its exceptions.
  const message = new Redaction(secretsOf(job.app.variables)).apply(messageOf(error));
  return { reason: error instanceof Failure ? error.reason : 'RenderFailed', message };
}

async function judgeJob(job: Job, surroundings: Surroundings, loadPolicy: PolicyLoader): Promise<Rendered | Refused> {
  const app = { ...appFromRender(job.render, folderTree(job.root)), ...job.app, surroundings };
  const evaluation = await evaluate({ ...job, policy: loadPolicy(job.policy), apps: [app], skipsInfos: true });
  const { report } = evaluation;
  if (report.ok) return rendered(job, evaluation);
  return {
    reason: 'Rejected',
    message: brief(`${summarise(report)}.`, report.findings, howToReproduce(job, app, evaluation)),
    tally: tallyOf(report),
    provisional: report.findings.some((finding) => mayPassLater(job, finding)),
  };
}

export async function runJob(job: Job, loadPolicy = keepPolicy()): Promise<JobResult> {
  const surroundings = new ClusterSurroundings(job);
  const result = await judgeJob(job, surroundings, loadPolicy).catch((error: unknown) => refusalFor(job, error));
  await surroundings.close();
  return { ...result, observations: surroundings.observations };
}

export function serveJobs(): void {
  const loadPolicy = keepPolicy();
  answerJobs((job: Job) => runJob(job, loadPolicy));
}
