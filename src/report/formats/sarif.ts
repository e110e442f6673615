import { createHash } from 'node:crypto';
import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { JsonObject } from '../../kube/json.ts';
import { describeRef } from '../../kube/object.ts';
import { ruleRecord } from '../catalogue/index.ts';
import type { GradedFinding, NotChecked, SourceLocation } from '../finding.ts';
import type { FleetReport } from '../fleet-report.ts';
import { describeNotChecked, sentencesOf } from './sentences.ts';

const LEVELS = { error: 'error', warning: 'warning', info: 'note', ignore: 'none' } as const;

/** Even in plain text, SARIF reads `[text](target)` as a link. */
function messageOf(text: string): JsonObject {
  return { text: text.includes('](') ? text.replace(/[\\[\]]/g, '\\$&') : text };
}

function locationOf({ file, line, column }: SourceLocation): JsonObject {
  const encoded = (): string =>
    file
      .replace(/\p{Cs}/gu, '\ufffd')
      .split('/')
      .map(encodeURIComponent)
      .join('/');
  const artifactLocation = { uri: isAbsolute(file) ? pathToFileURL(file).href : encoded() };
  const region = { startLine: line ?? 1, startColumn: column };
  return { physicalLocation: { artifactLocation, region } };
}

function descriptorOf(id: string): JsonObject {
  const { reason, remedy, severity } = ruleRecord(id);
  return {
    id,
    shortDescription: { text: id },
    fullDescription: { text: reason },
    help: { text: `${reason} ${remedy}` },
    defaultConfiguration: { level: LEVELS[severity] },
  };
}

/** Holds no line number, so that an alert survives edits above it. */
function fingerprintOf({ rule, app, object, field, source, message }: GradedFinding): string {
  const identity = [rule, app, source?.file, object ? describeRef(object) : message, field];
  return createHash('sha256').update(JSON.stringify(identity)).digest('hex');
}

function resultOf(finding: GradedFinding, ruleIndex: number | undefined, place: SourceLocation): JsonObject {
  const { rule, severity, related, app, object, field } = finding;
  return {
    ruleId: rule,
    ruleIndex,
    level: LEVELS[severity],
    message: messageOf(sentencesOf(finding).join('\n')),
    locations: [locationOf(place)],
    relatedLocations: related && [locationOf(related)],
    partialFingerprints: { 'presync/v1': fingerprintOf(finding) },
    properties: { app, object: object && { ...object }, field },
  };
}

function notificationOf(entry: NotChecked): JsonObject {
  const message = messageOf(`${entry.rule} was not checked. ${describeNotChecked(entry)}`);
  return { level: 'note', message, associatedRule: { id: entry.rule } };
}

/** GitHub ignores `suppressions`, and would open an alert for it as a result. */
function acceptedNotification(finding: GradedFinding): JsonObject {
  const { rule, source } = finding;
  const message = messageOf(sentencesOf(finding).join('\n'));
  return { level: 'note', message, associatedRule: { id: rule }, locations: source && [locationOf(source)] };
}

/** SARIF 2.1.0, for code scanning. */
export function formatSarif({ findings, notChecked, tool, policy, apps }: FleetReport): string {
  const isAccepted = ({ waiver, baseline }: GradedFinding): boolean => Boolean(waiver ?? baseline);
  const notifications = [...notChecked.map(notificationOf), ...findings.filter(isAccepted).map(acceptedNotification)];
  const folders = new Map(apps.map(({ name, paths }) => [name, paths.find((path) => path !== '-')]));
  // GitHub refuses the whole file if one result has no location.
  const placeOf = ({ source, related, app = apps[0]?.name ?? '' }: GradedFinding): SourceLocation =>
    source ?? related ?? { file: folders.get(app) ?? '.' };
  const rules = [...new Set([...findings, ...notChecked].map(({ rule }) => rule))].sort();
  const indexes = new Map(rules.map((rule, index) => [rule, index]));
  const run = {
    tool: { driver: { name: 'presync', version: tool, rules: rules.map(descriptorOf) } },
    invocations: [{ executionSuccessful: true, toolExecutionNotifications: notifications }],
    columnKind: 'utf16CodeUnits',
    results: findings.filter((it) => !isAccepted(it)).map((it) => resultOf(it, indexes.get(it.rule), placeOf(it))),
    properties: { policy },
  };
  const log = { $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] };
  return `${JSON.stringify(log, null, 2)}\n`;
}
