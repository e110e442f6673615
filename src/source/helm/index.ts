import { posix } from 'node:path';
import { type JsonObject, mergeObjects, objectAt } from '../../kube/json.ts';
import { isDnsSubdomain } from '../../kube/names.ts';
import { ruleRecord } from '../../report/catalogue/index.ts';
import type { Finding } from '../../report/finding.ts';
import { quoteValue } from '../../report/wording.ts';
import { decodeText } from '../decode.ts';
import { joinReadings, type Reading, sourceOf, textAt } from '../document.ts';
import { flatten } from '../identify.ts';
import { toJson } from '../kustomize/inputs.ts';
import { inSandbox, type Sandbox, withinLimits } from '../sandbox.ts';
import type { BuildContext } from '../tool.ts';
import { checkVersion } from '../tool-versions.ts';
import { parseYaml } from '../yaml/parse.ts';
import { type Chart, ChartLoader } from './chart.ts';
import { type BlindSpots, explainFailure } from './failure.ts';
import type { HelmOptions } from './options.ts';
import { ReleaseOrigins } from './origins.ts';
import { SCHEMA_FILE, withheldSchema } from './schema.ts';
import { ChartScope } from './scope.ts';
import { layerOfParameter, ValuesReader, type ValuesText } from './values.ts';

const SECONDS = 25;
const LONGEST_NAME = 53;
/** Well under what a command line holds. */
const LONGEST_PARAMETER = 100_000;
const SOURCE_COMMENT = /^---\n# Source: (.*)\n/m;

interface Release {
  readonly name: string;
  readonly origins: ReleaseOrigins;
  readonly values: readonly ValuesText[];
  /** By path in the sandbox. */
  readonly files: ReadonlyMap<string, string | Uint8Array>;
  readonly flags: readonly string[];
}

const stopsBuild = ({ rule }: Finding): boolean => rule === 'fleet.not-followed' || Boolean(ruleRecord(rule).fixed);

/** Adds a chart to the sandbox's files, and returns what is to be said of its schemas. */
function copy(chart: Chart, folder: string, files: Map<string, string | Uint8Array>, validates: boolean): Finding[] {
  const findings: Finding[] = [];
  for (const [name, content] of chart.files) {
    const file = chart.tree.display(posix.join(chart.path, name));
    const withheld = validates && name === SCHEMA_FILE ? withheldSchema(content, file) : undefined;
    if (withheld) findings.push(withheld);
    else if (validates || name !== SCHEMA_FILE) files.set(posix.join(folder, name), content);
  }
  return [...findings, ...chart.subcharts.flatMap((it, at) => copy(it, `${folder}/charts/${at}`, files, validates))];
}

/** The chart as source-controller serves it. */
function packaged(chart: Chart, defaults: readonly ValuesText[], build: string | undefined): Chart {
  const files = new Map(chart.files);
  const merged = defaults
    .flatMap(({ layers }) => layers)
    .reduce<JsonObject>((all, { value }) => mergeObjects(all, objectAt(value) ?? {}), {});
  if (defaults.length > 0) files.set('values.yaml', Buffer.from(toJson(merged)));
  if (build) {
    const version = `${textAt(chart.metadata, ['version']).replace(/\+.*/, '')}+${build}`;
    const appVersion = textAt(chart.metadata, ['appVersion']);
    files.set('Chart.yaml', Buffer.from(toJson({ ...objectAt(chart.metadata.value), version, appVersion })));
  }
  return { ...chart, files };
}

/** Argo CD escapes commas, unless the value is one of Helm's `{a,b}` lists. */
function escaped(value: string): string {
  return /^\{.*\}$/s.test(value) ? value : value.replace(/(?<!\\),/g, '\\,');
}

function flagsOf(helm: HelmOptions, { namespace, destination, expectedApis = [] }: BuildContext): string[] {
  const kubeVersion = helm.destination?.kubeVersion ?? destination.kubeVersion;
  const apiVersions = new Set([...(helm.destination?.apiVersions ?? destination.apiVersions ?? []), ...expectedApis]);
  return [
    `--namespace=${helm.namespace ?? namespace}`,
    ...(kubeVersion ? [`--kube-version=${kubeVersion}`] : []),
    ...[...apiVersions].map((it) => `--api-versions=${it}`),
    ...(helm.skipCrds ? [] : ['--include-crds']),
    ...(helm.skipTests ? ['--skip-tests'] : []),
    ...(helm.parameters ?? []).map(({ name, value, isString }, at) =>
      typeof value === 'string'
        ? `--set${isString ? '-string' : ''}=${name}=${escaped(value)}`
        : `--set-file=${name}=../parameters/${at}`,
    ),
  ];
}

