import {
  atMostOne,
  type Check,
  distinctBy,
  each,
  filled,
  oneOf,
  REQUIRED,
  required,
  shown,
  struct,
  unknownName,
} from '../checks.ts';
import type { Field } from '../field.ts';
import { NO_BACKSTEP, RELATIVE_PATH } from '../values.ts';

/** The volumes of a pod by name, and whether each is a claim. */
export type VolumeNames = ReadonlyMap<string, boolean>;

function checkPropagation(mount: Field): void {
  const [propagation, recursive] = [mount.at('mountPropagation'), mount.at('recursiveReadOnly')];
  if (propagation.text === 'Bidirectional' && mount.parent.parent.at('securityContext', 'privileged').value !== true) {
    propagation.conflict(
      'is Bidirectional, which needs a privileged container',
      'Use HostToContainer, or set securityContext.privileged.',
    );
  }
  if (recursive.text !== 'Enabled' && recursive.text !== 'IfPossible') return;
  if (mount.at('readOnly').value !== true)
    recursive.forbid('unless readOnly is true', 'Set readOnly: true, or remove it.');
  if (propagation.isSet && propagation.text !== 'None') recursive.forbid('beside mountPropagation');
}

export const MOUNTS: Check = each(
  struct(
    {
      name: REQUIRED,
      mountPath: REQUIRED,
      subPath: RELATIVE_PATH,
      subPathExpr: RELATIVE_PATH,
      mountPropagation: filled(oneOf('None HostToContainer Bidirectional')),
      recursiveReadOnly: filled(oneOf('Disabled IfPossible Enabled')),
    },
    atMostOne('subPath subPathExpr'),
    checkPropagation,
  ),
  distinctBy('mountPath'),
);

export const DEVICES: Check = each(
  struct({ name: REQUIRED, devicePath: required(NO_BACKSTEP) }),
  distinctBy('name'),
  distinctBy('devicePath'),
);

export function checkVolumeUse(container: Field, volumes: VolumeNames): void {
  const [mounts, devices] = [container.at('volumeMounts').items, container.at('volumeDevices').items];
  for (const use of [...mounts, ...devices]) {
    const name = use.at('name');
    if (name.text === '' || volumes.has(name.text)) continue;
    unknownName(name, 'volume', volumes.keys());
  }
  if (devices.length === 0) return;
  const [names, paths] = ['name', 'mountPath'].map((key) => new Set(mounts.map((mount) => mount.at(key).text)));
  for (const device of devices) {
    const [name, path] = [device.at('name'), device.at('devicePath')];
    if (volumes.get(name.text) === false) name.conflict(`is ${shown(name)}, but only a claim can be a block device`);
    if (names?.has(name.text))
      name.conflict(`is ${shown(name)}, which is in volumeMounts too`, 'Keep only one of the two.');
    if (paths?.has(path.text)) path.conflict(`is ${shown(path)}, which is a mountPath too`);
  }
}
