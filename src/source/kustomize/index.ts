import { posix } from 'node:path';
import { type JsonObject, listAt } from '../../kube/json.ts';
import { type Reading, sourceOf } from '../document.ts';
import { unreadableFinding } from '../file.ts';
import { inSandbox, ROOT_COPY, withinLimits } from '../sandbox.ts';
import type { BuildContext } from '../tool.ts';
import { applicationConfiguration } from './application.ts';
import { explainFailure } from './failure.ts';
import { BuildFiles, toJson } from './inputs.ts';
import { type Kustomization, Plan } from './plan.ts';
import { foldCase } from './references.ts';
import { kustomizationAsData } from './refusals.ts';
import { ORIGIN_OPTION, restoreOrigins } from './restore.ts';

const SECONDS = 25;

/** A value that is no list stays, for kustomize to complain about. */
function withEntry(kustomization: JsonObject, field: string, entry: string): JsonObject {
  const key = Object.keys(kustomization).find((candidate) => foldCase(candidate) === foldCase(field)) ?? field;
  return Array.isArray(kustomization[key] ?? [])
    ? { ...kustomization, [key]: [...listAt(kustomization, key), entry] }
    : kustomization;
}

/** `images` applies level by level, so every kustomization is told about the Application. */
function addKustomizations({ inputs, kustomizations, configurations }: Plan, top: Kustomization): void {
  const configuration = toJson(applicationConfiguration([...configurations].map(({ value }) => value)));
  for (const { folder, path, document, rewritten } of kustomizations) {
    if (inputs.data.has(path)) {
      const source = sourceOf(document);
      inputs.findings.push({ ...kustomizationAsData(source.file), source });
    }
    const taught = withEntry(rewritten, 'configurations', inputs.addGenerated(configuration, folder));
    const final = path === top.path ? withEntry(taught, 'buildMetadata', ORIGIN_OPTION) : taught;
    inputs.copies.set(posix.join(ROOT_COPY, path), toJson(final));
  }
}

async function build(plan: Plan, top: Kustomization): Promise<Reading> {
  const { copies, budget, tree } = plan.inputs;
  const printed = await inSandbox('kustomize', budget, (sandbox) => {
    for (const [path, content] of copies) sandbox.write(path, content);
    return sandbox.run({
      // As in Flux, a file may lie outside its kustomization's folder. The plan has kept it inside the root.
      args: ['build', '--load-restrictor', 'LoadRestrictionsNone', `./${top.folder}`],
      seconds: SECONDS,
      file: tree.display(top.path),
      explain: (stderr) => explainFailure(stderr, plan, top),
    });
  });
  return { ...printed, documents: restoreOrigins(printed.documents, plan, top) };
}

/** Builds a folder with the real kustomize, once all that it will load is known to be local and inside the root. */
export function buildKustomization(folder: string, { tree, budget }: BuildContext): Promise<Reading> {
  const file = tree.display(folder);
  return withinLimits(file, async () => {
    const entry = tree.entry(folder);
    if (entry.type !== 'folder') return { documents: [], findings: [unreadableFinding(file, entry)] };
    const plan = new Plan(new BuildFiles(tree, budget));
    const { findings } = plan.inputs;
    plan.addFolder(entry.real, (problem) => findings.push({ ...problem, source: { file } }));
    const top = plan.kustomizations.at(-1);
    if (top) addKustomizations(plan, top);
    return top && findings.length === 0 ? build(plan, top) : { documents: [], findings };
  });
}
