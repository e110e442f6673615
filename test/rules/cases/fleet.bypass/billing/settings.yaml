apiVersion: v1
kind: ConfigMap
metadata:
  name: billing
data:
  region: eu
