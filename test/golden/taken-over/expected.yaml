---
apiVersion: cilium.io/v2
kind: CiliumNetworkPolicy
metadata:
  labels:
    app: api
    app.kubernetes.io/name: api
  name: api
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
  - toEndpoints:
    - matchLabels:
        k8s-app: node-local-dns
        k8s:io.kubernetes.pod.namespace: kube-system
    toPorts:
    - ports:
      - port: "53"
        protocol: ANY
  - toCIDR:
    - "169.254.20.10/32"
    toPorts:
    - ports:
      - port: "53"
        protocol: ANY
  - toEntities:
    - host
    toPorts:
    - ports:
      - port: "53"
        protocol: ANY
  - toEndpoints:
    - matchLabels:
        app: stock
        k8s:io.kubernetes.pod.namespace: shop
  endpointSelector:
    matchLabels:
      app: api
  ingress:
  - fromEndpoints:
    - matchLabels:
        app: web
        k8s:io.kubernetes.pod.namespace: shop
    toPorts:
    - ports:
      - port: "8080"
        protocol: TCP
  - fromEndpoints:
    - matchLabels:
        k8s:io.kubernetes.pod.namespace: monitoring
  - fromEntities:
    - ingress
    toPorts:
    - ports:
      - port: "8080"
        protocol: TCP
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app: api
    app.kubernetes.io/name: api
  name: api
  namespace: shop
spec:
  progressDeadlineSeconds: 600
  selector:
    matchLabels:
      app: api
  strategy:
    rollingUpdate:
      maxSurge: "25%"
      maxUnavailable: "25%"
    type: RollingUpdate
  template:
    metadata:
      annotations:
        instrumentation.opentelemetry.io/inject-java: "true"
      labels:
        app: api
        app.kubernetes.io/name: api
    spec:
      automountServiceAccountToken: false
      containers:
      - image: example.com/api:1.0
        name: api
        ports:
        - containerPort: 8080
          name: http
          protocol: TCP
        - containerPort: 8081
          name: metrics
          protocol: TCP
        - containerPort: 5000
          name: scrape
          protocol: TCP
        resources:
          limits:
            cpu: "200m"
            memory: "256Mi"
          requests:
            cpu: "100m"
            memory: "128Mi"
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        volumeMounts:
        - mountPath: /tmp
          name: tmp
      securityContext:
        fsGroup: 10001
        runAsGroup: 10001
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: api
      terminationGracePeriodSeconds: 300
      topologySpreadConstraints:
      - labelSelector:
          matchLabels:
            app: api
        maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
      - labelSelector:
          matchLabels:
            app: api
        maxSkew: 1
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: ScheduleAnyway
      volumes:
      - emptyDir: {}
        name: tmp
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app: web
    app.kubernetes.io/name: web
  name: web
  namespace: shop
spec:
  progressDeadlineSeconds: 600
  replicas: 2
  selector:
    matchLabels:
      app: web
  strategy:
    rollingUpdate:
      maxSurge: "25%"
      maxUnavailable: "25%"
    type: RollingUpdate
  template:
    metadata:
      annotations:
        instrumentation.opentelemetry.io/inject-java: "true"
      labels:
        app: web
        app.kubernetes.io/name: web
    spec:
      automountServiceAccountToken: false
      containers:
      - image: example.com/web:1.0
        name: web
        ports:
        - containerPort: 8080
          name: http
          protocol: TCP
        - containerPort: 8081
          name: metrics
          protocol: TCP
        resources:
          limits:
            cpu: "200m"
            memory: "256Mi"
          requests:
            cpu: "100m"
            memory: "128Mi"
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        volumeMounts:
        - mountPath: /tmp
          name: tmp
      securityContext:
        fsGroup: 10001
        runAsGroup: 10001
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: web
      terminationGracePeriodSeconds: 300
      topologySpreadConstraints:
      - labelSelector:
          matchLabels:
            app: web
        maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
      - labelSelector:
          matchLabels:
            app: web
        maxSkew: 1
        topologyKey: topology.kubernetes.io/zone
        whenUnsatisfiable: ScheduleAnyway
      volumes:
      - emptyDir: {}
        name: tmp
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  labels:
    app: api
    app.kubernetes.io/name: api
  name: api
  namespace: shop
spec:
  hostnames:
  - api.example.com
  - api.example.org
  parentRefs:
  - group: gateway.networking.k8s.io
    kind: Gateway
    name: edge
    namespace: gateways
  rules:
  - backendRefs:
    - group: ""
      kind: Service
      name: api
      port: 5000
      weight: 1
    matches:
    - path:
        type: PathPrefix
        value: /v1
    - path:
        type: PathPrefix
        value: /v2
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  labels:
    app: api
    app.kubernetes.io/name: api
  name: api
  namespace: shop
spec:
  maxReplicas: 4
  metrics:
  - resource:
      name: cpu
      target:
        averageUtilization: 75
        type: Utilization
    type: Resource
  minReplicas: 2
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: api
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  labels:
    app: web
    app.kubernetes.io/name: web
  name: web
  namespace: shop
spec:
  rules:
  - host: example.com
    http:
      paths:
      - backend:
          service:
            name: web
            port:
              name: http
        path: /shop
        pathType: Prefix
  - host: www.example.com
    http:
      paths:
      - backend:
          service:
            name: web
            port:
              name: http
        path: /shop
        pathType: Prefix
  tls:
  - hosts:
    - example.com
    - www.example.com
    secretName: web-tls
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app: api
    app.kubernetes.io/name: api
  name: api
  namespace: shop
spec:
  minAvailable: 1
  selector:
    matchLabels:
      app: api
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app: web
    app.kubernetes.io/name: web
  name: web
  namespace: shop
spec:
  minAvailable: 1
  selector:
    matchLabels:
      app: web
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app: api
    app.kubernetes.io/name: api
  name: api
  namespace: shop
spec:
  ports:
  - name: http
    port: 5000
    protocol: TCP
    targetPort: http
  - name: metrics
    port: 8081
    protocol: TCP
    targetPort: metrics
  - name: scrape
    port: 8082
    protocol: TCP
    targetPort: scrape
  selector:
    app: api
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app: web
    app.kubernetes.io/name: web
  name: web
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
  selector:
    app: web
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app: api
    app.kubernetes.io/name: api
  name: api
  namespace: shop
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app: web
    app.kubernetes.io/name: web
  name: web
  namespace: shop
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  labels:
    app: api
    app.kubernetes.io/name: api
  name: api
  namespace: shop
spec:
  endpoints:
  - params:
      format:
      - prometheus
    path: /stats
    port: scrape
  selector:
    matchLabels:
      app: api
