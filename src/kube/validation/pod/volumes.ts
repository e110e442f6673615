import {
  all,
  atMostOne,
  between,
  type Check,
  each,
  exactlyOne,
  filled,
  findRepeats,
  having,
  REQUIRED,
  required,
  struct,
  text,
  unlessGate,
} from '../checks.ts';
import { CLAIM_SPEC } from '../claim.ts';
import type { Field } from '../field.ts';
import { CLAIM_METADATA } from '../labels.ts';
import { DNS_LABEL, hasBackstep, NON_NEGATIVE_QUANTITY, RELATIVE_PATH, SUBDOMAIN } from '../values.ts';
import { CSI_DRIVER_NAME, VOLUME_SOURCES } from '../volume-sources.ts';
import { FILE_FIELD_REF, RESOURCE_FIELD_REF } from './downward-api.ts';

const MODE = between(0, 0o777, 'Write an octal mode with its zero, as in 0644, or in decimal, as in 420.');
const FILE_PATH = required(
  text((path) => !/^(?:\/|\.\.)/.test(path) && !hasBackstep(path), 'be a relative path without ".."'),
);
const KEYS = each(struct({ key: REQUIRED, path: FILE_PATH, mode: MODE }));

const DOWNWARD_FILES = each(
  struct(
    {
      path: FILE_PATH,
      mode: MODE,
      fieldRef: FILE_FIELD_REF,
      resourceFieldRef: all(RESOURCE_FIELD_REF, having('containerName')),
    },
    exactlyOne('fieldRef resourceFieldRef'),
  ),
);

const PROJECTIONS = each(
  struct(
    {
      secret: struct({ name: REQUIRED, items: KEYS }),
      configMap: struct({ name: REQUIRED, items: KEYS }),
      downwardAPI: struct({ items: DOWNWARD_FILES }),
      serviceAccountToken: struct({ path: FILE_PATH, expirationSeconds: between(600, 2 ** 32) }),
    },
    atMostOne('secret configMap downwardAPI serviceAccountToken'),
  ),
  ({ items }) => {
    const files = items.flatMap((source) =>
      ['secret', 'configMap', 'downwardAPI'].flatMap((key) => source.at(key, 'items').items),
    );
    findRepeats(files.map((file) => file.at('path')));
  },
);

const SOURCES: Readonly<Record<string, Check>> = {
  ...VOLUME_SOURCES,
  configMap: struct({ name: REQUIRED, defaultMode: MODE, items: KEYS }),
  csi: struct({ driver: required(CSI_DRIVER_NAME), nodePublishSecretRef: struct({ name: required(SUBDOMAIN) }) }),
  downwardAPI: struct({ defaultMode: MODE, items: DOWNWARD_FILES }),
  emptyDir: struct({ sizeLimit: NON_NEGATIVE_QUANTITY }),
  ephemeral: struct({
    volumeClaimTemplate: required(struct({ metadata: CLAIM_METADATA, spec: required(CLAIM_SPEC) })),
  }),
  gitRepo: struct({ repository: REQUIRED, directory: RELATIVE_PATH }),
  persistentVolumeClaim: having('claimName'),
  projected: struct({ defaultMode: MODE, sources: PROJECTIONS }),
  secret: struct({ secretName: REQUIRED, defaultMode: MODE, items: KEYS }),
};

/** A volume without a source is an `emptyDir`. */
export function checkVolume(volume: Field): void {
  required(DNS_LABEL)(volume.at('name'));
  const [source, ...others] = volume.members.filter(({ key, isSet }) => isSet && Object.hasOwn(SOURCES, key));
  const image = volume.at('image');
  if (image.isSet)
    unlessGate('ImageVolume', image).conflict('is not enabled by default', 'Remove it, unless the destination has it.');
  if (source) filled(SOURCES[source.key])(source);
  for (const other of others) other.exclude(source?.key);
}
