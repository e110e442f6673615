import { objectAt, scalarText } from '../../kube/json.ts';
import type { KubeObject } from '../../kube/object.ts';
import { type VariableDefinition, type Variables, variablesFrom } from './variables.ts';

function definitionsIn(object: KubeObject): VariableDefinition[] {
  const isSecret = object.kind === 'Secret';
  const entries = (field: string, encoding: BufferEncoding): VariableDefinition[] =>
    Object.entries(objectAt(object, field) ?? {}).map(([name, text]) => ({
      name,
      value: Buffer.from(scalarText(text), encoding).toString(),
      isSecret,
    }));
  return isSecret ? [...entries('data', 'base64'), ...entries('stringData', 'utf8')] : entries('data', 'utf8');
}

/** As in Flux, later ConfigMaps and Secrets win over earlier ones, and inline variables over all. */
export function postBuildVariables(
  objects: readonly KubeObject[],
  inline: Readonly<Record<string, string>>,
): Variables {
  return variablesFrom([
    ...objects.flatMap(definitionsIn),
    ...Object.entries(inline).map(([name, value]) => ({ name, value })),
  ]);
}
