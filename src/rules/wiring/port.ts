import { type JsonObject, listAt, objectAt, type Path, stringAt } from '../../kube/json.ts';
import { SERVICE } from '../../kube/kinds.ts';
import { isDnsLabel } from '../../kube/names.ts';
import { describeObject, isKind } from '../../kube/object.ts';
import { type Container, containersOf, podOf } from '../../kube/workload.ts';
import type { Finding } from '../../report/finding.ts';
import { listed, quoteValue } from '../../report/wording.ts';
import { fieldToEdit, findingAt, type Resource } from '../../source/resource.ts';
import type { ObjectRule } from '../rule.ts';
import { selectedBy } from './pods.ts';

const RULE = 'wiring.port';
const HANDLERS: readonly Path[] = [
  ['livenessProbe'],
  ['readinessProbe'],
  ['startupProbe'],
  ['lifecycle', 'postStart'],
  ['lifecycle', 'preStop'],
];
/** Ports of the sidecars that Istio, Linkerd and Dapr inject. */
const INJECTED = /^(?:http-envoy-prom|linkerd-(?:proxy|admin)|dapr-.*)$/;

/** A number needs no declaration, so only a name can be wrong. One that is no name at all is `output.schema`'s. */
function portNameAt(holder: JsonObject | undefined, ...path: Path): string | undefined {
  const name = stringAt(holder, ...path);
  return name && isDnsLabel(name) && /[a-z]/.test(name) ? name : undefined;
}

function namedPortsOf({ spec }: Container): { name: string; protocol: string }[] {
  return listAt(spec, 'ports').flatMap((port) => {
    const name = stringAt(port, 'name');
    return name ? { name, protocol: stringAt(port, 'protocol') || 'TCP' } : [];
  });
}

function offer(names: readonly string[]): string {
  return names.length > 0 ? `to ${listed([...new Set(names)].slice(0, 10), 'or')}, or to a number` : 'to a number';
}

export const servicePorts: ObjectRule = {
  scope: 'object',
  ids: [RULE],
  *check(service, app) {
    const { object } = service;
    const ports = isKind(object, SERVICE) ? listAt(object.spec, 'ports').map((port) => objectAt(port)) : [];
    // The clients of a headless Service go to its pods by their addresses, whatever its ports say.
    const isProxied = ports.length > 0 && stringAt(object.spec, 'clusterIP') !== 'None';
    const workloads = isProxied && ports.some((port) => portNameAt(port, 'targetPort')) ? selectedBy(object, app) : [];
    const [first] = workloads;
    if (!first) return;
    const offered = workloads
      .flatMap((workload) => podOf(workload) ?? [])
      .flatMap(containersOf)
      .filter(({ role }) => role !== 'init')
      .flatMap(namedPortsOf);
    app.budget.spend('steps', offered.length * ports.length);
    for (const [index, port] of ports.entries()) {
      const [name, protocol] = [portNameAt(port, 'targetPort'), stringAt(port, 'protocol') || 'TCP'];
      const names = offered.filter((it) => it.protocol === protocol).map((it) => it.name);
      if (!name || names.includes(name) || INJECTED.test(name)) continue;
      const path = ['spec', 'ports', index, 'targetPort'];
      yield findingAt(service, path, {
        rule: RULE,
        message: `The pods of ${describeObject(first)} have no ${protocol} port named ${quoteValue(name)}, so this port of the Service would have no endpoints.`,
        remedy: `Set ${fieldToEdit(service, path)} ${offer(names)}, or give a container's port that name.`,
      });
    }
  },
};

function* checkProbes(workload: Resource, container: Container): Generator<Finding> {
  for (const handler of HANDLERS) {
    const probe = objectAt(container.spec, ...handler);
    const action = probe?.httpGet ? 'httpGet' : 'tcpSocket';
    const name = probe && portNameAt(probe, action, 'port');
    if (!name) continue;
    const names = namedPortsOf(container).map((port) => port.name);
    if (names.includes(name)) continue;
    const path = [...container.path, ...handler, action, 'port'];
    yield findingAt(workload, path, {
      rule: RULE,
      message: `Container ${container.name} has no port named ${quoteValue(name)}, so its ${handler.at(-1)} could never succeed.`,
      remedy: `Set ${fieldToEdit(workload, path)} ${offer(names)}, or give one of this container's ports that name.`,
    });
  }
}

export const probePorts: ObjectRule = {
  scope: 'object',
  ids: [RULE],
  check(workload) {
    const pod = podOf(workload.object);
    return pod ? containersOf(pod).flatMap((container) => [...checkProbes(workload, container)]) : [];
  },
};
