apiVersion: apps/v1
kind: Deployment
metadata:
  name: presync-controller
  namespace: flux-system
spec:
  # One pod owns the volume and serves it. To scale out, add shards.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app: presync-controller
  template:
    metadata:
      labels:
        app: presync-controller
        app.kubernetes.io/name: presync-controller
      annotations:
        prometheus.io/port: "8080"
        prometheus.io/scrape: "true"
    spec:
      serviceAccountName: presync-controller
      # The pod's first process then reaps what is left of a render that was killed at its deadline.
      shareProcessNamespace: true
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: manager
          image: presync:0.2.0
          command: [plugin]
          args:
            - flux
            - serve
            - --storage-path=/data
            - --storage-adv-addr=presync-controller.$(RUNTIME_NAMESPACE).svc.cluster.local.
            - --events-addr=http://notification-controller.$(RUNTIME_NAMESPACE).svc.cluster.local./
          env:
            - name: RUNTIME_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            - name: PRESYNC_POLICY
              value: /etc/presync/policy
          ports:
            - { name: http, containerPort: 9090 }
            - { name: http-prom, containerPort: 8080 }
          livenessProbe:
            httpGet: { path: /healthz, port: http-prom }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http-prom }
            timeoutSeconds: 5
            periodSeconds: 5
          resources:
            requests: { cpu: 100m, memory: 384Mi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
            - { name: policy, mountPath: /etc/presync/policy, readOnly: true }
      volumes:
        - name: data
          persistentVolumeClaim:
            claimName: presync-controller
        - name: tmp
          emptyDir: {}
        - name: policy
          configMap:
            name: presync-policy
