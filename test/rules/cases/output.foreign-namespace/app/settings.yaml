apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: billing
data:
  region: eu
