import { objectAt, scalarText } from '../../kube/json.ts';
import { isSopsEncrypted, type KubeObject } from '../../kube/object.ts';
import { holdsStandIn, isCiphertext } from '../../kube/unknown.ts';
import { type VariableDefinition, type Variables, variablesFrom } from './variables.ts';

type Entry = VariableDefinition & { readonly isEncrypted?: boolean };

function definitionsIn(object: KubeObject): Entry[] {
  const isSecret = object.kind === 'Secret';
  const entries = (field: string, encoding: BufferEncoding): Entry[] =>
    Object.entries(objectAt(object, field) ?? {}).map(([name, text]) => ({
      name,
      value: Buffer.from(scalarText(text), encoding).toString(),
      isSecret,
      isEncrypted: isSopsEncrypted(object) && isCiphertext(text),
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

/** As `postBuildVariables`, from objects in Git: one may be encrypted, or `undefined` because it is not at hand. */
export function postBuildVariablesInGit(
  objects: readonly (KubeObject | undefined)[],
  inline: Readonly<Record<string, string>>,
): Variables {
  const entries: Entry[] = [
    ...objects.flatMap((object) => (object ? definitionsIn(object) : [])),
    ...Object.entries(inline).map(([name, value]) => ({ name, value })),
  ];
  const last = [...new Map(entries.map((entry) => [entry.name, entry])).values()];
  const isUnknown = ({ value, isEncrypted }: Entry): boolean => isEncrypted || holdsStandIn(value);
  return {
    ...variablesFrom(last.filter((entry) => !isUnknown(entry))),
    unknown: last.filter(isUnknown).map(({ name }) => name),
    incomplete: objects.includes(undefined),
  };
}
