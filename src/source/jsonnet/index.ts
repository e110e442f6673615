import { isObject, type Json } from '../../kube/json.ts';
import { UsageError } from '../../report/errors.ts';
import type { Finding } from '../../report/finding.ts';
import { quoteValue } from '../../report/wording.ts';
import { type Budget, limitFinding } from '../budget.ts';
import { type Document, documentWithoutLines, joinReadings, type Reading, sourceOf } from '../document.ts';
import { namesSecret } from '../excerpt.ts';
import { unreadableFinding } from '../file.ts';
import { flatten } from '../identify.ts';
import { inSandbox, type Sandbox, withinLimits } from '../sandbox.ts';
import { checkVersion } from '../tool-versions.ts';
import type { FileTree } from '../tree.ts';
import { Copier } from './copy.ts';
import { findEntries, type Project } from './entries.ts';
import { explainFailure } from './failure.ts';
import type { JsonnetOptions } from './options.ts';
import { possibleSecrets } from './secrets.ts';

interface Context extends JsonnetOptions {
  readonly tree: FileTree;
  readonly budget: Budget;
  /** When the app's time for jsonnet is used up, in milliseconds since the epoch. */
  readonly until: number;
}

const SECONDS_PER_FILE = 10;
const SECONDS_PER_APP = 120;

/** Values go through files: a command line is short, and other users of the machine can read it. */
function variableArguments(
  sandbox: Sandbox,
  flag: `${'ext' | 'tla'}-${'str' | 'code'}`,
  values: Readonly<Record<string, string>> = {},
): string[] {
  return Object.entries(values).flatMap(([name, value], index) => {
    if (!/^[^=\0]{1,256}$/.test(name)) throw new UsageError(`${quoteValue(name)} cannot name a jsonnet variable.`);
    sandbox.write(`${flag}-${index}`, value);
    return [`--${flag}-file`, `${name}=../${flag}-${index}`];
  });
}

function holdsObjects(value: Json | undefined): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return ('apiVersion' in value && 'kind' in value) || Object.values(value).some(holdsObjects);
}

/** These would be skipped as data, and a host would then prune the objects that were meant. */
function misshapen(document: Document): Finding[] {
  const { value } = document;
  const problem = { rule: 'input.invalid', source: sourceOf(document) } as const;
  if (typeof value === 'string') {
    return [
      {
        ...problem,
        message: 'The result holds text where an object belongs.',
        remedy: 'Return the objects themselves, without std.manifestYamlDoc or the like.',
      },
    ];
  }
  if (!isObject(value) || 'kind' in value || !holdsObjects(value)) return [];
  return [
    {
      ...problem,
      message: 'The result is a map with Kubernetes objects inside it.',
      remedy: 'Return an object, an array or a List, as with std.objectValues(...).',
    },
  ];
}

function fromEntry({ documents, findings }: Reading, path: string, { tree, budget }: Context): Reading {
  const items = documents.flatMap(({ value }) =>
    flatten(documentWithoutLines(value, tree.display(path), { tree, path }), budget),
  );
  const checked = items.map((document) => ({ document, faults: misshapen(document) }));
  return {
    documents: checked.filter(({ faults }) => faults.length === 0).map(({ document }) => document),
    findings: [...findings, ...checked.flatMap(({ faults }) => faults)],
  };
}

async function evaluateEntries(sandbox: Sandbox, { entries, modules }: Project, context: Context): Promise<Reading> {
  const { tree, budget } = context;
  const copier = new Copier(tree, sandbox, budget);
  for (const module of modules.reachableFrom(entries)) copier.copy(module);
  if (copier.findings.length > 0) return { documents: [], findings: copier.findings };

  const flags = [
    ...['--jpath', '.', '--max-trace', '0'],
    ...variableArguments(sandbox, 'ext-str', context.externalVariables),
    ...variableArguments(sandbox, 'ext-code', context.externalCode),
    ...variableArguments(sandbox, 'tla-str', context.topLevelArguments),
    ...variableArguments(sandbox, 'tla-code', context.topLevelCode),
  ];
  const readings: Reading[] = [];
  for (const entry of entries) {
    const file = tree.display(entry);
    if (Date.now() > context.until) {
      const tooSlow = limitFinding(`The app's jsonnet files ran for more than ${SECONDS_PER_APP} s together.`, {
        file,
      });
      return { documents: [], findings: [tooSlow] };
    }
    const explain = (stderr: string): Finding => {
      const given = Object.entries({ ...context.externalVariables, ...context.topLevelArguments });
      const secrets = [
        ...possibleSecrets(modules.reachableFrom([entry]), tree),
        ...given.flatMap(([name, value]) => (namesSecret(name) ? value : [])),
      ];
      return explainFailure(stderr, { tree, entry, secrets, missingImportIn: (text) => copier.missingImportIn(text) });
    };
    const printed = await sandbox.run({ args: [...flags, '--', entry], seconds: SECONDS_PER_FILE, file, explain });
    readings.push(fromEntry(printed, entry, context));
    // The next entry probably imports the same runaway code.
    if (printed.findings.some(({ rule }) => rule === 'input.limit')) break;
  }
  return joinReadings(readings);
}

/** An entry with a refused import is not run, but the others are, so that every finding comes at once. */
async function evaluateProject({ entries, modules }: Project, context: Context): Promise<Reading> {
  const findings = modules.reachableFrom(entries).flatMap((module) => module.findings);
  const isSound = (entry: string): boolean =>
    modules.reachableFrom([entry]).every((module) => module.findings.length === 0);
  const sound = findings.length === 0 ? entries : entries.filter(isSound);
  if (sound.length === 0 || context.budget.exhausted) return { documents: [], findings };
  const evaluated = await inSandbox('jsonnet', context.budget, (sandbox) =>
    evaluateEntries(sandbox, { entries: sound, modules }, context),
  );
  const version = await checkVersion('jsonnet', context.tree.display(sound[0] ?? '.'));
  return joinReadings([{ documents: [], findings: [...findings, ...version] }, evaluated]);
}

/** Evaluates those of `files` that no other one imports. */
export function evaluateJsonnet(
  tree: FileTree,
  files: readonly string[],
  options: JsonnetOptions & { readonly budget: Budget },
): Promise<Reading> {
  const { libraries = [], budget } = options;
  const context = { ...options, tree, until: Date.now() + SECONDS_PER_APP * 1000 };
  return withinLimits(tree.display(files[0] ?? '.'), async () => {
    const outside = libraries.filter((folder) => tree.entry(folder).type === 'outside');
    if (outside.length > 0)
      return { documents: [], findings: outside.map((folder) => unreadableFinding(folder, { type: 'outside' })) };

    const { projects, findings } = findEntries(tree, files, libraries.toReversed(), budget);
    const readings: Reading[] = [{ documents: [], findings }];
    for (const project of projects) readings.push(await evaluateProject(project, context));
    return joinReadings(readings);
  });
}
