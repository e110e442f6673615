import { posix } from 'node:path';
import { stringAt } from '../kube/json.ts';
import { Budget } from '../source/budget.ts';
import { decodeText } from '../source/decode.ts';
import type { Document, Manifest, Reading } from '../source/document.ts';
import { readBytes } from '../source/file.ts';
import { flattenAll, identify } from '../source/identify.ts';
import type { SourceTool } from '../source/tool.ts';
import { DIRECTORY } from '../source/tools.ts';
import type { FileTree } from '../source/tree.ts';
import { type Claim, type Inventory, walk } from '../source/walk.ts';
import { parseYaml } from '../source/yaml/parse.ts';

/** The API groups whose objects define apps. */
export const DEFINING_GROUPS =
  /\b(?:argoproj\.io|presync\.dev|fluxcd\.controlplane\.io|kustomize\.toolkit\.fluxcd\.io)\/v\d/;

/** Other dot-folders hold the files of tools, such as copies of modules and CI's fixtures. */
const DEPLOYMENT_FOLDER = /^\.(?:argo(?:-?cd)?|flux(?:cd)?|gitops|k8s|kubernetes|deploy)$/;

const isForeign = (name: string): boolean =>
  name === 'node_modules' || (name.startsWith('.') && !DEPLOYMENT_FOLDER.test(name));

/** Unlike an app's walk, this enters kustomizations and charts, which is where most Applications are kept. */
export function scan(tree: FileTree, paths: readonly string[], covered: ReadonlySet<string> = new Set()): Inventory {
  const skip = (path: string): boolean => covered.has(path) || isForeign(posix.basename(path));
  const present = paths.filter((path) => !covered.has(path) && tree.entry(path).type !== 'missing');
  return walk(tree, present, { budget: new Budget(), enter: true, hidden: true, skip });
}

/** The tool without which a file is no YAML. */
export function generatorOf({ tool, within }: Claim): SourceTool | undefined {
  return tool.templated ? tool : within && generatorOf(within);
}

/** The objects of a file whose text matches every pattern. Most files of a repository are thus never parsed. One that cannot be read may be any. */
export function readIfMatching(
  tree: FileTree,
  claim: Claim,
  patterns: readonly RegExp[],
): Reading<Manifest> | undefined {
  const { file: path } = claim;
  const budget = new Budget();
  const content = readBytes(tree, path, budget);
  if ('rule' in content) return { documents: [], findings: [content] };
  const text = decodeText(content, tree.display(path));
  // A file in the wrong encoding still shows its ASCII, and passing over it would hide its apps.
  const legible = typeof text === 'string' ? text : Buffer.from(content).toString('latin1').replaceAll('\0', '');
  if (!patterns.every((pattern) => pattern.test(legible))) return undefined;
  if (typeof text !== 'string') return { documents: [], findings: [text] };
  if (claim.tool !== DIRECTORY) return { documents: [], findings: [] };
  return manifestsOf(parseYaml(text, { file: tree.display(path), home: { tree, path }, budget }), budget);
}

function mayDefineApp({ value }: Document): boolean {
  const [apiVersion = '', kind = ''] = ['apiVersion', 'kind'].map((field) => stringAt(value, field));
  return DEFINING_GROUPS.test(apiVersion) || /^(?:Application|ApplicationSet|Render)$/.test(kind);
}

/** Only a broken definition is a finding. A kustomization that quotes one in a patch, say, need not be a manifest. */
export function manifestsOf(reading: Reading, budget: Budget): Reading<Manifest> {
  const flat = flattenAll(reading, budget);
  const identified = flat.documents.map((document) => ({ document, ...identify([document]) }));
  return {
    documents: identified.flatMap(({ documents }) => documents),
    findings: [
      ...flat.findings,
      ...identified.flatMap(({ document, findings }) => (mayDefineApp(document) ? findings : [])),
    ],
  };
}
