import { objectAt, stringAt, valueAt } from '../json.ts';
import { quantityOf } from '../quantity.ts';
import type { Difference } from './difference.ts';
import { type RefusedChange, refusedAt, type Update } from './update.ts';

const SIZE = 'spec.resources.requests.storage';
const CLASS_ANNOTATION = 'volume.beta.kubernetes.io/storage-class';
const NOT_SOURCES =
  'accessModes capacity claimRef mountOptions nodeAffinity persistentVolumeReclaimPolicy storageClassName volumeAttributesClassName';

function isFirstSet({ was }: Difference): boolean {
  return was === undefined;
}

function whyNotLarger({ before, isStored, facts }: Update): string | undefined {
  const name =
    stringAt(before, 'metadata', 'annotations', CLASS_ANNOTATION) ?? stringAt(before, 'spec', 'storageClassName');
  if (name === '' || (name === undefined && isStored)) return 'a claim without a StorageClass cannot grow';
  return name && facts.allowsExpansion(name) === false
    ? `the StorageClass ${name} does not set allowVolumeExpansion`
    : undefined;
}

function whyNotResized(update: Update, was: bigint, is: bigint): string | undefined {
  const status = update.isStored ? objectAt(update.before, 'status') : undefined;
  if ((status?.phase ?? 'Bound') !== 'Bound') return 'a claim cannot be resized until it is bound';
  if (is > was) return whyNotLarger(update);
  // An expansion that has failed may be taken back in part.
  return is > (quantityOf(valueAt(status, 'capacity', 'storage'))?.nanos ?? was) ? undefined : 'a claim cannot shrink';
}

function sizeChanges(update: Update): RefusedChange[] {
  const sizes = [update.before, update.after].map((claim) => stringAt(claim, ...SIZE.split('.')));
  const [was, is] = sizes.map((size) => quantityOf(size)?.nanos);
  const reason = was !== undefined && is !== undefined && was !== is && whyNotResized(update, was, is);
  return reason ? refusedAt(SIZE, { message: `${SIZE} changes from ${sizes[0]} to ${sizes[1]}, but ${reason}.` }) : [];
}

export function claimChanges(update: Update): RefusedChange[] {
  // The server copies each of these two to the other.
  const hasSource = ['dataSource', 'dataSourceRef'].some((key) => valueAt(update.before, 'spec', key));
  const isCopy = (it: Difference): boolean => hasSource && isFirstSet(it);
  return [
    ...['spec.accessModes', 'spec.selector', 'spec.volumeMode'].flatMap((name) => update.fixed(name)),
    ...['spec.storageClassName', 'spec.volumeName'].flatMap((name) =>
      update.fixed(name, { leftOut: 'kept', except: isFirstSet }),
    ),
    ...['spec.dataSource', 'spec.dataSourceRef'].flatMap((name) =>
      update.fixed(name, { except: (it) => isCopy(it) || it.is === undefined }),
    ),
    ...update.fixed('spec.resources.limits', { leftOut: 'kept' }),
    ...sizeChanges(update),
  ];
}

export function volumeChanges(update: Update): RefusedChange[] {
  const fields = new Set(
    [update.after, update.before].flatMap((volume) => Object.keys(objectAt(volume, 'spec') ?? {})),
  );
  for (const name of NOT_SOURCES.split(' ')) fields.delete(name);
  const except = (it: Difference): boolean => it.path[2] === 'controllerExpandSecretRef' && isFirstSet(it);
  const doubt = update.facts.isNewer ? 'Later releases of Kubernetes have a feature gate that allows it.' : undefined;
  const hadAffinity = valueAt(update.before, 'spec', 'nodeAffinity') !== undefined;
  // A label may move from its beta name to its final one.
  const isRenamed = ({ was }: Difference): boolean => typeof was === 'string' && was.includes('beta.kubernetes.io/');
  return [
    ...[...fields].flatMap((name) => update.fixed(`spec.${name}`, { leftOut: 'unsure', except })),
    ...(hadAffinity ? update.fixed('spec.nodeAffinity', { leftOut: 'kept', except: isRenamed, doubt }) : []),
  ];
}
