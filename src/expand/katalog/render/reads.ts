import { isObject, type Json, type Path, valueAt } from '../../../kube/json.ts';
import { dataPathOf, functionOf, inputOf, type Operand, operandsOf } from '../../../template/syntax.ts';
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

/** The input or note that an operand stands for. */
function definitionOf(operand: Operand, { library, inputs }: Bindings): Part | undefined {
  return inputs?.get(inputOf(operand) ?? '')?.binding ?? library.notes.get(functionOf(operand) ?? '');
}

function fieldOf(operand: Operand, { variables }: Bindings): Path {
  const [root = '', ...rest] = dataPathOf(operand);
  return [...(variables?.get(root) ?? [root]), ...rest];
}

/** The fields of the resource's spec that a template reads, directly or through inputs and notes. */
export function fieldsReadBy(part: Part, bindings: Bindings): Path[] {
  const fields: Path[] = [];
  const queue = [part];
  for (const { value } of queue) {
    const template = isTemplate(value) ? bindings.library.templates.get(value) : undefined;
    for (const operand of template ? operandsOf(template) : []) {
      fields.push(fieldOf(operand, bindings));
      const next = definitionOf(operand, bindings);
      if (next && queue.length < MOST_VISITS) queue.push(next);
    }
  }
  return fields.filter(([root]) => root === 'spec');
}

/** The field that a user would edit: the first that the resource sets, or else the first at all. */
export function likeliestField(fields: readonly Path[], resource: Json): Path | undefined {
  const isSet = (path: Path): boolean => valueAt(resource, ...path) !== undefined;
  return fields.find((path) => isSet(path) && !isObject(valueAt(resource, ...path))) ?? fields[0];
}
