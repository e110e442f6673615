import { checkFleet } from '../support/fuzz.ts';
import { ENCODED, plant, SECRET } from '../support/planted.ts';

const RUNS = 40;
const check = (files) => files.check();

const kustomization = {
  'app/kustomization.yaml': `secretGenerator:
  - name: a
    literals: [one=${SECRET}]
    envs: [a.env]
    files: [a.txt]
patches:
  - path: patch.yaml
  - target: {kind: Secret}
    patch: '[{"op": "replace", "path": "/data/one", "value": "${ENCODED}"}]'
`,
  'app/a.env': `two=${SECRET}\n`,
  'app/a.txt': `${SECRET}\n`,
  'app/patch.yaml': 'apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\n  labels: {a: b}\n',
};
plant('a kustomization', kustomization, check, RUNS);

const jsonnet = {
  'app/a.jsonnet': `local keys = import 'keys.libsonnet';
{ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a' }, stringData: { one: '${SECRET}', two: keys.two, three: importstr 'a.txt' } }
`,
  'app/keys.libsonnet': `{ two: "${SECRET}" }\n`,
  'app/a.txt': SECRET,
};
plant('Jsonnet', jsonnet, check, RUNS);

const chartIn = (folder) => ({
  [`${folder}/Chart.yaml`]: 'apiVersion: v2\nname: a\nversion: 1.0.0\n',
  [`${folder}/values.yaml`]: `login:\n  password: ${SECRET}\n  name: a\n`,
  [`${folder}/templates/a.yaml`]: `apiVersion: v1
kind: Secret
metadata:
  name: {{ .Values.login.name }}
data:
  one: {{ .Values.login.password | b64enc }}
stringData:
  two: {{ .Values.login.password }}
`,
});
plant("a chart's values", chartIn('app'), check, RUNS);

const release = `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: a, namespace: flux-system}
spec: {sourceRef: {kind: GitRepository, name: flux-system}, path: ./app, targetNamespace: shop}
`;
const values = `apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: a}
spec: {url: "https://charts.example.com"}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: a}
spec:
  chart:
    spec: {chart: a, version: 1.0.0, sourceRef: {kind: HelmRepository, name: a}}
  values:
    login: {password: ${SECRET}}
  valuesFrom: [{kind: Secret, name: values}]
---
apiVersion: v1
kind: Secret
metadata: {name: values}
stringData:
  values.yaml: |
    login:
      name: ${SECRET}
`;
plant(
  "a HelmRelease's values",
  { ...chartIn('charts/a'), 'sync.yaml': release, 'app/a.yaml': values },
  checkFleet,
  RUNS,
);
