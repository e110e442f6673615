apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-repo-server
spec:
  template:
    spec:
      containers:
        # Named first, so that it stays the container that kubectl logs and exec pick.
        - name: argocd-repo-server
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
