import { formatQuantity, quantityOf } from '../../quantity.ts';
import { type Check, oneOf, required, struct } from '../checks.ts';
import { isQualified, QUALIFIED_FORM } from '../values.ts';

const OWN_METADATA = 'metadata.name metadata.namespace metadata.uid';
const SIZES = '1 1k 1M 1G 1T 1P 1E 1Ki 1Mi 1Gi 1Ti 1Pi 1Ei';
const RESOURCE = oneOf(
  'limits.cpu limits.memory limits.ephemeral-storage requests.cpu requests.memory requests.ephemeral-storage',
);

function fieldRef(paths: string): Check {
  const known = oneOf(`${OWN_METADATA} ${paths}`);
  return struct({
    apiVersion: oneOf('v1'),
    fieldPath: required((path) => {
      const [, map, key = ''] = /^metadata\.(labels|annotations)\['(.*)'\]$/s.exec(path.text) ?? [];
      if (map && !isQualified(map === 'labels' ? key : key.toLowerCase())) path.must(`name a key: ${QUALIFIED_FORM}`);
      // The server still converts this old name of spec.nodeName.
      if (!map && !(path.text === 'spec.host' && paths.includes('spec.nodeName'))) known(path);
    }),
  });
}

export const ENV_FIELD_REF: Check = fieldRef(
  'spec.nodeName spec.serviceAccountName status.hostIP status.hostIPs status.podIP status.podIPs',
);
export const FILE_FIELD_REF: Check = fieldRef('metadata.labels metadata.annotations');

export const RESOURCE_FIELD_REF: Check = struct({
  resource: required((name) => (/^(?:limits|requests)\.hugepages-/.test(name.text) ? undefined : RESOURCE(name))),
  divisor(divisor) {
    const quantity = quantityOf(divisor.value);
    const allowed = (divisor.parent.at('resource').text.endsWith('.cpu') ? '1m 1' : SIZES).split(' ');
    if (quantity?.nanos && !allowed.includes(formatQuantity(quantity))) divisor.must(`be one of ${allowed.join(', ')}`);
  },
});
