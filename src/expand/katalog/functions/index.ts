import { builtinFunctions } from '../../../template/builtins.ts';
import { needsRuntime } from '../../../template/failure.ts';
import { fixed, type TemplateFunction } from '../../../template/signature.ts';
import { addressFunctions } from './addresses.ts';
import { choiceFunctions } from './choices.ts';
import { collectionFunctions } from './collections.ts';
import { conversionFunctions } from './conversions.ts';
import { cronFunctions } from './cron.ts';
import { formatFunctions } from './formats.ts';
import { numberFunctions } from './numbers.ts';
import { objectFunctions } from './objects.ts';
import { referenceFunctions } from './references.ts';
import { stringFunctions } from './strings.ts';
import { timeFunctions } from './times.ts';
import { versionFunctions } from './versions.ts';

/** Orkestra's functions that no renderer can compute, by what they need. */
const IMPURE: Readonly<Record<string, string>> = {
  randomness: 'randomAlphanumeric randomHex randomBase64 uuidv4',
  'the clock': 'timeAgo timeSince timeUntil isExpired weekday weekend timeInWindow timeNotInWindow nextCron',
  'live objects': `status getStatus hasStatus phase resourceExists allReplicasReady replicasReady readyReplicas
    availableReplicas updatedReplicas rolloutComplete readyPodCount hasCrashingPod hasCondition conditionReason
    conditionMessage isSynced isTerminating generation observedGeneration ownerKind ownerName resourceUID
    resourceVersion creationTimestamp endpointsReady hasEndpoints firstWarning hasWarnings oldDeploymentReplicaSets`,
};
const LIVE_FAMILY =
  /^(?:pods?|backingPod|job|cronJob|deployment|replicaSet|statefulSet|service|ingress|hpa|pvc?|node|events?|warning|prom)[A-Z]/;

function impure(name: string, need: string): TemplateFunction {
  return { arity: 0, variadic: true, call: () => needsRuntime(`${need} (${name})`) };
}

let pure: ReadonlyMap<string, TemplateFunction> | undefined;

export function pureFunctions(): ReadonlyMap<string, TemplateFunction> {
  pure ??= new Map(
    [
      builtinFunctions(),
      choiceFunctions(),
      stringFunctions(),
      numberFunctions(),
      conversionFunctions(),
      collectionFunctions(),
      cronFunctions(),
      versionFunctions(),
      timeFunctions(),
      addressFunctions(),
      objectFunctions(),
      formatFunctions(),
      referenceFunctions(),
      // Asks where the operator runs. What is rendered is always meant for a cluster.
      { inCluster: fixed([], () => true) },
    ].flatMap(Object.entries),
  );
  return pure;
}

/** A function of Go or Orkestra. One that is not pure stops the evaluation when it is called. */
export function standardFunction(name: string): TemplateFunction | undefined {
  const found = pureFunctions().get(name);
  if (found) return found;
  const need = Object.entries(IMPURE).find(([, names]) => names.split(/\s+/).includes(name))?.[0];
  if (need) return impure(name, need);
  return LIVE_FAMILY.test(name) ? impure(name, 'live objects') : undefined;
}
