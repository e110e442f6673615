import { isDnsSubdomain } from '../names.ts';
import {
  all,
  atMostBytes,
  between,
  type Check,
  exactlyOne,
  filled,
  having,
  oneOf,
  REQUIRED,
  required,
  struct,
  text,
} from './checks.ts';
import { DNS_LABEL, NO_BACKSTEP } from './values.ts';

const BYTE = between(0, 255);

const ISCSI_NAME: Check = text(
  (name) => /^(?:iqn\.\d{4}-\d{2}\.[\da-zA-Z.-]+:[^,;*&$|\s]+|eui.[\da-zA-Z]{16}|naa.[\da-zA-Z]{32})$/.test(name),
  'be an iSCSI name such as iqn.2001-04.com.example:disk',
);

export const CSI_DRIVER_NAME: Check = text(
  (name) => name.length <= 63 && isDnsSubdomain(name.toLowerCase()),
  'be a domain name of at most 63 characters',
);

/** The sources that a pod's volume and a PersistentVolume share. */
export const VOLUME_SOURCES: Readonly<Record<string, Check>> = {
  awsElasticBlockStore: struct({ volumeID: REQUIRED, partition: BYTE }),
  azureDisk: struct(
    {
      diskName: REQUIRED,
      diskURI: REQUIRED,
      cachingMode: filled(oneOf('None ReadOnly ReadWrite')),
      kind: filled(oneOf('Shared Dedicated Managed')),
    },
    (disk) => {
      const [uri, start] = [disk.at('diskURI'), disk.at('kind').text === 'Managed' ? '/subscriptions/' : 'https://'];
      if (uri.text && !uri.text.startsWith(start)) uri.conflict(`must start with ${start} for this kind of disk`);
    },
  ),
  azureFile: having('secretName shareName'),
  cephfs: having('monitors'),
  cinder: struct({ volumeID: REQUIRED, secretRef: having('name') }),
  fc: struct({}, exactlyOne('targetWWNs wwids'), (fc) => {
    if (fc.at('targetWWNs').isFilled) required(BYTE)(fc.at('lun'));
  }),
  flexVolume: struct({
    driver: REQUIRED,
    options(options) {
      for (const option of options.members) {
        if (/^(?:[^/]*\.)?(?:kubernetes|k8s)\.io(?:\/|$)/i.test(String(option.key)))
          option.forbid('under a reserved domain');
      }
    },
  }),
  flocker: struct(
    { datasetName: text((name) => !name.includes('/'), 'not hold "/"') },
    exactlyOne('datasetName datasetUUID'),
  ),
  gcePersistentDisk: struct({ pdName: REQUIRED, partition: BYTE }),
  glusterfs: having('endpoints path'),
  hostPath: struct({
    path: required(NO_BACKSTEP),
    type: oneOf('DirectoryOrCreate Directory FileOrCreate File Socket CharDevice BlockDevice'),
  }),
  iscsi: struct(
    { targetPortal: REQUIRED, iqn: required(ISCSI_NAME), lun: BYTE, initiatorName: filled(ISCSI_NAME) },
    (iscsi) => {
      const usesChap = iscsi.at('chapAuthDiscovery').value === true || iscsi.at('chapAuthSession').value === true;
      const label = `${iscsi.parent.at('name').text}:${iscsi.at('targetPortal').text}`;
      if (iscsi.at('initiatorName').isSet && label.length > 64)
        iscsi.at('targetPortal').conflict("must be at most 63 characters with the volume's name");
      if (usesChap) iscsi.at('secretRef').require('for CHAP');
    },
  ),
  nfs: struct({ server: REQUIRED, path: required(text((path) => path.startsWith('/'), 'start with "/"')) }),
  photonPersistentDisk: having('pdID'),
  portworxVolume: having('volumeID'),
  quobyte: all(
    having('registry volume'),
    struct({
      tenant: atMostBytes(64),
      registry: text((it) => it.split(',').every((host) => host.includes(':')), 'list host:port pairs'),
    }),
  ),
  rbd: having('monitors image'),
  scaleIO: having('gateway system volumeName'),
  storageos: struct({ volumeName: required(DNS_LABEL), volumeNamespace: DNS_LABEL, secretRef: having('name') }),
  vsphereVolume: having('volumePath'),
};
