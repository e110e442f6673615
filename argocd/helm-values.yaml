# For the argo-cd Helm chart: what the kustomize component in this folder does. The ConfigMap presync-policy is yours to make.
configs:
  params:
    # Policy and the time are not in Argo CD's cache key, so a change of them reaches an app when its entry expires.
    reposerver.repo.cache.expiration: 1h
  cm:
    # Azure Service Operator keeps retrying at the severities Info and Warning, and Degraded would fail the sync.
    resource.customizations.health.managedidentity.azure.com_UserAssignedIdentity: &ready |
      local conditions = obj.status and obj.status.conditions or {}
      for _, condition in ipairs(conditions) do
        local current = condition.observedGeneration == nil or condition.observedGeneration == obj.metadata.generation
        if condition.type == "Ready" and current then
          local status = "Progressing"
          if condition.status == "True" then
            status = "Healthy"
          elseif condition.severity == "Error" then
            status = "Degraded"
          end
          return {status = status, message = condition.message or condition.reason}
        end
      end
      return {status = "Progressing", message = "Waiting for Azure Service Operator"}
    resource.customizations.health.managedidentity.azure.com_FederatedIdentityCredential: *ready

repoServer:
  # The chart would give every container a token. Live reads need one: see live/repo-server.yaml.
  automountServiceAccountToken: false
  extraContainers:
    - name: presync
      image: presync:0.2.0
      command: [plugin, argocd, serve, "--metrics-addr=:8085", --, /var/run/argocd/argocd-cmp-server]
      env:
        - name: PRESYNC_POLICY
          value: /etc/presync/policy
        - name: PRESYNC_SOCKET
          value: /tmp/presync.sock
      ports:
        - {name: presync-metrics, containerPort: 8085}
      # No readiness probe: it would take the repo-server away from the apps that do not use presync.
      livenessProbe:
        httpGet: {path: /healthz, port: presync-metrics}
        timeoutSeconds: 5
        failureThreshold: 6
      resources:
        requests: {cpu: 100m, memory: 384Mi}
        limits: {memory: 2Gi}
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        readOnlyRootFilesystem: true
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
        seccompProfile: {type: RuntimeDefault}
      volumeMounts:
        - {name: var-files, mountPath: /var/run/argocd}
        - {name: plugins, mountPath: /home/argocd/cmp-server/plugins}
        - {name: presync-policy, mountPath: /etc/presync/policy, readOnly: true}
        # Never the repo-server's own /tmp, which holds every repository.
        - {name: presync-tmp, mountPath: /tmp}
  volumes:
    - name: presync-policy
      configMap: {name: presync-policy}
    - name: presync-tmp
      emptyDir: {}
