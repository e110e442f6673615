// What `diff --fleet` with one changed app costs beside `check --fleet`. Needs `npm run build` and kustomize.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { folderPaths, overlays, writeFiles } from './inputs.ts';
import { PLUGIN, runIn, timeInTurns } from './measure.ts';
import { ratio, row, seconds } from './table.ts';

const APPS = 200;
const URL = 'https://git.example.com/fleet.git';
const GIT = 'git -c user.name=bench -c user.email=bench@example.com';

const application = (path: string): string => `---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: ${path.replace('/', '-')}, namespace: argocd}
spec:
  project: default
  destination: {name: in-cluster}
  source: {repoURL: "${URL}", path: ${path}}
`;

function compareDiff(label: string, more: string, bound?: number): void {
  const folder = mkdtempSync(join(tmpdir(), 'presync-bench-'));
  try {
    const paths = folderPaths(APPS);
    writeFiles(folder, { ...overlays(APPS, more), 'argocd/apps.yaml': paths.map(application).join('') });
    runIn(folder, `git init -q && git remote add origin ${URL} && git add -A && ${GIT} commit -qm base`);
    runIn(folder, `echo 'namePrefix: new-' >> ${paths[0]}/kustomization.yaml`);
    const commands = [`${PLUGIN} check --fleet`, `${PLUGIN} diff --fleet --base HEAD`];
    const [check = 0, diff = 0] = timeInTurns(folder, commands, 5);
    row(label, seconds(check), seconds(diff), ratio(diff / check, bound));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

console.log('\n| 200 Applications, one changed | `check --fleet` | `diff --fleet` | Ratio |\n|---|---|---|---|');
compareDiff(
  'overlays with a merge patch',
  `patches: [{target: {name: web}, patch: '{kind: Deployment, metadata: {name: web}, spec: {replicas: 2}}'}]\n`,
  1.3,
);
compareDiff('overlays that set a namespace', '');
