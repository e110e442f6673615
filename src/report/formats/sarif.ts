import { createHash } from 'node:crypto';
import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { JsonObject } from '../../kube/json.ts';
import { describeRef } from '../../kube/object.ts';
import { ruleRecord } from '../catalogue/index.ts';
import type { GradedFinding, NotChecked, SourceLocation } from '../finding.ts';
import type { Report } from '../report.ts';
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
  const region = line === undefined ? undefined : { startLine: line, startColumn: column };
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

function resultOf(finding: GradedFinding, ruleIndex: number | undefined): JsonObject {
  const { rule, severity, source, related, waiver, app, object, field } = finding;
  return {
    ruleId: rule,
    ruleIndex,
    level: LEVELS[severity],
    message: messageOf(sentencesOf(finding).join('\n')),
    locations: source ? [locationOf(source)] : [],
    relatedLocations: related && [locationOf(related)],
    partialFingerprints: { 'presync/v1': fingerprintOf(finding) },
    suppressions: (waiver ?? finding.baseline) && [
      { kind: 'external', status: 'accepted', justification: waiver?.reason },
    ],
    properties: { app, object: object && { ...object }, field },
  };
}

function notificationOf(entry: NotChecked): JsonObject {
  const message = messageOf(`${entry.rule} was not checked. ${describeNotChecked(entry)}`);
  return { level: 'note', message, associatedRule: { id: entry.rule } };
}

/** SARIF 2.1.0, for code scanning. */
export function formatSarif({ findings, notChecked, tool, policy }: Report): string {
  const rules = [...new Set([...findings, ...notChecked].map(({ rule }) => rule))].sort();
  const indexes = new Map(rules.map((rule, index) => [rule, index]));
  const run = {
    tool: { driver: { name: 'presync', version: tool, rules: rules.map(descriptorOf) } },
    invocations: [{ executionSuccessful: true, toolExecutionNotifications: notChecked.map(notificationOf) }],
    columnKind: 'utf16CodeUnits',
    results: findings.map((finding) => resultOf(finding, indexes.get(finding.rule))),
    properties: { policy },
  };
  const log = { $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] };
  return `${JSON.stringify(log, null, 2)}\n`;
}
