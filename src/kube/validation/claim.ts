import { type Check, each, filled, oneOf, REQUIRED, required, struct } from './checks.ts';
import type { Field } from './field.ts';
import { LABEL_SELECTOR } from './labels.ts';
import { POSITIVE_QUANTITY, SUBDOMAIN } from './values.ts';

export const VOLUME_MODE: Check = filled(oneOf('Filesystem Block'));

export const ACCESS_MODES: Check = required(
  each(filled(oneOf('ReadWriteOnce ReadOnlyMany ReadWriteMany ReadWriteOncePod')), (list) => {
    const modes = new Set(list.items.map(({ text }) => text));
    if (!modes.has('ReadWriteOncePod') || modes.size === 1) return;
    list.conflict('has ReadWriteOncePod beside another mode', 'Keep either that mode or the others.');
  }),
);

const DATA_SOURCE: Check = struct({ name: REQUIRED, kind: REQUIRED, apiGroup: SUBDOMAIN }, (source) => {
  const kind = source.at('kind').text;
  if (kind && kind !== 'PersistentVolumeClaim') source.at('apiGroup').require(`for a ${kind}`);
});

/** Of a claim, the server drops a lone `dataSource` that is neither a claim nor a snapshot. */
function isDropped(source: Field): boolean {
  const type = `${source.at('kind').text}.${source.at('apiGroup').text}`;
  const isKnown = type === 'PersistentVolumeClaim.' || type === 'VolumeSnapshot.snapshot.storage.k8s.io';
  return !isKnown && source.root.at('kind').text === 'PersistentVolumeClaim';
}

function checkDataSources(spec: Field): void {
  const [source, ref] = [spec.at('dataSource'), spec.at('dataSourceRef')];
  // Without its feature gate, a reference to another namespace is dropped.
  if (ref.at('namespace').isFilled) return;
  if (ref.isSet) DATA_SOURCE(ref);
  if (!source.isSet || (!ref.isSet && isDropped(source))) return;
  DATA_SOURCE(source);
  if (ref.isSet && ['apiGroup', 'kind', 'name'].some((key) => source.at(key).text !== ref.at(key).text)) {
    source.conflict('differs from dataSourceRef', 'Keep only one of the two.');
  }
}

export const CLAIM_SPEC: Check = struct(
  {
    accessModes: ACCESS_MODES,
    selector: LABEL_SELECTOR,
    storageClassName: SUBDOMAIN,
    volumeAttributesClassName: SUBDOMAIN,
    volumeMode: VOLUME_MODE,
  },
  (spec) => required(POSITIVE_QUANTITY)(spec.at('resources', 'requests', 'storage')),
  checkDataSources,
);
