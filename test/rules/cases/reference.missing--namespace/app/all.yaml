apiVersion: v1
kind: ConfigMap
metadata:
  name: dashboard
  namespace: monitoring
