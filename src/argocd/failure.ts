import type { AppInput } from '../app/input.ts';
import { localCommand } from '../app/local-command.ts';
import type { Evaluation, RunInput } from '../pipeline.ts';
import type { GradedFinding } from '../report/finding.ts';
import { formatBrief } from '../report/formats/brief.ts';
import { summarise } from '../report/report.ts';

/** The report travels in a gRPC status, whose headers may be capped at 8 KB. */
const MAX_BYTES = 4096;

/** Argo CD shows stderr only on failure, as one paragraph. */
export function failureReport(app: AppInput, input: RunInput, evaluation: Evaluation): string {
  const { report } = evaluation;
  const { source, url } = report.policy;
  const withPolicy =
    source === 'platform' ? `, with PRESYNC_POLICY set to a copy of ${url ?? 'the platform policy'}` : '';
  return formatBrief({
    summary: `presync refused ${app.name}: ${summarise({ ...report, notChecked: [] })}. Nothing was synced.`,
    findings: report.findings,
    ending: `To reproduce, run this in the repository's root${withPolicy}: ${localCommand(app, input, evaluation)}`,
    maxBytes: MAX_BYTES,
  });
}

/** For a render that reached no verdict. */
export function abortReport(reason: string, findings: readonly GradedFinding[]): string {
  return formatBrief({ summary: `presync could not judge this app. ${reason}`, findings, maxBytes: MAX_BYTES });
}
