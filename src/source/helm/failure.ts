import { type Path, stringAt } from '../../kube/json.ts';
import type { Finding, Problem } from '../../report/finding.ts';
import { sourceOf } from '../document.ts';
import { mapScalars } from '../map-scalars.ts';
import { chartName, readChartFile } from './chart.ts';
import type { ReleaseOrigins } from './origins.ts';
import type { ChartScope } from './scope.ts';
import type { ValuesText } from './values.ts';

/** What the real render will know of the cluster, and this one does not. */
export interface BlindSpots {
  readonly apis: boolean;
  readonly version: boolean;
  readonly objects: boolean;
}

export interface FailedRelease {
  readonly blind: BlindSpots;
  readonly origins: ReleaseOrigins;
  readonly values: readonly ValuesText[];
  /** Renders again, to see the text that is no YAML. */
  readonly printed: () => Promise<string>;
}

const LONGEST_COMPLAINT = 500;
const MOST_VIOLATIONS = 20;
const LINES_OF_A_CONDITION = 8;
const SHORTEST_HIDDEN = 4;
const TEMPLATE_PLACE = /([^\s("]+\/templates\/[^\s:)"]+):(\d+)(?::(\d+))?/g;
const BAD_OUTPUT = /^YAML parse error on (\S+): (?:error converting YAML to JSON: )?(?:yaml: )?(?:line (\d+): )?(.*)/s;
const BAD_VALUES = /^failed to parse \.\.\/values\/(\d+)\.yaml: /;

function scopesUnder(scope: ChartScope): ChartScope[] {
  const aliases = scope.chart.dependencies.flatMap(({ value }) => stringAt(value, 'alias') ?? []);
  const children = [...new Set([...aliases, ...scope.chart.subcharts.map(chartName)])].flatMap(
    (it) => scope.child(it) ?? [],
  );
  return [scope, ...children.flatMap(scopesUnder)];
}

/** Any value may be a secret, and a template may put it into its error. What the template itself spells out is none. */
function withoutValues(complaint: string, top: ChartScope, spelt = ''): string {
  const texts = new Set<string>();
  for (const { value } of new Set(scopesUnder(top).flatMap(({ layers }) => layers))) {
    mapScalars(value, (scalar) => {
      const text = typeof scalar === 'boolean' || scalar === null ? '' : String(scalar).trim();
      if (text.length < SHORTEST_HIDDEN || spelt.includes(text)) return null;
      for (const it of [text, JSON.stringify(text).slice(1, -1), Buffer.from(text).toString('base64')]) texts.add(it);
      return null;
    });
  }
  const shown = [...texts].filter((text) => complaint.includes(text)).sort((a, b) => b.length - a.length);
  const hidden = shown.reduce((rest, text) => rest.replaceAll(text, '***'), complaint);
  return hidden.replace(/\s+/g, ' ').trim().slice(0, LONGEST_COMPLAINT).replace(/\.$/, '');
}

function inTemplate(
  { origins }: FailedRelease,
  name: string,
  [line, column]: (number | undefined)[],
  problem: Problem,
): Finding {
  const [scope, file] = origins.top.fileNamed(name);
  const { source, related } = origins.inChart(scope, scope.template(file).at(line ?? 1, column));
  return { ...problem, source, ...(related && { related }) };
}

/** A template that asks about the cluster may fail only here. */
function lackOf(lines: string, blind: BlindSpots): string | undefined {
  if (blind.apis && lines.includes('.APIVersions'))
    return "It asks for the cluster's APIs: give them with --api-versions.";
  if (blind.version && lines.includes('.KubeVersion'))
    return "It asks for the cluster's version: give it with --kube-version.";
  return blind.objects && /\blookup\s/.test(lines)
    ? 'It reads the cluster with lookup, which presync does not.'
    : undefined;
}

function templateFailure(error: string, release: FailedRelease): Finding | undefined {
  const places = [...error.matchAll(TEMPLATE_PLACE)];
  const [, name, line, column] = places.at(-1) ?? [];
  if (!name) return undefined;
  const { top } = release.origins;
  const scopes = places.map(([, it = '']) => top.fileNamed(it));
  // `fail` and `required` in a helper are placed at the template that includes it.
  const spelt = scopes.flatMap(([scope, file]) =>
    [file, ...[...scope.chart.files.keys()].filter((it) => it.endsWith('.tpl'))].map((it) => scope.text(it)),
  );
  const action = [...error.matchAll(/executing "[^"]*" at <(.*?)>:\s/gs)].at(-1);
  const cause = action
    ? `${action[1]}: ${error.slice(action.index + action[0].length)}`
    : error.replace(/^.*?\): /s, '');
  const [scope, file] = top.fileNamed(name);
  const before = scope.text(file).split('\n').slice(0, Number(line)).slice(-LINES_OF_A_CONDITION).join('\n');
  const isMalformed = error.startsWith('parse error');
  const lack = isMalformed ? undefined : lackOf(before, release.blind);
  const remedy = isMalformed
    ? 'Correct the template.'
    : 'Give the chart the value that it needs here, or correct the template.';
  return inTemplate(release, name, [Number(line), Number(column ?? 0) + 1], {
    rule: lack ? 'input.unsupported' : 'input.syntax',
    message: `The chart's template failed: ${withoutValues(cause, top, spelt.join())}.`,
    remedy: lack ?? remedy,
  });
}

async function badOutput(error: string, release: FailedRelease): Promise<Finding | undefined> {
  const [, name, line = '1', cause = ''] = BAD_OUTPUT.exec(error) ?? [];
  if (!name) return undefined;
  const [scope, file] = release.origins.top.fileNamed(name);
  // Helm counts lines from the start of the document, which it trims.
  const output = (await release.printed()).split(`# Source: ${name}\n`)[1]?.split('\n---\n# Source: ')[0] ?? '';
  const lines = output.split(/^---.*\n/m).map((it) => it.trim().split('\n')[Number(line) - 1] ?? '');
  const written = lines.map((it) => scope.template(file).lineLike(it)).find(Boolean);
  return inTemplate(release, name, [written], {
    rule: 'input.syntax',
    message: `What this template makes is not valid YAML, at its line ${line}: ${withoutValues(cause.replace(/`.*`/s, '...'), release.origins.top)}.`,
    remedy: 'Correct the indentation here, or quote the value. "helm template --debug" shows the text.',
  });
}

function violation(scope: ChartScope, pointer: string, complaint: string, { origins }: FailedRelease): Finding {
  const steps = pointer.split('/').slice(1);
  const surplus = /^additional properties '([^']*)'/.exec(complaint)?.[1];
  const own: Path = [...steps, ...(surplus ? [surplus] : [])].map((step) =>
    /^\d+$/.test(step) ? Number(step) : step.replaceAll('~1', '/').replaceAll('~0', '~'),
  );
  const written = own.length > 0 ? scope.valueAt(own) : undefined;
  const place = written?.layer.place(written.path) ?? origins.override(scope.releasePath(own));
  const schema = { file: scope.display('values.schema.json') };
  const what = complaint
    .replace(/^'.*' (?=does not match|is not valid)/s, 'it ')
    .replace(/(?<=is not valid [\w-]+):.*/s, '');
  return {
    rule: 'input.invalid',
    message: `The chart's schema refuses ${steps.length > 0 ? `the value ${scope.releasePath(steps).join('.')}` : 'the values'}: ${what.slice(0, LONGEST_COMPLAINT)}.`,
    remedy: surplus ? `Remove ${surplus}, or correct its name.` : 'Set a value that the schema allows.',
    source: place?.source ?? schema,
    related: schema,
  };
}

