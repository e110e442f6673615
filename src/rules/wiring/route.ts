import { type Json, listAt, type Path, scalarText, stringAt, valueAt } from '../../kube/json.ts';
import { SERVICE } from '../../kube/kinds.ts';
import { groupOf, isKind, type KubeObject, refOf } from '../../kube/object.ts';
import { listed, quoteValue } from '../../report/wording.ts';
import { fieldToEdit, findingAt, type Resource } from '../../source/resource.ts';
import { whyUnknown } from '../../state/unknown.ts';
import type { State } from '../../state/world.ts';
import { findApplied } from '../applied.ts';
import type { App, ObjectRule, Outcome } from '../rule.ts';
import { doubtAboutAbsence } from './operators.ts';

const RULE = 'wiring.port';
const INGRESS = { group: 'networking.k8s.io', kind: 'Ingress' };
/** The AWS Load Balancer Controller then takes the backend from an annotation. */
const ANNOTATED_BACKEND = 'use-annotation';

/** A port of a Service, as a route names it. */
interface Backend {
  readonly namespace: string | undefined;
  readonly service: string | undefined;
  readonly port: Json | undefined;
  readonly path: Path;
  readonly portField: Path;
}

function itemPaths(object: KubeObject, ...path: Path): Path[] {
  return listAt(object, ...path).map((_, index) => [...path, index]);
}

function ingressBackends(ingress: KubeObject): Backend[] {
  const paths = itemPaths(ingress, 'spec', 'rules').flatMap((rule) => itemPaths(ingress, ...rule, 'http', 'paths'));
  return [['spec', 'defaultBackend'], ...paths.map((path) => [...path, 'backend'])].map((backend) => {
    const path = [...backend, 'service'];
    const portField = ['port', stringAt(ingress, ...path, 'port', 'name') ? 'name' : 'number'];
    const [service, port] = [stringAt(ingress, ...path, 'name'), valueAt(ingress, ...path, ...portField)];
    return { namespace: ingress.metadata.namespace, service, port, path, portField };
  });
}

function gatewayBackends(route: KubeObject): Backend[] {
  return itemPaths(route, 'spec', 'rules')
    .flatMap((rule) => itemPaths(route, ...rule, 'backendRefs'))
    .filter(
      (path) => !stringAt(route, ...path, 'group') && (stringAt(route, ...path, 'kind') ?? 'Service') === 'Service',
    )
    .map((path) => ({
      namespace: stringAt(route, ...path, 'namespace') ?? route.metadata.namespace,
      service: stringAt(route, ...path, 'name'),
      port: valueAt(route, ...path, 'port'),
      path,
      portField: ['port'],
    }));
}

function backendsOf(object: KubeObject): Backend[] {
  const isRoute = object.kind.endsWith('Route') && groupOf(object.apiVersion) === 'gateway.networking.k8s.io';
  if (!(isRoute || isKind(object, INGRESS))) return [];
  return (isRoute ? gatewayBackends(object) : ingressBackends(object)).filter(
    ({ port }) => port && port !== ANNOTATED_BACKEND,
  );
}

function checkPort(route: Resource, backend: Backend, service: KubeObject, isOwn: boolean): Outcome | undefined {
  const field = typeof backend.port === 'string' ? 'name' : 'port';
  const ports = listAt(service.spec, 'ports');
  // Controllers take any port of an ExternalName, and state may hold no more than a Service's name.
  if (ports.length === 0 || stringAt(service.spec, 'type') === 'ExternalName') return undefined;
  if (ports.some((port) => valueAt(port, field) === backend.port)) return undefined;
  const described = ports.slice(0, 10).map((port) => {
    const name = stringAt(port, 'name');
    return `${scalarText(valueAt(port, 'port'))}${name ? ` (${name})` : ''}`;
  });
  const path = [...backend.path, ...backend.portField];
  return findingAt(route, path, {
    rule: RULE,
    message: `Service ${backend.service} has no port ${quoteValue(backend.port)}, so these requests would fail. It has ${listed(described)}.`,
    remedy: `Set ${fieldToEdit(route, path)} to a port of the Service, rather than of its pods.`,
    ...(!isOwn && { volatile: true }),
  });
}

function checkBackend(route: Resource, backend: Backend, app: App, state: State): Outcome | undefined {
  const { namespace, service: name } = backend;
  if (!name) return undefined;
  const own = findApplied(app, SERVICE, namespace, name);
  if (own) return checkPort(route, backend, own.object, true);
  const lookup = state.after.get(SERVICE, namespace, name);
  if (lookup.status === 'found') return checkPort(route, backend, lookup.object, false);
  const doubt =
    lookup.status === 'unknown'
      ? whyUnknown(state, { ...SERVICE, namespace })
      : doubtAboutAbsence(app, namespace, [name]);
  if (doubt) return { rule: RULE, reason: `It needs Service ${name}. ${doubt}`, object: refOf(route.object) };
  const path = [...backend.path, 'name'];
  return findingAt(route, path, {
    rule: RULE,
    message: `Service ${name} is neither in this sync nor in namespace ${namespace}, so these requests would fail.`,
    remedy: `Add the Service, or correct ${fieldToEdit(route, path)}.`,
    volatile: true,
  });
}

export const routePorts: ObjectRule = {
  scope: 'object',
  ids: [RULE],
  reads: (apps) =>
    apps.flatMap((app) =>
      app.resources
        .flatMap(({ object }) => backendsOf(object))
        .filter(({ namespace, service = '' }) => !findApplied(app, SERVICE, namespace, service))
        .map(({ namespace }) => ({ ...SERVICE, namespace })),
    ),
  check: (route, app, { state }) => backendsOf(route.object).flatMap((it) => checkBackend(route, it, app, state) ?? []),
};
