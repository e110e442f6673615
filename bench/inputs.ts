import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export type Files = Readonly<Record<string, string>>;

export function writeFiles(root: string, files: Files): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
}

function names(count: number): string[] {
  return Array.from({ length: count }, (_, index) => `app-${index}`);
}

function each(count: number, text: (name: string) => string): string {
  return names(count).map(text).join('');
}

function document(apiVersion: string, kind: string, name: string, body: string): string {
  return `---\napiVersion: ${apiVersion}\nkind: ${kind}\nmetadata:\n  name: ${name}\n  namespace: shop\nspec:\n${body}`;
}

const CONFIG = document(
  'presync.dev/v1',
  'Config',
  'platform',
  `  application:
    azure:
      location: westeurope
      oidcIssuer: https://issuer.example.com/
      resourceGroups: {shop: /subscriptions/0/resourceGroups/shop}
`,
);

const QUOTA =
  '---\n{apiVersion: presync.dev/v1, kind: Quota, metadata: {name: shop}, spec: {scope: namespace, hard: {requests.cpu: 1M}}}\n';

function application(name: string): string {
  return document('gap.io/v1', 'Application', name, `  image: registry.example.com/${name}:1.0\n  port: 8080\n`);
}

function persona(name: string): string {
  const body = `  name: ${name}\n  type: api\n  resources: {limits: {memory: 1Gi}}\n  policies: {security: {}}\n`;
  return document('dorgu.io/v1', 'ApplicationPersona', name, body);
}

function policy(count: number): Files {
  return { '.presync/config.yaml': CONFIG, '.presync/personas.yaml': each(count, persona) };
}

/** Applications of eight objects each, with a persona for every one. */
export function applications(count: number): Files {
  return { ...policy(count), 'app/apps.yaml': each(count, application) };
}

