import type { Reading } from '../document.ts';
import { unreadableFinding } from '../file.ts';
import { withinLimits } from '../sandbox.ts';
import type { BuildContext } from '../tool.ts';
import { runBuild } from './build.ts';
import { BuildFiles } from './inputs.ts';
import { Plan } from './plan.ts';

/** Builds a folder with the real kustomize, once all that it will load is known to be at hand and inside the root. */
export function buildKustomization(folder: string, context: BuildContext): Promise<Reading> {
  const file = context.tree.display(folder);
  return withinLimits(file, async () => {
    const entry = context.tree.entry(folder);
    if (entry.type !== 'folder') return { documents: [], findings: [unreadableFinding(file, entry)] };
    if (context.kustomize) return (await import('./defined.ts')).buildAsHost(entry.real, context.kustomize, context);
    const plan = new Plan(new BuildFiles(context));
    await plan.addFolder(entry.real, (problem) => plan.inputs.findings.push({ ...problem, source: { file } }));
    return runBuild(plan, plan.kustomizations.at(-1));
  });
}
