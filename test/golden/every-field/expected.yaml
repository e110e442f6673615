---
apiVersion: cilium.io/v2
kind: CiliumNetworkPolicy
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "2"
    example.com/runbook: https://example.com/full
    presync.dev/warnings: application.blocked-traffic
  labels:
    app: full
    app.kubernetes.io/name: full
    cost-center: "0420"
    owner: checkout
  name: full
  namespace: shop
spec:
  egress:
  - toEndpoints:
    - matchLabels:
        k8s-app: kube-dns
        k8s:io.kubernetes.pod.namespace: kube-system
    toPorts:
    - ports:
      - port: "53"
        protocol: ANY
      rules:
        dns:
        - matchPattern: "*"
  - toEndpoints:
    - matchLabels:
        app: stock
        k8s:io.cilium.k8s.policy.cluster: north
        k8s:io.kubernetes.pod.namespace: warehouse
  - toFQDNs:
    - matchPattern: "*.blob.example.com"
    toPorts:
    - ports:
      - port: "443"
        protocol: TCP
  - toCIDR:
    - "192.0.2.7/32"
    toPorts:
    - ports:
      - port: "5432"
        protocol: TCP
      - port: "514"
        protocol: UDP
  - toFQDNs:
    - matchName: login.microsoftonline.com
    toPorts:
    - ports:
      - port: "443"
        protocol: TCP
  endpointSelector:
    matchLabels:
      app: full
  ingress:
  - fromEndpoints:
    - matchLabels:
        app: web
        k8s:io.kubernetes.pod.namespace: shop
    toPorts:
    - ports:
      - port: "3000"
        protocol: TCP
  - fromEndpoints:
    - matchExpressions:
      - key: k8s:io.kubernetes.pod.namespace
        operator: Exists
      matchLabels:
        app: audit
    toPorts:
    - ports:
      - port: "3000"
        protocol: TCP
  - fromEndpoints:
    - matchLabels:
        k8s:io.kubernetes.pod.namespace: gateways
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "2"
    example.com/runbook: https://example.com/full
  labels:
    app: full
    app.kubernetes.io/name: full
    cost-center: "0420"
    owner: checkout
  name: full
  namespace: shop
spec:
  progressDeadlineSeconds: 900
  selector:
    matchLabels:
      app: full
  strategy:
    rollingUpdate:
      maxSurge: "25%"
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      annotations:
        example.com/sampled: "yes"
        instrumentation.opentelemetry.io/inject-nodejs: "true"
      labels:
        app: full
        app.kubernetes.io/name: full
        azure.workload.identity/use: "true"
        cost-center: "0420"
        owner: checkout
    spec:
      automountServiceAccountToken: true
      containers:
      - args:
        - "--retries"
        - "3"
        command:
        - node
        - server.js
        env:
        - name: PASSWORD
          valueFrom:
            secretKeyRef:
              key: PASSWORD
              name: full-keyvault
        - name: OLD_PASSWORD
          valueFrom:
            secretKeyRef:
              key: OLD_PASSWORD
              name: full-keyvault
        - name: SWITCH
          valueFrom:
            secretKeyRef:
              key: SWITCH
              name: full-keyvault
        - name: VERSION
          value: "1.10"
        - name: POD
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: metadata.name
        envFrom:
        - configMapRef:
            name: shared
          prefix: SHARED_
        image: example.com/full:1.0
        livenessProbe:
          httpGet:
            path: /live
            port: 3000
        name: full
        ports:
        - containerPort: 3000
          name: http
          protocol: TCP
        - containerPort: 8081
          name: metrics
          protocol: TCP
        - containerPort: 9464
          name: scrape
          protocol: TCP
        readinessProbe:
          exec:
            command:
            - cat
            - /tmp/ready
        resources:
          limits:
            cpu: "1"
            memory: "256Mi"
          requests:
            cpu: "250m"
            ephemeral-storage: "1Gi"
            memory: "128Mi"
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            add:
            - NET_BIND_SERVICE
            drop:
            - ALL
          readOnlyRootFilesystem: true
        startupProbe:
          failureThreshold: 30
          tcpSocket:
            port: http
        volumeMounts:
        - mountPath: /tmp
          name: tmp
        - mountPath: /mnt/secrets-store
          name: key-vault
          readOnly: true
        - mountPath: /var/run/configmaps/settings
          name: files-0
          readOnly: true
        - mountPath: /etc/secrets/certificates
          name: files-1
          readOnly: true
        - mountPath: /uploads
          name: files-2
        - mountPath: /cache
          name: files-3
        - mountPath: /var/run/azure-files/exports
          name: files-4
          readOnly: true
      imagePullSecrets:
      - name: registry
      nodeSelector:
        pool: "1.50"
      securityContext:
        fsGroup: 10001
        runAsGroup: 10001
        runAsNonRoot: true
        runAsUser: 1000
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: full
      terminationGracePeriodSeconds: 30
      topologySpreadConstraints:
      - labelSelector:
          matchLabels:
            app: full
        maxSkew: 2
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: DoNotSchedule
      volumes:
      - emptyDir: {}
        name: tmp
      - csi:
          driver: secrets-store.csi.k8s.io
          readOnly: true
          volumeAttributes:
            secretProviderClass: full
        name: key-vault
      - configMap:
          name: settings
        name: files-0
      - name: files-1
        secret:
          secretName: certificates
      - name: files-2
        persistentVolumeClaim:
          claimName: uploads
      - emptyDir:
          medium: Memory
          sizeLimit: "64Mi"
        name: files-3
      - csi:
          driver: file.csi.azure.com
          volumeAttributes:
            secretName: storage-key
            shareName: exports
        name: files-4
