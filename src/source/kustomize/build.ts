import { posix } from 'node:path';
import { isObject, type JsonObject, stringAt } from '../../kube/json.ts';
import { isSopsEncrypted } from '../../kube/object.ts';
import type { Finding } from '../../report/finding.ts';
import { type Document, type Reading, sourceOf } from '../document.ts';
import { inSandbox, ROOT_COPY, type Sandbox } from '../sandbox.ts';
import { checkVersion } from '../tool-versions.ts';
import { applicationConfiguration, isApplication } from './application.ts';
import { explainFailure } from './failure.ts';
import { toJson, withEntries } from './inputs.ts';
import { withSeparatorsEscaped } from './line-separators.ts';
import { isHostsOwn } from './options.ts';
import type { Kustomization, Plan } from './plan.ts';
import { kustomizationAsData } from './refusals.ts';
import { ORIGIN_OPTION, restoreOrigins } from './restore.ts';
import { withoutProgram } from './shortcut.ts';

const SECONDS = 25;
/** For a merge patch kustomize parses Kubernetes' whole schema, and spends a quarter of its time collecting garbage. */
const FEWER_COLLECTIONS = { GOGC: '400', GOMEMLIMIT: '256MiB' };

/** A host's own build knows nothing of an Application's fields, and each lesson costs kustomize time. */
function lessonFor({ inputs, configurations }: Plan): string | undefined {
  const mayHold = (kind = ''): boolean => isApplication(kind) || kind.endsWith('List');
  const isNeeded =
    !isHostsOwn(inputs.options) &&
    [...inputs.documents.values()].flat().some(({ value }) => mayHold(stringAt(value, 'kind')));
  return isNeeded ? toJson(applicationConfiguration([...configurations])) : undefined;
}

/** `images` applies level by level, so every kustomization is told about the Application. */
function addKustomizations(plan: Plan, top: Kustomization): void {
  const { inputs } = plan;
  const lesson = lessonFor(plan);
  for (const { folder, path, rewritten } of plan.kustomizations) {
    let final: JsonObject = rewritten;
    if (lesson) final = withEntries(final, 'configurations', [inputs.addGenerated(lesson, folder)]);
    if (path === top.path) final = withEntries(final, 'buildMetadata', [ORIGIN_OPTION]);
    inputs.copies.set(posix.join(ROOT_COPY, path), toJson(final));
  }
}

async function checkEncrypted(built: readonly Document[], { inputs, patches }: Plan): Promise<Finding[]> {
  const read = [...[...inputs.documents.values()].flat(), ...patches.map(({ document }) => document)];
  const encrypted = read.filter(({ value }) => isObject(value) && isSopsEncrypted(value));
  if (encrypted.length === 0 || isHostsOwn(inputs.options)) return [];
  return (await import('./sops.ts')).undecryptable(built, [...new Set(encrypted)]);
}

async function runProgram(sandbox: Sandbox, plan: Plan, top: Kustomization): Promise<Reading> {
  addKustomizations(plan, top);
  for (const [path, content] of plan.inputs.copies) sandbox.write(path, content);
  const printed = await sandbox.run({
    // As in Flux, a file may lie outside its kustomization's folder. The plan has kept it inside the root.
    args: ['build', '--load-restrictor', 'LoadRestrictionsNone', `./${top.folder}`],
    seconds: SECONDS,
    environment: FEWER_COLLECTIONS,
    prepare: withSeparatorsEscaped,
    file: sourceOf(top.document).file,
    explain: (stderr) => explainFailure(stderr, plan, top),
  });
  const documents = restoreOrigins(printed.documents, plan, top);
  const dependsOnVersion =
    printed.findings.length > 0 ||
    plan.kustomizations.some(({ rewritten }) => rewritten.replacements || rewritten.transformers);
  const version = dependsOnVersion ? await checkVersion('kustomize', sourceOf(top.document).file) : [];
  return { documents, findings: [...version, ...printed.findings, ...(await checkEncrypted(documents, plan))] };
}

/** Builds, unless the plan has found something that kustomize must not or cannot load. */
export async function runBuild(plan: Plan, top: Kustomization | undefined): Promise<Reading> {
  const { budget, data, documents, findings, notices } = plan.inputs;
  for (const { path, document } of plan.kustomizations) {
    if (data.has(path)) plan.inputs.report(document, [], kustomizationAsData(sourceOf(document).file));
  }
  if (!top || findings.length > 0) return { documents: [], findings: [...notices, ...findings] };
  const plain = withoutProgram(plan, top);
  // A kustomization always asks for the program, so that no small edit makes a machine unfit.
  if (plain && !plan.kustomizations.some(({ path }) => documents.has(path)))
    return { documents: plain, findings: notices };
  const built = await inSandbox('kustomize', budget, async (sandbox) =>
    plain ? { documents: plain, findings: [] } : runProgram(sandbox, plan, top),
  );
  return { ...built, findings: [...notices, ...built.findings] };
}