function refusals({ name, flags, origins }: Release): Finding[] {
  const source = origins.inChart(origins.top, sourceOf(origins.top.chart.metadata)).source;
  const findings: Finding[] = [];
  if (name.length > LONGEST_NAME || !isDnsSubdomain(name)) {
    const message = `${quoteValue(name)} cannot name a Helm release, which takes up to 53 lower-case letters, digits, "-" and ".".`;
    const remedy = "Choose a name with --release-name, Argo CD's helm-release-name parameter or releaseName.";
    findings.push({ rule: 'input.invalid', message, remedy, source });
  }
  const parameters = flags.filter((flag) => flag.startsWith('--set')).join();
  if (flags.some((flag) => flag.includes('\0')) || parameters.length > LONGEST_PARAMETER) {
    const message = "Helm's parameters hold a NUL character, or more than 100,000 characters.";
    findings.push({ rule: 'input.invalid', message, remedy: 'Give them as values instead.', source });
  }
  return findings;
}

function documentsOf(stdout: Buffer, { origins }: Release, { budget }: BuildContext): Reading {
  const text = decodeText(stdout, origins.top.display('.'));
  if (typeof text !== 'string') return { documents: [], findings: [text] };
  const [before = '', ...parts] = text.split(SOURCE_COMMENT);
  const readings: Reading[] = [];
  for (const [at, part] of [before, ...parts].entries()) {
    if (at % 2 === 1) continue;
    const name = parts[at - 2] ?? '';
    const [scope, file] = origins.top.fileNamed(name);
    const { documents, findings } = parseYaml(part, { file: scope.display(file), budget, lastKeyWins: true });
    readings.push({
      documents: documents.flatMap((it) => flatten(it, budget)).map((it) => origins.restore(it, name)),
      // A line of the output is no line of the template.
      findings: findings.map((finding) => ({ ...finding, ...origins.inChart(scope, { file: scope.display(file) }) })),
    });
  }
  return joinReadings(readings);
}

function blindSpots({ helm, destination }: BuildContext): BlindSpots {
  return {
    apis: !(helm?.destination?.apiVersions ?? destination.apiVersions),
    version: !(helm?.destination?.kubeVersion ?? destination.kubeVersion),
    objects: Boolean(helm?.looksUp),
  };
}

async function template(sandbox: Sandbox, release: Release, context: BuildContext): Promise<Reading> {
  const { name, flags, files, values, origins } = release;
  for (const [path, content] of files) sandbox.write(path, content);
  // With no environment, Helm looks for plugins and settings under its working folder, which is left empty.
  const args = ['template', ...flags, ...values.map((_, at) => `--values=../values/${at}.yaml`), name, '../chart'];
  const run = { args, seconds: SECONDS, file: origins.top.display('Chart.yaml') };
  const result = await sandbox.execute(run);
  if ('rule' in result) return { documents: [], findings: [result] };
  if (result.status === 'done') return documentsOf(result.stdout, release, context);
  const printed = async (): Promise<string> => {
    const again = await sandbox.execute({ ...run, args: [...args, '--debug'] });
    return 'rule' in again ? '' : again.stdout.toString();
  };
  return {
    documents: [],
    findings: await explainFailure(result.stderr, { origins, values, printed, blind: blindSpots(context) }),
  };
}

async function build(folder: string, context: BuildContext): Promise<Reading> {
  const { tree, helm = {} } = context;
  const loader = new ChartLoader(context);
  const loaded = await loader.load(helm.chart ?? { tree, path: folder }, true);
  if (!loaded || loader.findings.some(stopsBuild)) return { documents: [], findings: loader.findings };

  const reader = new ValuesReader(loaded, context);
  const chart = packaged(loaded, await reader.read(helm.packaging?.values ?? []), helm.packaging?.build);
  const values = await reader.read(helm.values ?? []);
  const files = new Map<string, string | Uint8Array>(values.map(({ text }, at) => [`values/${at}.yaml`, text]));
  for (const [at, { value }] of (helm.parameters ?? []).entries()) {
    if (typeof value !== 'string') files.set(`parameters/${at}`, await reader.contentOf(value));
  }
  const schemas = copy(chart, 'chart', files, !helm.skipSchemaValidation);

  const layers = [...values.flatMap((it) => it.layers), ...(helm.parameters ?? []).map(layerOfParameter)];
  const origins = new ReleaseOrigins(new ChartScope(chart, layers, helm.chart ? undefined : tree), helm.overrides);
  // Argo CD puts the namespace before the name of an app that is not in its own.
  const name = helm.releaseName ?? context.name.replace(/^[^_]*_/, '');
  const release = { name, origins, values, files, flags: flagsOf(helm, context) };
  const findings = [...loader.findings, ...reader.findings, ...schemas, ...refusals(release)];
  if (findings.some(stopsBuild)) return { documents: [], findings };
  const [rendered, version] = await Promise.all([
    inSandbox('helm', context.budget, (sandbox) => template(sandbox, release, context)),
    checkVersion('helm', origins.top.display('Chart.yaml')),
  ]);
  return joinReadings([{ documents: [], findings: [...findings, ...version] }, rendered]);
}

/** Renders `context.helm.chart`, or else the chart in `folder`, with the real Helm. */
export function buildChart(folder: string, context: BuildContext): Promise<Reading> {
  const { tree, path } = context.helm?.chart ?? { tree: context.tree, path: folder };
  return withinLimits(tree.display(path), () => build(folder, context));
}