---
apiVersion: managedidentity.azure.com/v1api20230131
kind: FederatedIdentityCredential
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "2"
  labels:
    app: full
    app.kubernetes.io/name: full
    cost-center: "0420"
    owner: checkout
  name: full
  namespace: shop
spec:
  audiences:
  - api://AzureADTokenExchange
  azureName: shop-full-9b262d053de7e2b8
  issuer: https://issuer.example.com/aks/
  owner:
    name: full
  subject: system:serviceaccount:shop:full
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "2"
    example.com/runbook: https://example.com/full
  labels:
    app: full
    app.kubernetes.io/name: full
    cost-center: "0420"
    owner: checkout
  name: full
  namespace: shop
spec:
  hostnames:
  - full.example.com
  parentRefs:
  - group: gateway.networking.k8s.io
    kind: Gateway
    name: edge
    namespace: gateways
    sectionName: https
  rules:
  - backendRefs:
    - group: ""
      kind: Service
      name: full
      port: 80
      weight: 1
    matches:
    - path:
        type: PathPrefix
        value: /
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "2"
    example.com/runbook: https://example.com/full
  labels:
    app: full
    app.kubernetes.io/name: full
    cost-center: "0420"
    owner: checkout
  name: full
  namespace: shop
spec:
  maxReplicas: 9
  metrics:
  - resource:
      name: cpu
      target:
        averageUtilization: 60
        type: Utilization
    type: Resource
  minReplicas: 3
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: full
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "2"
    example.com/runbook: https://example.com/full
  labels:
    app: full
    app.kubernetes.io/name: full
    cost-center: "0420"
    owner: checkout
  name: full
  namespace: shop
spec:
  egress:
  - ports:
    - port: 443
      protocol: TCP
    to:
    - ipBlock:
        cidr: "192.0.2.0/24"
  - ports:
    - port: 53
      protocol: UDP
  podSelector:
    matchLabels:
      app: full
  policyTypes:
  - Ingress
  - Egress
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "2"
    example.com/runbook: https://example.com/full
  labels:
    app: full
    app.kubernetes.io/name: full
    cost-center: "0420"
    owner: checkout
  name: full
  namespace: shop
spec:
  minAvailable: 1
  selector:
    matchLabels:
      app: full
---
apiVersion: secrets-store.csi.x-k8s.io/v1
kind: SecretProviderClass
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "2"
    example.com/runbook: https://example.com/full
  labels:
    app: full
    app.kubernetes.io/name: full
    cost-center: "0420"
    owner: checkout
  name: full
  namespace: shop
spec:
  parameters:
    clientID: "0f0f0f0f-0000-4000-8000-000000000003"
    keyvaultName: kv-shop
    objects: |
      array:
        - |
          objectName: password
          objectType: secret
        - |
          objectName: password
          objectType: secret
          objectVersion: '12345e6'
          objectAlias: password.12345e6
        - |
          objectName: 'on'
          objectType: secret
    tenantID: "0f0f0f0f-0000-4000-8000-000000000001"
  provider: azure
  secretObjects:
  - data:
    - key: PASSWORD
      objectName: password
    - key: OLD_PASSWORD
      objectName: password.12345e6
    - key: SWITCH
      objectName: "on"
    secretName: full-keyvault
    type: Opaque
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "2"
    example.com/runbook: https://example.com/full
  labels:
    app: full
    app.kubernetes.io/name: full
    cost-center: "0420"
    owner: checkout
  name: full
  namespace: shop
spec:
  ports:
  - name: http
    port: 80
    protocol: TCP
    targetPort: http
  - name: metrics
    port: 8081
    protocol: TCP
    targetPort: metrics
  - name: scrape
    port: 9464
    protocol: TCP
    targetPort: scrape
  selector:
    app: full
---
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "2"
    azure.workload.identity/client-id: "0f0f0f0f-0000-4000-8000-000000000003"
    example.com/runbook: https://example.com/full
  labels:
    app: full
    app.kubernetes.io/name: full
    cost-center: "0420"
    owner: checkout
  name: full
  namespace: shop
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "2"
    example.com/runbook: https://example.com/full
  labels:
    app: full
    app.kubernetes.io/name: full
    cost-center: "0420"
    owner: checkout
    release: prometheus
  name: full
  namespace: shop
spec:
  endpoints:
  - path: /metrics
    port: scrape
  selector:
    matchLabels:
      app: full
---
apiVersion: managedidentity.azure.com/v1api20230131
kind: UserAssignedIdentity
metadata:
  annotations:
    argocd.argoproj.io/sync-wave: "2"
    serviceoperator.azure.com/reconcile-policy: detach-on-delete
  labels:
    app: full
    app.kubernetes.io/name: full
    cost-center: "0420"
    owner: checkout
  name: full
  namespace: shop
spec:
  azureName: shop-full-9b262d053de7e2b8
  location: westeurope
  operatorSpec:
    configMaps:
      clientId:
        key: AZURE_CLIENT_ID
        name: full-identity
  owner:
    armId: /subscriptions/0f0f0f0f-0000-4000-8000-000000000002/resourceGroups/shop
