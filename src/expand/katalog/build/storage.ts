import type { EntryOf } from '../../../api/katalog/resources.ts';
import { copied, type DraftObject, from, unlessEmpty } from '../../draft.ts';
import type { Builders, Building } from './builder.ts';

function secret({ type = 'Opaque', data }: EntryOf<'secrets'>, building: Building): DraftObject {
  if (!unlessEmpty(data)) building.reject([], 'needs data');
  return { type: from('type', type), stringData: from('data', data) };
}

function claim(entry: EntryOf<'persistentVolumeClaims'>): DraftObject {
  return {
    spec: {
      ...copied(entry, 'storageClassName', 'volumeName'),
      accessModes: from('accessModes', entry.accessModes ?? ['ReadWriteOnce']),
      volumeMode: from('volumeMode', entry.volumeMode ?? 'Filesystem'),
      resources: { requests: copied(entry, 'storage') },
    },
  };
}

function volume(entry: EntryOf<'persistentVolumes'>, building: Building): DraftObject {
  const { hostPath, csiDriver, csiVolumeHandle } = entry;
  if (!hostPath && !(csiDriver && csiVolumeHandle))
    building.reject([], 'needs hostPath, or csiDriver and csiVolumeHandle');
  const csi = { driver: from('csiDriver', csiDriver), volumeHandle: from('csiVolumeHandle', csiVolumeHandle) };
  return {
    spec: {
      ...copied(entry, 'storageClassName'),
      capacity: { storage: from('capacity', entry.capacity) },
      accessModes: from('accessModes', entry.accessModes ?? ['ReadWriteOnce']),
      persistentVolumeReclaimPolicy: from('reclaimPolicy', entry.reclaimPolicy ?? 'Retain'),
      ...(hostPath ? { hostPath: { path: from('hostPath', hostPath) } } : { csi }),
    },
  };
}

export const STORAGE_BUILDERS: Builders<'configMaps' | 'secrets' | 'persistentVolumeClaims' | 'persistentVolumes'> = {
  configMaps: { apiVersion: 'v1', kind: 'ConfigMap', suffix: '-config', build: (entry) => copied(entry, 'data') },
  secrets: { apiVersion: 'v1', kind: 'Secret', suffix: '-secret', build: secret },
  persistentVolumeClaims: { apiVersion: 'v1', kind: 'PersistentVolumeClaim', build: claim },
  persistentVolumes: { apiVersion: 'v1', kind: 'PersistentVolume', build: volume },
};
