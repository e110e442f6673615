import { fluxBuildSchema } from '../../api/kustomize.ts';
import { type JsonObject, stringAt } from '../../kube/json.ts';
import { type Document, type Reading, sourceOf } from '../document.ts';
import { flattenAll } from '../identify.ts';
import { withinLimits } from '../sandbox.ts';
import type { BuildContext } from '../tool.ts';
import { runBuild } from './build.ts';
import { fieldOf, itemsOf, madeFrom, withItems } from './edit.ts';
import { BuildFiles } from './inputs.ts';
import { Plan } from './plan.ts';
import { parseSettings } from './settings.ts';

const hasKind = ({ value }: Document): boolean => stringAt(value, 'kind') !== undefined;

/** Builds a kustomization that is in no file, in `folder`, with `documents` among its resources. */
export async function overlay(
  documents: readonly Document[],
  kustomization: Document<JsonObject>,
  folder: string,
  plan: Plan,
): Promise<Reading> {
  if (Object.keys(kustomization.value).length === 0) return { documents, findings: plan.inputs.findings };
  const built = await runBuild(plan, await plan.add(folder, kustomization, { built: documents.filter(hasKind) }));
  // Kustomize would fail on data, which a later stage reports or skips.
  return { ...built, documents: [...built.documents, ...documents.filter((it) => !hasKind(it))] };
}

/** Applies the `patches` and `images` of `settings` to what is already built, as a HelmRelease's post-renderer does. */
export function transform(documents: readonly Document[], settings: Document, context: BuildContext): Promise<Reading> {
  return withinLimits(sourceOf(settings).file, async () => {
    const parsed = parseSettings(fluxBuildSchema(), settings);
    if (Array.isArray(parsed)) return { documents: [], findings: parsed };
    const kustomization = ['patches', 'images'].reduce(
      (edited, field) => withItems(edited, field, itemsOf(fieldOf(parsed, field))),
      madeFrom<JsonObject>(settings, {}),
    );
    const flat = flattenAll({ documents, findings: [] }, context.budget);
    const plan = new Plan(new BuildFiles(context, { as: 'flux', settings: parsed }));
    return flat.findings.length > 0 ? flat : overlay(flat.documents, kustomization, '.', plan);
  });
}
