import { objectAt, stringAt } from '../../kube/json.ts';
import { type Container, runsToCompletion } from '../../kube/workload.ts';
import { describeContainer, type PersonaViolation, type PodCheck } from './check.ts';

// A sidecar does not serve the application's paths, so one container with the probe is enough.

function livenessPathOf({ spec }: Container): string | undefined {
  const request = objectAt(spec, 'livenessProbe', 'httpGet');
  // The API server fills in the path.
  return request && (stringAt(request, 'path') || '/');
}

function livenessBreach(
  containers: readonly Container[],
  main: Container,
  wanted: string,
): PersonaViolation | undefined {
  if (containers.some((container) => livenessPathOf(container) === wanted)) return undefined;
  const probed = containers.find(livenessPathOf);
  const breach = { requirement: ['health', 'livenessPath'], allowed: `expects one on ${wanted}` };
  if (!probed) {
    const remedy = (field: string): string => `Set ${field} to an httpGet probe with path ${wanted}.`;
    const actual = 'No container has an HTTP liveness probe';
    return { ...breach, rule: 'persona.liveness-missing', path: [...main.path, 'livenessProbe'], actual, remedy };
  }
  return {
    ...breach,
    rule: 'persona.liveness-path',
    path: [...probed.path, 'livenessProbe', 'httpGet', 'path'],
    actual: `${describeContainer(probed)} has its liveness probe on ${livenessPathOf(probed)}`,
    remedy: (field) => `Set ${field} to ${wanted}, or correct the persona.`,
  };
}

export const probeCheck: PodCheck = {
  rules: ({ health }) => [
    health?.livenessPath && 'persona.liveness-missing',
    health?.readinessPath && 'persona.readiness-missing',
  ],
  *breaches({ persona, containers, workload, pod }) {
    if (runsToCompletion(workload.object, pod)) return;
    const { livenessPath, readinessPath } = persona.health ?? {};
    const running = containers.filter(({ role }) => role !== 'init');
    const main = running.find(({ role }) => role === 'app');
    if (!main) return;
    const liveness = livenessPath && livenessBreach(running, main, livenessPath);
    if (liveness) yield liveness;
    if (!readinessPath || running.some(({ spec }) => objectAt(spec, 'readinessProbe'))) return;
    yield {
      rule: 'persona.readiness-missing',
      path: [...main.path, 'readinessProbe'],
      requirement: ['health', 'readinessPath'],
      actual: 'No container has a readiness probe',
      allowed: `expects one on ${readinessPath}`,
      remedy: (field) => `Set ${field} to an httpGet probe with path ${readinessPath}.`,
    };
  },
};