function schemaViolations(error: string, release: FailedRelease): Finding[] {
  if (!error.startsWith("values don't meet")) return [];
  const scopes = scopesUnder(release.origins.top);
  let scope = release.origins.top;
  const lines = error.split('\n');
  const indentOf = (line = ''): number => line.search(/\S/);
  return lines.flatMap((line, at) => {
    scope = scopes.find((it) => `${it.prefix.at(-1) ?? chartName(it.chart)}:` === line) ?? scope;
    const [, pointer, complaint = ''] = /^\s*- at '([^']*)': (.*)/.exec(line) ?? [];
    // A line with deeper ones under it only says that they failed.
    const isLeaf = indentOf(lines[at + 1]) <= indentOf(line);
    return pointer !== undefined && isLeaf ? violation(scope, pointer, complaint, release) : [];
  });
}

function badValues(error: string, { values, origins }: FailedRelease): readonly Finding[] {
  const given = values[Number(BAD_VALUES.exec(error)?.[1])];
  const defaults = error.includes('cannot load values.yaml') ? scopesUnder(origins.top) : [];
  const faults = given?.faults ?? defaults.flatMap(({ chart }) => readChartFile(chart, 'values.yaml').findings);
  const source = given?.layers[0]?.place([])?.source;
  if (faults.length > 0 || !source) return faults;
  const remedy = 'Write them as "key: value" lines. If Git LFS keeps the file, run "git lfs pull".';
  return [
    {
      rule: 'input.invalid',
      message: 'These values are not a map.',
      remedy,
      source: { file: source.file, line: source.line },
    },
  ];
}

/** Helm's error, at the line that causes it and without the values that it quotes. */
export async function explainFailure(stderr: string, release: FailedRelease): Promise<readonly Finding[]> {
  const error = stderr
    .slice(Math.max(0, stderr.search(/^Error: /m)))
    .replace(/^Error: |\n+Use --debug flag.*/gs, '')
    .trim();
  const several = [...schemaViolations(error, release).slice(0, MOST_VIOLATIONS), ...badValues(error, release)];
  if (several.length > 0) return several;
  const placed = (await badOutput(error, release)) ?? templateFailure(error, release);
  if (placed) return [placed];
  const { top } = release.origins;
  const isVersion = error.startsWith('chart requires kubeVersion');
  const { source, related } = release.origins.inChart(
    top,
    sourceOf(top.chart.metadata, isVersion ? ['kubeVersion'] : []),
  );
  return [
    {
      rule: isVersion && release.blind.version ? 'input.unsupported' : 'input.syntax',
      message: `helm failed: ${withoutValues(error, top, top.text('Chart.yaml'))}.`,
      remedy: isVersion
        ? "Use a chart for the destination's version, which --kube-version gives on the command line."
        : 'Correct the chart or its values.',
      source,
      ...(related && { related }),
    },
  ];
}
