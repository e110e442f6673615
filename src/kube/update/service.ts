import { stringAt } from '../json.ts';
import type { Difference } from './difference.ts';
import { type RefusedChange, refusedAt, type Update } from './update.ts';

/** The server keeps what it has allocated, whether or not the manifest still names it. */
function isLeftOut({ is }: Difference): boolean {
  return is === undefined;
}

function addressChanges(update: Update): RefusedChange[] {
  const [was, is] = [update.before, update.after].map((service) => stringAt(service, 'spec', 'clusterIP'));
  const type = stringAt(update.after, 'spec', 'type');
  if (was === 'None' && is === undefined && type !== 'ClusterIP') {
    return refusedAt('spec.type', {
      message: `spec.type changes to ${type}, but the Service is headless and cannot get an address.`,
    });
  }
  const doubt =
    was === undefined && is !== 'None' ? 'It may be the address that the Service has been given.' : undefined;
  return update.fixed('spec.clusterIP', { except: isLeftOut, doubt });
}

function familyChanges({ before, after }: Update): RefusedChange[] {
  const [was, is] = [before, after].map((service) => stringAt(service, 'spec', 'ipFamilies', 0));
  if (!was || !is || was === is || stringAt(before, 'spec', 'clusterIP') === 'None') return [];
  return refusedAt('spec.ipFamilies', {
    message: `spec.ipFamilies starts with ${is}, but the Service has an ${was} address first.`,
  });
}

export function serviceChanges(update: Update): RefusedChange[] {
  const types = [update.before, update.after].map((service) => stringAt(service, 'spec', 'type'));
  if (types.includes('ExternalName')) return [];
  const changes = [...addressChanges(update), ...familyChanges(update)];
  if (types.some((type) => type !== 'LoadBalancer')) return changes;
  return [
    ...changes,
    ...update.fixed('spec.loadBalancerClass', { leftOut: 'kept' }),
    ...update.fixed('spec.healthCheckNodePort', { except: (it) => isLeftOut(it) || it.was === undefined }),
  ];
}
