// What a Baseline of 20,000 entries adds to the check of a fleet. Needs `npm run build`.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { folderPaths, writeFiles } from './inputs.ts';
import { PLUGIN, runIn, timeInTurns } from './measure.ts';

const APPS = 500;
const WORKLOADS = 10;
const BOUND = 1.2;

/** Each workload breaks it in four ways. */
const POLICY = `apiVersion: dorgu.io/v1
kind: ClusterPersona
metadata: {name: all}
spec: {name: all, policies: {security: {enforceNonRoot: false, podSecurityStandard: restricted}}}
`;

function workload(name: string): string {
  return `---
apiVersion: apps/v1
kind: Deployment
metadata: {name: ${name}}
spec:
  selector: {matchLabels: {app: ${name}}}
  template:
    metadata: {labels: {app: ${name}}}
    spec:
      containers: [{name: main, image: "registry.example.com/main:1.0"}]
`;
}

const apps = folderPaths(APPS).map((path, app) => [
  `${path}/all.yaml`,
  Array.from({ length: WORKLOADS }, (_, index) => workload(`app-${app}-${index}`)).join(''),
]);
const folder = mkdtempSync(join(tmpdir(), 'presync-bench-'));
try {
  writeFiles(folder, { 'without/policy.yaml': POLICY, 'with/policy.yaml': POLICY, ...Object.fromEntries(apps) });
  const accepted = runIn(folder, `${PLUGIN} baseline --each apps/* --policy without 2>&1 > with/baseline.yaml`);
  const check = `${PLUGIN} check --each apps/* --format json --policy`;
  const [before = 0, after = 0] = timeInTurns(folder, [`${check} without || test $? = 1`, `${check} with`], 15);
  console.log(
    `${accepted}check: ${Math.round(before)} ms without it, ${Math.round(after)} ms with it, ${(after / before).toFixed(2)}x`,
  );
  if (after > BOUND * before) process.exitCode = 1;
} finally {
  rmSync(folder, { recursive: true });
}
