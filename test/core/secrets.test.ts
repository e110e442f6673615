import { variablesFromOptions } from '../../src/source/substitution/variables.ts';
import { checkFleet } from '../support/fuzz.ts';
import { ENCODED, plant, SECRET } from '../support/planted.ts';

const RUNS = 25;
const check = (files) => files.check();
const head = (apiVersion, kind) => `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: {name: a}\n`;
const secret = `${head('v1', 'Secret')}data:\n  one: ${ENCODED}\nstringData:\n  two: ${SECRET}\n  three: |\n    ${SECRET}\n`;
const settings = `${head('v1', 'ConfigMap')}data: {a: b}\n`;

plant('a Secret', { 'app/a.yaml': secret }, check, RUNS);
plant(
  'JSON',
  {
    'app/a.json': `{"apiVersion": "v1", "kind": "Secret",\n"metadata": {"name": "a"},\n"data": {\n"a": "${ENCODED}"}}`,
  },
  check,
  RUNS,
);

const pod = `${head('v1', 'Pod')}spec:
  containers:
    - name: a
      image: a
      args:
        - --client-secret=${SECRET}
        - --password
        - ${SECRET}
      command: [sh, "https://ada:${SECRET}@example.com"]
      env:
        - name: A
          value: ${SECRET}
`;
plant('a pod', { 'app/a.yaml': pod }, check, 2 * RUNS);

const application = `${head('gap.io/v1', 'Application')}spec:
  image: a
  port: 80
  args: [--token=${SECRET}]
  env:
    - name: A
      value: ${SECRET}
`;
plant('an Application', { 'app/a.yaml': application }, check, RUNS);

const katalog = `${head('orkestra.orkspace.io/v1', 'Katalog')}spec:
  crds:
    site:
      apiTypes: {group: example.com, version: v1, kind: Site}
      operatorBox:
        onCreate:
          secrets:
            - name: a
              data:
                one: ${SECRET}
                two: "{{ .spec.password }}"
`;
const site = `${head('example.com/v1', 'Site')}spec:\n  password: ${SECRET}\n`;
plant('a Katalog', { '.presync/k.yaml': katalog, 'app/a.yaml': site }, check, RUNS);

plant('state', { 'app/a.yaml': settings, 'state.yaml': secret }, (files) => files.check({ state: 'state.yaml' }), RUNS);

const placeholders = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${two}\n  labels:\n    ${one}: ${one:2}/\n';
const withVariables = async (files) => files.check({ variables: variablesFromOptions([files.path('v.yaml')], []) });
plant('variables', { 'app/a.yaml': placeholders, 'v.yaml': secret }, withVariables, RUNS);

const definition = `${head('argoproj.io/v1alpha1', 'Application')}spec:
  destination: {name: prod}
  source:
    repoURL: https://ada:${SECRET}@git.example.com/other.git
    path: app
    helm:
      parameters:
        - name: password
          value: ${SECRET}
      values: |
        password: ${SECRET}
`;
plant('a definition', { 'a.yaml': definition }, checkFleet, RUNS);
