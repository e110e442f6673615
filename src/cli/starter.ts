import { REPO_POLICY_FOLDER } from '../source/root.ts';

export const STARTER_APP = 'app';

const APPLICATION = `# "plugin schema Application" lists every field.
apiVersion: gap.io/v1
kind: Application
metadata:
  name: hello
spec:
  image: registry.example.com/hello:1.0.0
  port: 8080
  livenessProbe:
    httpGet: {path: /healthz, port: http}
  readinessProbe:
    httpGet: {path: /ready, port: http}
`;

const CONFIG = `# Each line that switches a rule on names it. "plugin rules" also lists those that need no policy.
apiVersion: presync.dev/v1
kind: Config
metadata:
  name: platform
spec:
  mode: enforce # "advisory" turns policy errors into warnings
  application:
    azure: false # on AKS, the settings of workload identity
`;

const PERSONA = `# What every workload must meet. A persona with a workload's name covers only that one.
apiVersion: dorgu.io/v1
kind: ApplicationPersona
metadata:
  name: every-workload
spec:
  name: "*"
  type: api
  scaling:
    minReplicas: 2 # persona.replicas-below-min (error)
  resources: # persona.no-requests (warning)
    limits: # persona.no-limit (warning)
      cpu: "1" # persona.cpu-limit (warning)
      memory: 1Gi # persona.memory-limit (warning)
  policies:
    security: # Leaving out one of these three does not switch it off; the opposite value does.
      runAsNonRoot: true # persona.run-as-non-root (error)
      allowPrivilegeEscalation: false # persona.privilege-escalation (error)
      readOnlyRootFilesystem: true # persona.read-only-root (warning)
`;

const QUOTA = `# What each app may request, over all its pods.
apiVersion: presync.dev/v1
kind: Quota
metadata:
  name: per-app
spec:
  scope: app # quota.app (error); quota.peak and quota.rollout (warning) if an autoscaler or a rollout would not fit
  hard: # quota.must-specify (error) for a container without these requests
    requests.cpu: "4"
    requests.memory: 8Gi
`;

/** Files by folder. */
export const STARTER: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  [STARTER_APP]: { 'app.yaml': APPLICATION },
  [REPO_POLICY_FOLDER]: { 'config.yaml': CONFIG, 'persona.yaml': PERSONA, 'quota.yaml': QUOTA },
};
