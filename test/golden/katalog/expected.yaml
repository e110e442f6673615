---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    orkestra-owner: till
    orkestra.orkspace.io/managed: "true"
  name: till-cluster-role
rules:
- apiGroups:
  - ""
  resources:
  - nodes
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    orkestra-owner: till
    orkestra.orkspace.io/managed: "true"
  name: till-crb
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: till-cluster-role
subjects:
- kind: ServiceAccount
  name: till-sa
  namespace: shop
---
apiVersion: v1
kind: Namespace
metadata:
  labels:
    orkestra-owner: till
    orkestra.orkspace.io/managed: "true"
  name: till-a
---
apiVersion: v1
kind: Namespace
metadata:
  labels:
    orkestra-owner: till
    orkestra.orkspace.io/managed: "true"
  name: till-b
---
apiVersion: v1
kind: PersistentVolume
metadata:
  labels:
    orkestra-owner: till
    orkestra.orkspace.io/managed: "true"
  name: files
spec:
  accessModes:
  - ReadWriteOnce
  capacity:
    storage: "1Gi"
  csi:
    driver: files.example.com
    volumeHandle: till
  persistentVolumeReclaimPolicy: Retain
---
apiVersion: v1
kind: ConfigMap
metadata:
  labels:
    orkestra-owner: till
    orkestra.orkspace.io/managed: "true"
  name: shared
  namespace: default
data:
  owner: till
---
apiVersion: v1
kind: ConfigMap
metadata:
  labels:
    orkestra-owner: till
    orkestra.orkspace.io/managed: "true"
  name: shared
  namespace: kube-public
data:
  owner: till
---
apiVersion: v1
kind: LimitRange
metadata:
  labels:
    orkestra-owner: till
    orkestra.orkspace.io/managed: "true"
  name: tenant
  namespace: kube-public
spec:
  limits:
  - default:
      cpu: "1"
    defaultRequest:
      cpu: "100m"
    type: Container
---
apiVersion: v1
kind: ResourceQuota
metadata:
  labels:
    orkestra-owner: till
    orkestra.orkspace.io/managed: "true"
  name: tenant
  namespace: kube-public
spec:
  hard:
    cpu: "2"
    limits.cpu: "2"
    limits.memory: "4Gi"
    memory: "4Gi"
    pods: "10"
    requests.cpu: "1"
    requests.memory: "2Gi"
---
apiVersion: v1
kind: ConfigMap
metadata:
  labels:
    orkestra-owner: till
    orkestra.orkspace.io/managed: "true"
  name: till-config
  namespace: shop
data:
  ratio: "1.10"
  version: "1.10"
---
apiVersion: batch/v1
kind: CronJob
metadata:
  labels:
    orkestra-owner: till
    orkestra.orkspace.io/managed: "true"
  name: till-cronjob
  namespace: shop
spec:
  concurrencyPolicy: Forbid
  failedJobsHistoryLimit: 1
  jobTemplate:
    metadata:
      labels:
        orkestra-owner: till
        orkestra.orkspace.io/managed: "true"
    spec:
      template:
        metadata:
          labels:
            orkestra-owner: till
            orkestra.orkspace.io/managed: "true"
        spec:
          containers:
          - image: example.com/till:1.10
            name: till-cronjob
          restartPolicy: OnFailure
  schedule: "0 0 * * *"
  successfulJobsHistoryLimit: 3
  suspend: false
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  labels:
    orkestra-owner: till
    orkestra.orkspace.io/managed: "true"
  name: till-agent
  namespace: shop
spec:
  minReadySeconds: 2
  selector:
    matchLabels:
      app: agent
  template:
    metadata:
      annotations:
        peers: "{\"tier\":\"web\"}"
      labels:
        app: agent
    spec:
      automountServiceAccountToken: false
      containers:
      - env:
        - name: MAIL
          value: "2"
        image: example.com/till:1.10
        name: agent
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    presync.dev/warnings: wiring.claim
    team: tills
  labels:
    orkestra-owner: till
    orkestra.orkspace.io/managed: "true"
    tier: web
  name: till
  namespace: shop
