import { isObject, type Json, type Path, valueAt } from '../../../kube/json.ts';
import { dataPathOf, functionOf, operandsOf, type Template } from '../../../template/syntax.ts';
import type { Inputs, Library } from '../model.ts';
import { isTemplate, type Part } from '../part.ts';

const MOST_VISITS = 50;

/** What the names in a template stand for. */
export interface Bindings {
  readonly library: Library;
  readonly inputs?: Inputs;
  /** The variables of `forEach`, as paths into the resource. */
  readonly variables?: ReadonlyMap<string, Path>;
}

/** The path that each operand reads. `index .inputs "image"` reads `.inputs.image`, and so does `get`. */
function pathsReadBy(template: Template): (readonly string[])[] {
  return template.commands.flatMap(({ head, args }) => {
    const [subject, ...keys] = args;
    const names = keys.flatMap(({ term }) =>
      term.kind === 'constant' && typeof term.value === 'string' ? term.value : [],
    );
    const isLookup = ['index', 'get'].includes(functionOf(head) ?? '') && names.length === keys.length;
    return subject && isLookup && dataPathOf(subject).length > 0
      ? [[...dataPathOf(subject), ...names]]
      : [head, ...args].map(dataPathOf);
  });
}

/** The fields of the resource's spec that a template reads, directly or through inputs and notes. */
export function fieldsReadBy(part: Part, bindings: Bindings): Path[] {
  const fields: Path[] = [];
  const queue = [part];
  for (const { value } of queue) {
    const template = isTemplate(value) ? bindings.library.templates.get(value) : undefined;
    if (!template) continue;
    const paths = pathsReadBy(template);
    for (const [root = '', ...rest] of paths) fields.push([...(bindings.variables?.get(root) ?? [root]), ...rest]);
    const inputs = paths.map(([root, name = '']) =>
      root === 'inputs' ? bindings.inputs?.get(name)?.binding : undefined,
    );
    const notes = operandsOf(template).map((operand) => bindings.library.notes.get(functionOf(operand) ?? ''));
    for (const next of [...inputs, ...notes]) if (next && queue.length < MOST_VISITS) queue.push(next);
  }
  return fields.filter(([root]) => root === 'spec');
}

/** The field that a user would edit: the first that the resource sets, or else the first at all. */
export function likeliestField(fields: readonly Path[], resource: Json): Path | undefined {
  const isSet = (path: Path): boolean => valueAt(resource, ...path) !== undefined;
  return fields.find((path) => isSet(path) && !isObject(valueAt(resource, ...path))) ?? fields[0];
}
