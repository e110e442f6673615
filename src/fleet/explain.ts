import { toYaml } from '../emit/serialise.ts';
import { formatPath, isList, isObject, type Json, jsonEquals, type Path, valueAt } from '../kube/json.ts';
import { pluralOf } from '../kube/kinds.ts';
import { compareIdentities, describeObject, groupKindOf, type KubeObject, kindKey, nameOf } from '../kube/object.ts';
import type { RuleRecord } from '../report/catalogue/record.ts';
import { printable } from '../report/formats/text.ts';
import { formatLocation } from '../report/report.ts';
import { sourceOf } from '../source/document.ts';
import type { Origin, Resource } from '../source/resource.ts';
import { variableMask } from '../source/substitution/secrets.ts';
import type { EmittedApp } from '../stages/emit.ts';
import { maskSecret } from './mask.ts';

/** Comments line up, but a long value does not push the others' out. */
const COMMENT_COLUMN = 60;
const LEADING_KEYS = ['apiVersion', 'kind', 'metadata'];

interface Line {
  readonly text: string;
  /** Set on a line that holds a value. */
  readonly path?: Path;
}

/** Spelt as in the output, but always on one line. */
function scalarText(value: Json): string {
  return typeof value === 'string' && value.includes('\n') ? JSON.stringify(value) : toYaml({ v: value }).slice(3, -1);
}

function isLeaf(value: Json): boolean {
  return typeof value !== 'object' || value === null || Object.values(value).every((member) => member === undefined);
}

function linesOf(value: Json, path: Path): Line[] {
  if (isLeaf(value)) return [{ text: scalarText(value), path }];
  const led = (lines: readonly Line[], first: string, rest: string): Line[] =>
    lines.map((line, index) => ({ ...line, text: (index === 0 ? first : rest) + line.text }));
  if (isList(value)) return value.flatMap((item, index) => led(linesOf(item, [...path, index]), '- ', '  '));

  const keys = isObject(value) ? Object.keys(value).sort() : [];
  return [...new Set(path.length === 0 ? [...LEADING_KEYS, ...keys] : keys)].flatMap((key) => {
    const member = valueAt(value, key);
    if (member === undefined) return [];
    const lines = linesOf(member, [...path, key]);
    if (isLeaf(member)) return led(lines, `${scalarText(key)}: `, '');
    const indent = isList(member) ? '' : '  ';
    return [{ text: `${scalarText(key)}:` }, ...led(lines, indent, indent)];
  });
}

function describeOrigin({ by, detail, written, setting }: Origin): string {
  const place = written && formatLocation({ ...sourceOf(written.document, written.path), column: undefined });
  if (by === 'user' && place) return [place, detail].filter(Boolean).join(', ');
  const what = [by, detail].filter(Boolean).join(' ');
  // Neither a label that presync adds nor one item of a default list can be set on its own.
  const isSettable = setting?.[0] === 'spec' && setting.every((step) => typeof step === 'string');
  const override = isSettable && by !== 'user' && by !== 'patch' ? `; set with ${formatPath(setting)}` : '';
  return [what, place].filter(Boolean).join(', ') + override;
}

function originText(resource: Resource, emitted: KubeObject, path: Path): string {
  const { object, manifest, verbatim = object } = resource;
  if (!jsonEquals(valueAt(verbatim, ...path), valueAt(emitted, ...path))) return 'added by presync';
  const origin = resource.origin(path);
  const isNamespace = formatPath(path) === 'metadata.namespace';
  const isDestination = isNamespace && !manifest.value.metadata.namespace && !origin.detail && origin.by !== 'katalog';
  return isDestination ? 'the destination namespace' : describeOrigin(origin);
}

function explained(resource: Resource, emitted: KubeObject, mask: (text: string) => string): string {
  const { value } = resource.manifest;
  const place = formatLocation({ ...sourceOf(resource.manifest), column: undefined });
  const lines = linesOf(maskSecret(emitted), []).map((line) => ({ ...line, text: mask(line.text) }));
  const width = lines.reduce(
    (most, { text }) => (text.length > COMMENT_COLUMN ? most : Math.max(most, text.length)),
    0,
  );
  const commented = lines.map(({ text, path }) =>
    path ? `${text.padEnd(width)}  # ${mask(originText(resource, emitted, path))}` : text,
  );
  const from = resource.implied
    ? `which Helm will make, from ${place}`
    : `from the ${value.kind} ${nameOf(value)} at ${place}`;
  const heading = mask(`# ${describeObject(resource.object)}, ${from}`);
  return `${['---', heading, ...commented].map(printable).join('\n')}\n`;
}

/** Takes `Deployment/orders`, in any case, with a plural, or with the group as in `deployments.apps/orders`. */
function isNamed(object: KubeObject, target: string): boolean {
  const slash = target.indexOf('/');
  const type = groupKindOf(object);
  const spellings = [type.kind, pluralOf(type.kind)].flatMap((kind) => [kind, kindKey({ ...type, kind })]);
  const wanted = target.slice(0, slash).toLowerCase();
  return nameOf(object) === target.slice(slash + 1) && spellings.some((it) => it.toLowerCase() === wanted);
}

/** Every object of that kind and name as YAML, with the origin of each value in a comment. Empty if there is none. */
export function explainObjects({ app, objects }: EmittedApp, target: string): string {
  const mask = variableMask([app.input], app.secrets);
  // The output is in this order.
  const emitted = app.emitted.toSorted((a, b) => compareIdentities(a.object, b.object));
  return [...emitted, ...app.resources.filter(({ implied }) => implied)]
    .map((resource, index) =>
      isNamed(resource.object, target) ? explained(resource, objects[index] ?? resource.object, mask) : '',
    )
    .join('');
}

const NEEDS = {
  state: 'It needs facts about the cluster, from --state or --live; without them it may be listed as not checked.',
  clock: 'It depends on the time, which --now sets.',
} as const;

function loweringOf({ fixed }: RuleRecord): string {
  if (!fixed) return 'The governing policy can change that in Config.spec.rules, or waive a finding.';
  return fixed === true
    ? 'No mode, severity or waiver lowers it.'
    : 'Only a waiver that names both this rule and the object lowers it.';
}

export function explainRule(id: string, record: RuleRecord): string {
  const { severity, circumstances = {}, reason, remedy, needs } = record;
  const others = Object.entries(circumstances).map(([circumstance, level]) => `${level} for ${circumstance}`);
  const level = `Severity: ${severity}${others.length > 0 ? ` (${others.join(', ')})` : ''}. ${loweringOf(record)}`;
  return `${[printable(id), '', reason, '', `Fix: ${remedy}`, '', level, ...(needs ? [NEEDS[needs]] : [])].join('\n')}\n`;
}