spec:
  selector:
    matchLabels:
      orkestra-owner: till
  strategy:
    rollingUpdate:
      maxSurge: "100%"
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      labels:
        orkestra-owner: till
        orkestra.orkspace.io/managed: "true"
        presync.dev/workload: deployment-till
        tier: web
    spec:
      containers:
      - env:
        - name: DEBUG
          value: "no"
        - name: EXTRA
          valueFrom:
            configMapKeyRef:
              key: extra
              name: extra
              optional: true
        - name: DB_username
          valueFrom:
            secretKeyRef:
              key: username
              name: till-secret
        envFrom:
        - configMapRef:
            name: till-config
        image: example.com/till:1.10
        livenessProbe:
          failureThreshold: 9
          httpGet:
            path: /healthz
            port: 8081
            scheme: HTTP
          initialDelaySeconds: 15
          periodSeconds: 20
          successThreshold: 1
          timeoutSeconds: 10
        name: till
        ports:
        - containerPort: 8080
          protocol: TCP
        resources:
          limits:
            cpu: "2"
            memory: "2Gi"
          requests:
            cpu: "200m"
            memory: "256Mi"
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
          runAsNonRoot: true
        startupProbe:
          failureThreshold: 30
          periodSeconds: 10
          successThreshold: 1
          tcpSocket:
            port: 8080
          timeoutSeconds: 10
        volumeMounts:
        - mountPath: /etc/till
          name: config
          readOnly: true
        workingDir: /srv
      imagePullSecrets:
      - name: registry
      nodeSelector:
        disk: ssd
      securityContext:
        fsGroup: 65534
        runAsGroup: 65534
        runAsNonRoot: true
        runAsUser: 65534
      serviceAccountName: till-sa
      volumes:
      - configMap:
          name: till-config
        name: config
      - name: secret
        secret:
          secretName: till-secret
      - emptyDir: {}
        name: scratch
      - name: files
        persistentVolumeClaim:
          claimName: files
          readOnly: true
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  labels:
    orkestra-owner: till
    orkestra.orkspace.io/managed: "true"
  name: till-hpa
  namespace: shop
spec:
  behavior:
    scaleDown:
      policies:
      - periodSeconds: 60
        type: Percent
        value: 10
      selectPolicy: Min
      stabilizationWindowSeconds: 300
    scaleUp:
      policies:
      - periodSeconds: 15
        type: Percent
        value: 100
      - periodSeconds: 15
        type: Pods
        value: 4
      selectPolicy: Max
      stabilizationWindowSeconds: 0
  maxReplicas: 4
  metrics:
  - resource:
      name: cpu
      target:
        averageUtilization: 70
        type: Utilization
    type: Resource
  minReplicas: 2
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: till
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  labels:
    orkestra-owner: till
    orkestra.orkspace.io/managed: "true"
  name: till-ingress
  namespace: shop
spec:
  ingressClassName: edge
  rules:
  - host: till.example.com
    http:
      paths:
      - backend:
          service:
            name: till-svc
            port:
              number: 80
        path: /
        pathType: Prefix
  tls:
  - hosts:
    - till.example.com
    secretName: edge
---
apiVersion: batch/v1
kind: Job
metadata:
  labels:
    orkestra-owner: till
    orkestra.orkspace.io/managed: "true"
  name: till-job
  namespace: shop
spec:
  backoffLimit: 0
  template:
    metadata:
      labels:
        orkestra-owner: till
        orkestra.orkspace.io/managed: "true"
    spec:
      containers:
      - args:
        - "--to"
        - "1.10"
        command:
        - migrate
        image: example.com/till:1.10
        name: till-job
      restartPolicy: OnFailure
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  labels:
    orkestra-owner: till
    orkestra.orkspace.io/managed: "true"
  name: dns
  namespace: shop
spec:
  egress:
  - ports:
    - port: 53
      protocol: UDP
    - port: 53
      protocol: TCP
  podSelector: {}
  policyTypes:
  - Egress
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  labels:
    orkestra-owner: till
    orkestra.orkspace.io/managed: "true"
  name: inbound
  namespace: shop
