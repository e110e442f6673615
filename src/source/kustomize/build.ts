import { posix } from 'node:path';
import { isObject, type JsonObject, stringAt } from '../../kube/json.ts';
import { isSopsEncrypted } from '../../kube/object.ts';
import type { Finding } from '../../report/finding.ts';
import { type Document, type Reading, sourceOf } from '../document.ts';
import { inSandbox, ROOT_COPY } from '../sandbox.ts';
import { applicationConfiguration, isApplication } from './application.ts';
import { explainFailure } from './failure.ts';
import { toJson, withEntries } from './inputs.ts';
import { withSeparatorsEscaped } from './line-separators.ts';
import { isHostsOwn } from './options.ts';
import type { Kustomization, Plan } from './plan.ts';
import { kustomizationAsData } from './refusals.ts';
import { ORIGIN_OPTION, restoreOrigins } from './restore.ts';

const SECONDS = 25;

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
  for (const { folder, path, document, rewritten } of plan.kustomizations) {
    if (inputs.data.has(path)) inputs.report(document, [], kustomizationAsData(sourceOf(document).file));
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

/** Runs the real kustomize, unless the plan has found something that it must not or cannot load. */
export async function runBuild(plan: Plan, top: Kustomization | undefined): Promise<Reading> {
  const { copies, budget, findings, notices } = plan.inputs;
  if (top) addKustomizations(plan, top);
  if (!top || findings.length > 0) return { documents: [], findings: [...notices, ...findings] };
  const printed = await inSandbox('kustomize', budget, (sandbox) => {
    for (const [path, content] of copies) sandbox.write(path, content);
    return sandbox.run({
      // As in Flux, a file may lie outside its kustomization's folder. The plan has kept it inside the root.
      args: ['build', '--load-restrictor', 'LoadRestrictionsNone', `./${top.folder}`],
      seconds: SECONDS,
      prepare: withSeparatorsEscaped,
      file: sourceOf(top.document).file,
      explain: (stderr) => explainFailure(stderr, plan, top),
    });
  });
  const documents = restoreOrigins(printed.documents, plan, top);
  return { documents, findings: [...notices, ...printed.findings, ...(await checkEncrypted(documents, plan))] };
}
