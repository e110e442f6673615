apiVersion: gap.io/v1
kind: Application
metadata: {name: api}
spec:
  image: example.com/api:1.0
  port: 8080
  service: {port: 5000}
  ingress: {host: api.example.com, additionalHosts: [api.example.org], paths: [/v1, /v2]}
  observability:
    prometheusMetrics: {path: "/stats?format=prometheus", port: 5000}
  accessPolicy:
    inbound: {rules: [{application: web}]}
    outbound: {rules: [{application: stock}]}
---
apiVersion: gap.io/v1
kind: Application
metadata: {name: web}
spec:
  image: example.com/web:1.0
  port: 8080
  autoscaling: {minReplicas: 2, maxReplicas: 2}
  observability:
    prometheusMetrics: {enabled: false}
  ingress:
    kind: Ingress
    host: example.com
    additionalHosts: [www.example.com]
    paths: [/shop]
    tls: {secretName: web-tls}
