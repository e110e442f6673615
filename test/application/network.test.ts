import { describe, expect, test } from 'vitest';
import { application, platformConfig } from '../support/objects.ts';
import { checkApp } from '../support/repo.ts';

const expand = (spec, settings) => checkApp(application(spec), platformConfig(settings));
const inbound = (...rules) => ({ accessPolicy: { inbound: { rules } } });
const anyIn = (namespace) => ({ application: '*', namespace });
const web = { application: 'web' };
const host = 'a.example.com';

test.each([
  [{ rules: [web] }, undefined, false],
  [{ external: [{ ipv4: '192.0.2.7' }] }, undefined, false],
  [{ external: [{ host }] }, undefined, true],
  [{ rules: [web] }, { external: [{ host }] }, true],
])("outbound %j, with the platform's %j, uses the DNS proxy: %s", async (outbound, always, usesProxy) => {
  const settings = { alwaysAllow: { accessPolicy: { outbound: always } } };
  const [dns] = (await expand({ accessPolicy: { outbound } }, settings)).object('CiliumNetworkPolicy').spec.egress;
  expect([dns.toPorts[0].ports[0].port, 'rules' in dns.toPorts[0]]).toEqual(['53', usesProxy]);
});

describe('application.blocked-traffic', () => {
  const blocked = async (spec, settings) =>
    (await expand({ ingress: { host }, ...spec }, settings)).findings
      .filter(({ rule }) => rule === 'application.blocked-traffic')
      .map(({ message }) => (message.includes('Prometheus') ? 'scrape' : 'route'))
      .sort();
  const always = (...rules) => ({ alwaysAllow: inbound(...rules) });
  const raw = (...ingress) => ({ networkPolicies: { ingress } });
  const metrics = (prometheusMetrics) => ({ observability: { prometheusMetrics } });
  const outsiders = [{ namespaceSelector: {} }];
  const envoy = { gateway: { name: 'edge', namespace: 'gateways', podNamespace: 'envoy' } };

  test.each([
    [{ accessPolicy: { outbound: { rules: [web] } } }, {}, []],
    [inbound(web), {}, ['route', 'scrape']],
    [{ ...inbound(web), ingress: {}, ...metrics({ enabled: false }) }, {}, []],
    [inbound(anyIn('gateways')), {}, ['scrape']],
    [{ ...inbound(anyIn('*')), ...metrics({ port: 'http' }) }, {}, []],
    [inbound(web), always(anyIn('monitoring')), ['route']],
    [inbound(web), always(anyIn('gateways')), ['scrape']],
    [inbound(web), always(anyIn('gateways'), { application: 'prometheus', namespace: 'gateways' }), []],
    [inbound(web), { ...envoy, ...always(anyIn('envoy'), anyIn('monitoring')) }, []],
    [inbound(web), { cilium: { gateway: true } }, ['scrape']],
    [{ ...inbound(web), ingress: { host, kind: 'Ingress' } }, {}, ['route', 'scrape']],
    [{ ...inbound(anyIn('nginx')), ingress: { host, kind: 'Ingress' } }, {}, ['scrape']],
    [{ ...inbound(web), ...raw({ from: outsiders, ports: [{ port: 8081 }] }) }, {}, ['route']],
    [raw({ from: [{ podSelector: {} }] }), {}, ['route', 'scrape']],
    [raw({ from: outsiders, ports: [{ port: 'http' }] }), {}, ['scrape']],
    [raw({ ports: [{ port: 8000, endPort: 9000 }] }), {}, []],
    [raw(), { alwaysAllow: raw({ from: outsiders }) }, []],
  ])('%j under %j cuts off %j', async (spec, settings, expected) => {
    expect(await blocked(spec, settings)).toEqual(expected);
  });
});

test.each([
  [80, 80, [80, 8081, 8082]],
  [8082, 8082, [8082, 8081, 8083]],
  [5000, 80, [5000, 8081, 80]],
])('a Service on port %i with metrics on %i has the ports %j', async (port, scraped, expected) => {
  const result = await expand({ service: { port }, observability: { prometheusMetrics: { port: scraped } } });
  expect([result.errors, result.object('Service').spec.ports.map((it) => it.port)]).toEqual([[], expected]);
});

test("the platform's default TLS is used by an Ingress, and is no fault of a route", async () => {
  const settings = { defaults: { ingress: { tls: { secretName: 'wildcard' } } } };
  expect((await expand({ ingress: { host } }, settings)).findings).toEqual([]);
  expect((await expand({ ingress: { host, kind: 'Ingress' } }, settings)).object('Ingress').spec.tls).toEqual([
    { hosts: [host], secretName: 'wildcard' },
  ]);
});
