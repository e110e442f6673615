import type { Patch } from '../../api/application.ts';
import { formatPath, type Json, jsonEquals, type Path, startsWithPath, stringAt, valueAt } from '../../kube/json.ts';
import { type KubeObject, nameOf } from '../../kube/object.ts';
import type { RuleId } from '../../report/catalogue/index.ts';
import type { Finding } from '../../report/finding.ts';
import { closestWord, listed } from '../../report/wording.ts';
import type { Budget } from '../../source/budget.ts';
import { type Document, findingIn } from '../../source/document.ts';
import { keepText } from '../../source/keep-text.ts';
import type { Origin, Resource } from '../../source/resource.ts';
import type { Expansion } from '../expander.ts';
import { NAME_LABEL } from './blueprint.ts';
import { AZURE_API_VERSION } from './identity.ts';
import { applyOperation, type Edit, mutableCopy } from './json-patch.ts';
import { type Sources, sourceOrigin } from './origins.ts';

interface Applied extends Edit {
  /** The operation's path in the source. */
  readonly setting: Path;
}

/** What says which object this is, which pods it selects, and which persona it answers to. */
const PROTECTED: readonly Path[] = [
  ['apiVersion'],
  ['kind'],
  ['metadata', 'name'],
  ['metadata', 'namespace'],
  ['metadata', 'labels', NAME_LABEL],
  ['spec', 'selector'],
  ['spec', 'podSelector'],
  ['spec', 'endpointSelector'],
  ['spec', 'template', 'metadata', 'labels', 'app'],
];

/** Where `path` was before an item went into or out of a list on the way to it. */
function beforeEdit(path: Path, { type, path: edited }: Edit): Path {
  const depth = edited.length - 1;
  const [index, at] = [path[depth], edited[depth]];
  if (type === 'replace' || typeof index !== 'number' || typeof at !== 'number') return path;
  if (index < at || !startsWithPath(path, edited.slice(0, depth))) return path;
  return path.with(depth, type === 'insert' ? index - 1 : index + 1);
}

function patchedOrigin(resource: Resource, edits: readonly Applied[], sources: Sources, path: Path): Origin {
  let earlier = path;
  for (const edit of edits.toReversed()) {
    const closesGap = edit.type === 'remove' && typeof edit.path.at(-1) === 'number';
    if (!closesGap && startsWithPath(earlier, edit.path)) {
      const inValue = sourceOrigin(sources, [...edit.setting, 'value', ...earlier.slice(edit.path.length)]);
      return { ...(inValue.written ? inValue : sourceOrigin(sources, edit.setting)), by: 'patch' };
    }
    earlier = beforeEdit(earlier, edit);
  }
  return resource.origin(earlier);
}

function isObjectStill(value: Json): value is KubeObject {
  const identified = [['apiVersion'], ['kind'], ['metadata', 'name'], ['metadata', 'namespace']];
  return identified.every((path) => stringAt(value, ...path)) && valueAt(value, 'items') === undefined;
}

class Patcher {
  readonly findings: Finding[] = [];
  readonly #sources: Sources;
  readonly #budget: Budget;

  constructor(sources: Sources, budget: Budget) {
    this.#sources = sources;
    this.#budget = budget;
  }

  #report(path: Path, rule: RuleId, message: string, remedy: string): void {
    this.findings.push(findingIn(this.#sources.manifest, path, { rule, message, remedy }));
  }

  noTarget({ target }: Patch, setting: Path, resources: readonly Resource[]): void {
    const kinds = resources.map(({ object }) => object.kind);
    const meant = closestWord(target.kind, kinds);
    const message = `This Application generates no ${[target.kind, target.name].join(' ').trim()}.`;
    const name = nameOf(this.#sources.manifest.value);
    this.#report(
      [...setting, 'target'],
      'input.invalid',
      message,
      `Target the ${meant ?? listed(kinds, 'or')} named ${name}.`,
    );
  }

  #guard(before: KubeObject, after: Json, edits: readonly Applied[]): void {
    const changed = PROTECTED.find((path) => !jsonEquals(valueAt(before, ...path), valueAt(after, ...path)));
    const isAzure = before.apiVersion === AZURE_API_VERSION;
    const touches = ({ path }: Edit): boolean =>
      changed !== undefined && (startsWithPath(path, changed) || startsWithPath(changed, path));
    const culprit = isAzure ? edits[0] : edits.find(touches);
    if (!culprit) return;
    const message = isAzure
      ? `The ${before.kind} cannot be patched: it could then take over another team's identity.`
      : `${formatPath(changed ?? [])} of the ${before.kind} cannot be patched: other objects and rules find it by that.`;
    this.#report([...culprit.setting, 'path'], 'application.protected-field', message, 'Remove this operation.');
  }

  apply(resource: Resource, { patch }: Patch, setting: Path): Resource {
    const { kind } = resource.object;
    const value = mutableCopy(resource.object, this.#budget);
    const edits: Applied[] = [];
    for (const [index, operation] of patch.entries()) {
      const at = [...setting, 'patch', index];
      const result = applyOperation(value, operation, this.#budget);
      if (typeof result === 'string') {
        const remedy = `Render without the patch to see the ${kind}'s fields. "add" makes one level at a time, and "/" in a key is written "~1".`;
        this.#report([...at, 'path'], 'input.invalid', `The ${operation.op} on the ${kind} fails: ${result}.`, remedy);
        return resource;
      }
      edits.push(...result.map((edit) => ({ ...edit, setting: at })));
    }
    if (!isObjectStill(value)) {
      this.#report(
        setting,
        'input.invalid',
        `After this patch the ${kind} is no Kubernetes object.`,
        'Leave its kind, name and namespace in place.',
      );
      return resource;
    }
    this.#guard(resource.object, value, edits);

    const origin = (path: Path): Origin => patchedOrigin(resource, edits, this.#sources, path);
    const locate: Document['locate'] = (path) => {
      const { document, path: written } = origin(path).written ?? { document: resource.manifest, path: [] };
      return document.locate(written);
    };
    return { object: keepText({ value, locate }).value as KubeObject, manifest: resource.manifest, origin };
  }
}

/** The escape hatch. It runs before the rules, so a patched object faces them like any other. */
export function applyPatches(
  generated: readonly Resource[],
  patches: readonly Patch[],
  sources: Sources,
  budget: Budget,
): Expansion {
  const patcher = new Patcher(sources, budget);
  let resources = generated;
  for (const [index, patch] of patches.entries()) {
    const setting = ['spec', 'patches', index];
    const { kind, name } = patch.target;
    const target = resources.find(({ object }) => object.kind === kind && (name ?? nameOf(object)) === nameOf(object));
    if (target) resources = resources.map((it) => (it === target ? patcher.apply(it, patch, setting) : it));
    else patcher.noTarget(patch, setting, resources);
  }
  return { resources, findings: patcher.findings };
}
