# What an Application cannot be: a workload without a port, and one that runs on a schedule.
# Each runs as the Identity of its own name, which the team commits beside it.
apiVersion: orkestra.orkspace.io/v1
kind: Katalog
metadata:
  name: background
  description: Workers and scheduled tasks that meet the restricted standard.
spec:
  crds:
    worker:
      crdFile: ./worker-crd.yaml
      operatorBox:
        onCreate:
          deployments:
            - <<: &pod
                name: "{{ .metadata.name }}"
                image: "{{ .spec.image }}"
                args: "{{ .spec.args }}"
                env: "{{ .spec.env }}"
                resources: {profile: "{{ .spec.size }}"}
                tolerations: "{{ .spec.tolerations }}"
                serviceAccountName: "{{ .metadata.name }}"
                labels: {azure.workload.identity/use: "true"}
                envFrom:
                  configMapRef: [{name: "{{ .metadata.name }}-identity"}]    # AZURE_CLIENT_ID
                securityContext: {profile: hardened}
                podSecurity: {profile: hardened, seccompProfile: {type: RuntimeDefault}}
                volumes: [{name: tmp, emptyDir: {}}]
                volumeMounts: [{name: tmp, mountPath: /tmp}]
              replicas: "{{ .spec.replicas }}"
              topologySpreadConstraints:
                - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway}
    task:
      crdFile: ./task-crd.yaml
      operatorBox:
        onCreate:
          cronJobs:
            - <<: *pod
              schedule: "{{ .spec.schedule }}"
              concurrencyPolicy: Forbid
