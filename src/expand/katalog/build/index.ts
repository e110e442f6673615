import { CONTROL_FIELDS, type EntryOf, type ListName } from '../../../api/katalog/resources.ts';
import { copied, type DraftObject } from '../../draft.ts';
import { ACCESS_BUILDERS } from './access.ts';
import type { Builders } from './builder.ts';
import { CAPACITY_BUILDERS } from './capacity.ts';
import { NETWORK_BUILDERS } from './network.ts';
import { STORAGE_BUILDERS } from './storage.ts';
import { WORKLOAD_BUILDERS } from './workloads.ts';

const NOT_CONTENT = [
  ...Object.keys(CONTROL_FIELDS),
  'apiVersion',
  'kind',
  'metadata',
  'status',
  'hasStatus',
  'namespaced',
];

function custom(entry: EntryOf<'custom'>): DraftObject {
  return copied(entry, ...Object.keys(entry).filter((key) => !NOT_CONTENT.includes(key)));
}

export const BUILDERS: Builders<ListName> = {
  ...WORKLOAD_BUILDERS,
  ...NETWORK_BUILDERS,
  ...CAPACITY_BUILDERS,
  ...STORAGE_BUILDERS,
  ...ACCESS_BUILDERS,
  // The entry gives its own type.
  custom: { apiVersion: '', kind: '', suffix: '-custom', build: custom },
};