/** The same, a folder for each, under one quota. */
function crd(name: string): string {
  const field = (key: string): string =>
    `              ${key}: {type: string, description: ${'Some words on it. '.repeat(6)}}\n`;
  const body = `  group: ${name}.example.com
  scope: Namespaced
  names: {kind: Gear, plural: gears}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
${each(1000, field)}`;
  return document('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `gears.${name}.example.com`, body);
}

/** A platform's, in `policy/`. */
export function largePolicy(): Files {
  return {
    'policy/config.yaml': CONFIG,
    'policy/personas.yaml': each(1000, persona),
    'policy/crds.yaml': each(6, crd),
  };
}

export function folders(count: number): Files {
  const apps = names(count).map((name) => [`apps/${name}/app.yaml`, application(name)]);
  return { ...policy(count), '.presync/quota.yaml': QUOTA, ...Object.fromEntries(apps) };
}

export function folderPaths(count: number): string[] {
  return names(count).map((name) => `apps/${name}`);
}

export function katalogResources(count: number): Files {
  const katalog = `apiVersion: orkestra.orkspace.io/v1
kind: Katalog
metadata: {name: sites}
spec:
  crds:
    site:
      apiTypes: {group: example.com, version: v1, kind: Site, plural: sites}
      operatorBox:
        onCreate:
          deployments:
            - {name: "{{ .metadata.name }}", image: "{{ .spec.image }}", port: "80", resources: {profile: small}}
          services:
            - {name: "{{ .metadata.name }}", port: "80"}
`;
  const site = (name: string): string => document('example.com/v1', 'Site', name, `  image: ${name}:1.0\n`);
  return { '.presync/katalog.yaml': katalog, 'app/sites.yaml': each(count, site) };
}

/** One Application under a quota, in a namespace that runs `count` other Deployments. */
export function stateObjects(count: number): Files {
  const body = `  replicas: 2
  selector: {matchLabels: {app: other}}
  template:
    spec:
      containers: [{name: main, image: other, resources: {requests: {cpu: 100m}}}]
status: {replicas: 2, readyReplicas: 2}
`;
  const state = each(count, (name) => document('apps/v1', 'Deployment', `other-${name}`, body));
  return { ...applications(1), '.presync/quota.yaml': QUOTA, 'state.yaml': state };
}

const REGO = `package main

pod := input.spec.template.spec if input.kind == "Deployment"

deny contains "may run as root" if {
  pod
  not pod.securityContext.runAsNonRoot
}

deny contains "may escalate" if pod.containers[_].securityContext.allowPrivilegeEscalation != false

warn contains "too much memory" if units.parse(pod.containers[_].resources.limits.memory) > units.parse("1Gi")
`;

/** A chart that gives the objects of `rendered`, which is app-0, for each app, and three Rego rules. */
export function baseline(count: number, rendered: string): Files {
  return {
    'chart/Chart.yaml': 'apiVersion: v2\nname: apps\nversion: 0.1.0\n',
    'chart/values.yaml': `apps:\n${each(count, (name) => `- ${name}\n`)}`,
    'chart/templates/apps.yaml': `{{- range .Values.apps }}\n${rendered.replaceAll('app-0', '{{ . }}')}{{- end }}\n`,
    'rego/rules.rego': REGO,
  };
}

/** Overlays of one base, each for a namespace of its own and with `more` in its kustomization. */
export function overlays(count: number, more: string): Files {
  const pod = '{metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "example.com/web:1"}]}}';
  const kustomizations = names(count).map((name) => [
    `apps/${name}/kustomization.yaml`,
    `resources: [../../base]\nnamespace: ${name}\n${more}`,
  ]);
  return {
    'base/kustomization.yaml': 'resources: [web.yaml]\n',
    'base/web.yaml': document(
      'apps/v1',
      'Deployment',
      'web',
      `  selector: {matchLabels: {app: web}}\n  template: ${pod}\n`,
    ),
    ...Object.fromEntries(kustomizations),
  };
}

function deployment(name: string, namespace: string): string {
  const pod = `{metadata: {labels: {app: ${name}}}, spec: {containers: [{name: main, image: a, resources: {requests: {cpu: 1}}}]}}`;
  const spec = `{selector: {matchLabels: {app: ${name}}}, template: ${pod}}`;
  return `---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: ${name}, namespace: ${namespace}}, spec: ${spec}}\n`;
}

/** Each app has a project, a namespace and a persona of its own, and each project a Quota. */
export function projects(count: number): Files {
  const quota = (name: string): string => `---
apiVersion: presync.dev/v1
kind: Quota
metadata: {name: ${name}, annotations: {presync.dev/for-projects: ${name}}}
spec: {scope: app, hard: {requests.cpu: 4}}
`;
  const definition = (name: string): string => `---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: ${name}, namespace: argocd}
spec:
  project: ${name}
  destination: {name: prod, namespace: ${name}}
  source: {repoURL: https://git.example.com/apps.git, path: apps/${name}, plugin: {name: presync}}
`;
  const ownPersona = (name: string): string =>
    `---\n{apiVersion: dorgu.io/v1, kind: ApplicationPersona, metadata: {name: ${name}, namespace: ${name}}, spec: {name: ${name}, type: api}}\n`;
  return {
    '.presync/policy.yaml': each(count, quota) + each(count, ownPersona),
    'definitions.yaml': each(count, definition),
    ...Object.fromEntries(names(count).map((name) => [`apps/${name}/all.yaml`, deployment(name, name)])),
  };
}

/** Workloads that each break a persona, and each have a waiver. */
export function waivers(count: number): Files {
  const waiver = (name: string): string =>
    `  - {rule: persona.*, namespace: shop, name: ${name}, expires: 2999-01-01}\n`;
  const everyWorkload = '  name: "*"\n  type: api\n  scaling: {minReplicas: 2}\n  policies: {security: {}}\n';
  return {
    '.presync/config.yaml': document('presync.dev/v1', 'Config', 'platform', `  waivers:\n${each(count, waiver)}`),
    '.presync/persona.yaml': document('dorgu.io/v1', 'ApplicationPersona', 'all', everyWorkload),
    'app/all.yaml': each(count, (name) => deployment(name, 'shop')),
  };
}

/** Resources of a CRD that has twice as many fields. */
export function wideCrd(count: number): Files {
  const definition = `  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
${each(2 * count, (name) => `              ${name}: {type: string}\n`)}`;
  return {
    '.presync/crd.yaml': document(
      'apiextensions.k8s.io/v1',
      'CustomResourceDefinition',
      'widgets.example.com',
      definition,
    ),
    'app/all.yaml': each(count, (name) => document('example.com/v1', 'Widget', name, `  ${name}: a\n`)),
  };
}
