import type { EntryOf, ListName } from '../../../api/katalog/resources.ts';
import type { Path } from '../../../kube/json.ts';
import { type DraftObject, from } from '../../draft.ts';
import type { Dialect } from '../dialects.ts';

export interface Building {
  readonly name: string;
  readonly namespace: string;
  /** The custom resource's name. */
  readonly owner: string;
  readonly dialect: Dialect;
  /** Records that the entry cannot be built. `requirement` continues a sentence that starts with the field. */
  readonly reject: (field: Path, requirement: string) => void;
}

export interface Builder<List extends ListName> {
  readonly apiVersion: string;
  readonly kind: string;
  /** Follows the resource's name in the default name. Without one, an entry has to be named. */
  readonly suffix?: string;
  /** The object without its type and metadata. */
  readonly build: (entry: EntryOf<List>, building: Building) => DraftObject;
}

export type Builders<Lists extends ListName> = { readonly [List in Lists]: Builder<List> };

export function ownerSelector({ dialect, owner }: Building): DraftObject {
  return { [dialect.ownerLabel]: owner };
}

/** Each label with its own mark, so that those which presync adds are not put down to the entry. */
export function labelsOf(
  labels: Readonly<Record<string, string>> | undefined,
  building: Building,
  prefix: Path = [],
): DraftObject {
  return {
    ...markedMap([...prefix, 'labels'], labels),
    [`${building.dialect.group}/managed`]: 'true',
    ...ownerSelector(building),
  };
}

export function markedMap(field: Path, map: Readonly<Record<string, string>> = {}): DraftObject {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, from([...field, key], value)]));
}
