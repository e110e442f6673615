import type { Generator } from '../../../api/application-set.ts';
import { isObject, type JsonObject, type Path } from '../../../kube/json.ts';
import { sourceOf } from '../../../source/document.ts';
import { untyped } from '../../../template/sprig/arguments.ts';
import { isMap, isSlice, type ValueMap } from '../../../template/values.ts';
import { invalid, type Parameters, type SetContext } from './context.ts';
import { yamlValue } from './functions.ts';

/** Without Go templates an element holds text, and more text under `values`. */
function plainElement(element: JsonObject, at: Path, context: SetContext): ValueMap {
  const members = Object.entries(element).flatMap(([key, value]) =>
    key === 'values' && isObject(value)
      ? Object.entries(value).map(([inner, member]) => ({ path: [key, inner], value: member }))
      : [{ path: [key], value }],
  );
  return new Map(
    members.map(({ path, value }) => {
      if (typeof value === 'string') return [path.join('.'), value];
      throw invalid(context, [...at, ...path], {
        message: `${path.join('.')} is not text, which Argo CD needs it to be without goTemplate.`,
        remedy: 'Put it in quotes, or set spec.goTemplate to true.',
      });
    }),
  );
}

export function fromList(
  { elements, elementsYaml }: NonNullable<Generator['list']>,
  at: Path,
  context: SetContext,
): Parameters[] {
  const written = (elements ?? []).map((element, index) => {
    const path = [...at, 'elements', index];
    const values = context.spec.goTemplate ? (untyped(element) as ValueMap) : plainElement(element, path, context);
    return { values, source: () => sourceOf(context.set, path) };
  });
  const path = [...at, 'elementsYaml'];
  const parsed = yamlValue(elementsYaml ?? '', context.budget);
  if (parsed === null) return written;
  if (!isSlice(parsed) || !parsed.every(isMap)) {
    const remedy = 'Make it give one, as {{ .items | toJson }} does for a list that every parameter set has.';
    throw invalid(context, path, { message: 'elementsYaml is not a list of maps in YAML.', remedy });
  }
  return [...written, ...parsed.map((values) => ({ values, source: () => sourceOf(context.set, path) }))];
}