spec:
  ingress:
  - from:
    - namespaceSelector: {}
    - podSelector: {}
    - ipBlock:
        cidr: "10.0.0.0/8"
        except:
        - "10.1.0.0/16"
    ports:
    - port: 8080
    - port: metrics
      protocol: TCP
  podSelector:
    matchLabels:
      orkestra-owner: till
  policyTypes:
  - Ingress
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  labels:
    orkestra-owner: till
    orkestra.orkspace.io/managed: "true"
  name: files
  namespace: shop
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: "1Gi"
  volumeMode: Filesystem
  volumeName: files
---
apiVersion: v1
kind: Pod
metadata:
  labels:
    orkestra-owner: till
    orkestra.orkspace.io/managed: "true"
  name: till-pod
  namespace: shop
spec:
  containers:
  - image: example.com/till:1.10
    name: till-pod
    resources:
      requests:
        memory: "64Mi"
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    orkestra-owner: till
    orkestra.orkspace.io/managed: "true"
  name: till-pdb
  namespace: shop
spec:
  maxUnavailable: "25%"
  selector:
    matchLabels:
      tier: web
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  labels:
    orkestra-owner: till
    orkestra.orkspace.io/managed: "true"
  name: till-mail
  namespace: shop
spec:
  replicas: 2
  selector:
    matchLabels:
      orkestra-owner: till
  template:
    metadata:
      labels:
        orkestra-owner: till
        orkestra.orkspace.io/managed: "true"
    spec:
      containers:
      - image: example.com/till:1.10
        name: till-mail
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  labels:
    orkestra-owner: till
    orkestra.orkspace.io/managed: "true"
  name: till-print
  namespace: shop
spec:
  replicas: 1
  selector:
    matchLabels:
      orkestra-owner: till
  template:
    metadata:
      labels:
        orkestra-owner: till
        orkestra.orkspace.io/managed: "true"
    spec:
      containers:
      - image: example.com/till:1.10
        name: till-print
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    orkestra-owner: till
    orkestra.orkspace.io/managed: "true"
  name: till-role
  namespace: shop
rules:
- apiGroups:
  - ""
  resourceNames:
  - till-config
  resources:
  - configmaps
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    orkestra-owner: till
    orkestra.orkspace.io/managed: "true"
  name: till-rolebinding
  namespace: shop
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: till-role
subjects:
- kind: Group
  name: cashiers
---
apiVersion: v1
kind: Secret
metadata:
  annotations:
    note: "yes"
  labels:
    orkestra-owner: till
    orkestra.orkspace.io/managed: "true"
  name: till-secret
  namespace: shop
stringData:
  password: example
  username: till
type: kubernetes.io/basic-auth
---
apiVersion: v1
kind: Service
metadata:
  labels:
    orkestra-owner: till
    orkestra.orkspace.io/managed: "true"
  name: till-db
  namespace: shop
spec:
  clusterIP: None
  ports:
  - port: 5432
    protocol: TCP
    targetPort: 5432
  selector:
    orkestra-owner: till
    presync.dev/workload: statefulset-till-db
  type: ClusterIP
---
apiVersion: v1
kind: Service
metadata:
  labels:
    orkestra-owner: till
    orkestra.orkspace.io/managed: "true"
  name: till-svc
  namespace: shop
spec:
  ports:
  - port: 80
    protocol: TCP
    targetPort: 8080
  selector:
    orkestra-owner: till
    presync.dev/workload: deployment-till
  type: ClusterIP
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    orkestra-owner: till
    orkestra.orkspace.io/managed: "true"
  name: till-sa
  namespace: shop
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  labels:
    orkestra-owner: till
    orkestra.orkspace.io/managed: "true"
  name: till-db
  namespace: shop
spec:
  podManagementPolicy: Parallel
  replicas: 1
  selector:
    matchLabels:
      orkestra-owner: till
  serviceName: till-db
  template:
    metadata:
      labels:
        orkestra-owner: till
        orkestra.orkspace.io/managed: "true"
        presync.dev/workload: statefulset-till-db
    spec:
      containers:
      - image: example.com/db:16.10
        name: till-db
        ports:
        - containerPort: 5432
          protocol: TCP
        volumeMounts:
        - mountPath: /data
          name: data
  updateStrategy:
    type: RollingUpdate
  volumeClaimTemplates:
  - metadata:
      name: data
    spec:
      accessModes:
      - ReadWriteOnce
      resources:
        requests:
          storage: "1Gi"
      storageClassName: fast
