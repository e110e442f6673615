import { posix } from 'node:path';
import {
  argoKustomizeSchema,
  fluxBuildSchema,
  kustomizeParameterSchema,
  renderKustomizeSchema,
} from '../../api/kustomize.ts';
import { type JsonObject, stringAt } from '../../kube/json.ts';
import { type Document, documentWithoutLines, joinReadings, type Reading } from '../document.ts';
import { withinLimits } from '../sandbox.ts';
import type { BuildContext, Underlay } from '../tool.ts';
import { editAsArgoCd } from './argocd.ts';
import { runBuild } from './build.ts';
import { madeFrom } from './edit.ts';
import { editAsFlux, readAsFlux, withCommonMetadata } from './flux.ts';
import { generateAsFlux, hasKustomization } from './flux-folder.ts';
import { BuildFiles, pathFrom } from './inputs.ts';
import type { KustomizeOptions } from './options.ts';
import { Plan } from './plan.ts';
import { parseSettings } from './settings.ts';
import { overlay } from './transform.ts';

const DIALECTS = {
  argocd: { schema: argoKustomizeSchema, edit: editAsArgoCd },
  'argocd-plugin': { schema: kustomizeParameterSchema, edit: editAsArgoCd },
  flux: { schema: fluxBuildSchema, edit: editAsFlux },
  render: { schema: renderKustomizeSchema, edit: editAsFlux },
} as const;

/** The hosts edit the kustomization itself, so their `namePrefix` replaces its own, where an overlay's would add to it. */
async function buildEdited(folder: string, options: KustomizeOptions, plan: Plan): Promise<Reading> {
  const { inputs } = plan;
  const source = { file: inputs.tree.display(folder) };
  const isFlux = options.as === 'flux';
  const found = plan.kustomizationIn(folder, (problem) => inputs.findings.push({ ...problem, source }), isFlux);
  if (!found) return runBuild(plan, undefined);
  const [path, written] = found;
  const edited = DIALECTS[options.as].edit(isFlux ? readAsFlux(written, inputs) : written, folder, options, inputs);
  return runBuild(plan, await plan.add(folder, edited, { path }));
}

async function buildGenerated(folder: string, options: KustomizeOptions, plan: Plan): Promise<Reading> {
  const { inputs } = plan;
  const generated = generateAsFlux(folder, documentWithoutLines(null, inputs.tree.display(folder)), inputs);
  return runBuild(plan, await plan.add(folder, editAsFlux(generated, folder, options, inputs)));
}

/** Flux drops such an object from what it has built. */
const isKustomization = ({ value }: Document): boolean =>
  stringAt(value, 'kind') === 'Kustomization' && stringAt(value, 'apiVersion') === 'kustomize.config.k8s.io/v1beta1';

async function withSettings(
  given: KustomizeOptions,
  context: BuildContext,
  build: (options: KustomizeOptions, plan: Plan) => Promise<Reading>,
): Promise<Reading> {
  const settings = parseSettings(DIALECTS[given.as].schema(), given.settings);
  if (Array.isArray(settings)) return { documents: [], findings: settings };
  const options = { ...given, settings };
  const { documents, findings } = await build(options, new Plan(new BuildFiles(context, options)));
  return { documents: documents.map((document) => withCommonMetadata(document, settings)), findings };
}

/** Builds a folder as Argo CD or Flux does without presync. */
export function buildAsHost(folder: string, given: KustomizeOptions, context: BuildContext): Promise<Reading> {
  return withSettings(given, context, async (options, plan) => {
    if (options.as !== 'flux') return buildEdited(folder, options, plan);
    const built = await (hasKustomization(folder, plan.inputs) ? buildEdited : buildGenerated)(folder, options, plan);
    return { ...built, documents: built.documents.filter((it) => !isKustomization(it)) };
  });
}

/** Under presync a path holds whatever any tool builds. Kustomizations stay bases, so patches know their old names. */
export function buildOver(underlay: Underlay, given: KustomizeOptions, context: BuildContext): Promise<Reading> {
  const { path, claimed, others } = underlay;
  const { tree } = context;
  const entry = tree.entry(path);
  if (!('real' in entry)) return Promise.resolve(others);
  const folder = entry.type === 'folder' ? entry.real : posix.dirname(entry.real);
  const build = async (options: KustomizeOptions, plan: Plan): Promise<Reading> => {
    const resources = claimed.map((base) => pathFrom(entry.type === 'folder' ? path : posix.dirname(path), base));
    if (resources.includes('./')) return buildEdited(folder, options, plan);
    const generated = documentWithoutLines(null, tree.display(path));
    const kustomization = madeFrom<JsonObject>(generated, resources.length > 0 ? { resources } : {});
    const edited = DIALECTS[options.as].edit(kustomization, folder, options, plan.inputs);
    return joinReadings([{ ...others, documents: [] }, await overlay(others.documents, edited, folder, plan)]);
  };
  return withinLimits(tree.display(path), () => withSettings(given, context, build));
}
